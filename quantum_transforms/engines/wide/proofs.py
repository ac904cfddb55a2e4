"""Proves that edits change the outcome on no input, where the inputs are too many to probe.

Before an edit, something is known of its wires whatever the input: a wire is in one state, or some
have a fixed parity. After it, only some of their values and phases are ever seen. If the old and
the new gates agree in all that is seen, on all states that can occur, no test can tell them apart.
"""

from collections.abc import Collection, Sequence
from functools import reduce
from itertools import product
from operator import xor
from random import Random

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.edit import Change, Edit
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.engines.wide.light_cone import LightCone, unseen_edits
from quantum_transforms.engines.wide.local import NO_WIRE, edited_wires, matrix_of
from quantum_transforms.engines.wide.lowered import StaticCircuit, lowered
from quantum_transforms.engines.wide.phases import Rest

_MOST_WIRES = 5
_ROUNDING = 1e-12


def same_on_all_inputs(
    circuit: Circuit, inputs: Collection[int], changes: Sequence[Change]
) -> Array:
    """For each change, whether that is proved. The other qubits start from 0."""
    whole, proved = lowered(circuit, takes_inputs=True), np.zeros(len(changes), bool)
    taken = {i: c for i, c in enumerate(changes) if isinstance(c, Edit) and whole.has_room_for(c)}
    _, edits, pool = whole.lower_edits(list(taken.values()))
    steps, cone = whole.static.steps, whole.light_cone
    found = unseen_edits(steps, pool, edits, cone)
    all_wires = edited_wires(steps, pool, edits, _MOST_WIRES)
    input_steps = [step for qubit, step in whole.input_steps.items() if qubit in inputs]
    known = _Known(whole.static, steps.targets[input_steps].tolist())
    unproved = []
    for edit in np.argsort(edits.start, kind="stable").tolist():
        if found[edit] or all_wires[edit, -1] != NO_WIRE:
            continue
        start, resume, first, last = (int(column[edit]) for column in edits)
        wires = all_wires[edit][all_wires[edit] != NO_WIRE]
        known.go_to(start)
        states = known.states_of(wires.tolist())
        old, new = matrix_of(steps, start, resume, wires), matrix_of(pool, first, last, wires)
        seen_of_old, seen_of_new = (_seen(m @ states, wires, cone, resume) for m in (old, new))
        found[edit] = np.abs(seen_of_old - seen_of_new).max() < _ROUNDING
        if not found[edit]:
            unproved.append((resume, edit, wires.tolist(), new @ old.conj().T))
    rest = Rest(steps)
    for resume, edit, wires, change in sorted(unproved, reverse=True):
        if not rest.go_back_to(resume):
            break
        found[edit] = rest.hides(wires, change)
    proved[list(taken)] = found
    return proved


def _seen(states: Array, wires: Array, cone: LightCone, moment: int) -> Array:
    """For each two of the states, all that a later measurement could learn of these wires."""
    kinds = (cone.values_until[wires] >= moment) * 1 + (cone.phases_until[wires] >= moment)
    by_wire = states.T.reshape(-1, *(2,) * len(wires), order="F")
    sizes = 2 ** np.bincount(kinds, minlength=3)
    grouped = by_wire.transpose(0, *1 + np.argsort(kinds, kind="stable")).reshape(-1, *sizes)
    return np.asarray(np.einsum("iuvp,juvq->ijvpq", grouped.conj(), grouped))


class _Known:
    """What holds of the wires after the steps so far, on any input.

    A wire's value is a sum, modulo 2, of unknown bits and perhaps of 1. Each unknown bit stands as
    a random even number of 128 bits, so that equal sums are equal numbers.
    """

    def __init__(self, static: StaticCircuit, inputs: Sequence[int]) -> None:
        self._steps, self._done, self._random = static.steps, 0, Random(0)
        self._values = [0] * static.num_wires
        self._alone = dict.fromkeys(range(static.num_wires), np.array([1 + 0j, 0]))
        self._products: dict[frozenset[int], int] = {}
        for wire in inputs:
            self._values[wire] = self._unknown()
            del self._alone[wire]

    def _unknown(self) -> int:
        return self._random.getrandbits(128) << 1

    def _product(self, values: Sequence[int]) -> int:
        """The same product is the same unknown, which shows when a qubit is uncomputed."""
        factors = frozenset(values) - {1}
        if 0 in factors or any(factor ^ 1 in factors for factor in factors):
            return 0
        if len(factors) < 2:
            return max(factors, default=1)
        return self._products.setdefault(factors, self._unknown())

    def go_to(self, stop: int) -> None:
        steps = self._steps
        for step in range(self._done, stop):
            first, last = steps.control_bounds[step : step + 2]
            controls, target = steps.controls[first:last].tolist(), int(steps.targets[step])
            fires = self._product([self._values[wire] for wire in controls])
            matrix = steps.matrices[step].reshape(2, 2)
            if fires == 1 and target in self._alone:
                self._alone[target] = matrix @ self._alone[target]
            elif fires > 1:
                for wire in (*controls, target):
                    self._alone.pop(wire, None)
            if not matrix.diagonal().any():
                self._values[target] ^= fires
            elif fires and (matrix[0, 1] or matrix[1, 0]):
                self._values[target] = self._unknown()
        self._done = stop

    def states_of(self, wires: Sequence[int]) -> Array:
        """Columns that span what the wires can be in. The first wire is the lowest binary place."""
        others = [wire for wire in wires if wire not in self._alone]
        settings = list(product((0, 1), repeat=len(others)))
        for chosen in list(settings):
            total = reduce(
                xor, (self._values[w] * c for w, c in zip(others, chosen, strict=True)), 0
            )
            if total <= 1:
                settings = [bits for bits in settings if sum(map(min, bits, chosen)) % 2 == total]
        columns = []
        for bits in settings:
            bit_of = dict(zip(others, np.eye(2)[list(bits)], strict=True))
            column: Array = np.ones(1, complex)
            for wire in wires:
                column = np.outer(bit_of[wire] if wire in bit_of else self._alone[wire], column)
            columns.append(column.ravel())
        return np.transpose(columns)
