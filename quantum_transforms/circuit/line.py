"""Lays a static circuit out on a line of sites, for a simulator that joins only neighbours."""

from collections.abc import Iterator, Sequence

import numpy as np

from quantum_transforms.circuit.deferral import Deferred
from quantum_transforms.circuit.gates import primitives, target_matrix
from quantum_transforms.circuit.model import Gate
from quantum_transforms.circuit.synthesis import controlled_matrix

_WIDEST = 3


def in_narrow_gates(static: Deferred, order: Sequence[int]) -> tuple[list[Gate], list[int]]:
    """Gates of at most three wires, and the order of the wires with those that this adds.

    Many controls are joined by a ladder, whose spare wires each stand beside their control.
    """
    site_of, spare_of, gates = np.argsort(order).tolist(), dict[int, int](), list[Gate]()
    for gate in (each for each in static.operations if isinstance(each, Gate)):
        for part in primitives(gate) if len(gate.qubits) > _WIDEST else [gate]:
            if len(part.qubits) <= _WIDEST:
                gates.append(part)
                continue
            joined, *others = sorted(part.qubits[:-1], key=site_of.__getitem__)
            ladder = []
            for control in others:
                spare = spare_of.setdefault(control, static.num_wires + len(spare_of))
                ladder.append(Gate("ccx", (joined, control, spare)))
                joined = spare
            middle = controlled_matrix(target_matrix(part), (joined, part.qubits[-1]))
            gates += (*ladder, *middle, *reversed(ladder))
    with_spares = ([wire, spare_of[wire]] if wire in spare_of else [wire] for wire in order)
    return gates, [wire for wires in with_spares for wire in wires]


def count_swaps(gates: Sequence[Gate], order: Sequence[int]) -> int:
    """As many as `on_a_line` adds."""
    site_of = np.argsort(order).tolist()
    spans = ([site_of[wire] for wire in gate.qubits] for gate in gates)
    return sum(2 * (max(sites) - min(sites) + 1 - len(sites)) for sites in spans)


def on_a_line(gates: Sequence[Gate], order: Sequence[int], *, with_swaps: bool) -> Iterator[Gate]:
    """The gates on sites. Swaps bring a gate's outer wires to its middle one, and then back."""
    site_of = np.argsort(order).tolist()
    for gate in gates:
        sites = [site_of[wire] for wire in gate.qubits]
        swaps = []
        if with_swaps:
            low, middle, high = min(sites), sorted(sites)[len(sites) // 2], max(sites)
            swaps += [Gate("swap", (site, site + 1)) for site in range(low, middle - 1)]
            swaps += [Gate("swap", (site - 1, site)) for site in range(high, middle + 1, -1)]
            sites = [min(max(site, middle - 1), middle + 1) for site in sites]
        yield from (*swaps, gate._replace(qubits=tuple(sites)), *reversed(swaps))
