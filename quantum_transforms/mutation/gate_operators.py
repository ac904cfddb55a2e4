"""The gate operators: each says which gates its mutants put at a site."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import pi
from typing import NamedTuple

from quantum_transforms.circuit.gates import arity, num_params
from quantum_transforms.circuit.model import Gate
from quantum_transforms.mutation.sites import Choices, Site

CATALOGUE = "x h p t s z y id rx ry rz sx swap rzz rxx cx cz ccx cswap".split()
NEW_ANGLES = (pi / 2, pi, 3 * pi / 2)
PERTURBATION = 0.1


@lru_cache(maxsize=2**12)
def _catalogue_on(qubits: tuple[int, ...]) -> dict[str, tuple[Gate, ...]]:
    """By name, each catalogue gate that fits the operands, with each angle that it may get."""
    return {
        name: tuple([Gate(name, qubits, angle) for angle in angles])
        for name, angles in _catalogue_of_arity(len(qubits))
    }


def _add(site: Site, active: Sequence[int]) -> Choices:
    return _added_gates(site.gate.qubits[-2:] if site.gate else (site.qubit,), active)


@lru_cache(maxsize=2048)
def _added_gates(last_operands: tuple[int, ...], active: Sequence[int]) -> Choices:
    """A wider gate also takes the next active qubits, and at the last ones those before."""
    qubit = last_operands[-1]
    index = active.index(qubit)
    neighbours = [*active[index + 1 : index + 3], *reversed(active[max(0, index - 2) : index])]
    pair = last_operands if len(last_operands) == 2 else (*neighbours[:1], qubit)
    fitting = [(qubit,), pair, (*neighbours[:2], qubit)][: len(active)]
    return [gates for operands in fitting for gates in _catalogue_on(operands).values()]


def _remove(site: Site, _active: Sequence[int]) -> Choices:
    return [(None,)] if site.gate else []


def _replace(site: Site, _active: Sequence[int]) -> Choices:
    return _replacements(site.gate) if site.gate else []


@lru_cache(maxsize=2**14)
def _replacements(old: Gate) -> Choices:
    choices = []
    for name, gates in _catalogue_on(old.qubits).items():
        if old.params and gates[0].params:
            gates = (Gate(name, old.qubits, old.params[:1]),)
        if old.condition:
            gates = tuple(gate._replace(condition=old.condition) for gate in gates)
        if name != old.name:
            choices.append(gates)
    return choices


@lru_cache
def _catalogue_of_arity(size: int) -> list[tuple[str, list[tuple[float, ...]]]]:
    fresh: list[tuple[float, ...]] = [(angle,) for angle in NEW_ANGLES]
    return [
        (name, fresh if num_params(name) else [()]) for name in CATALOGUE if arity(name) == size
    ]


def _perturb(site: Site, _active: Sequence[int]) -> Choices:
    if not (gate := site.gate):
        return []
    angles = gate.params
    return [
        (gate._replace(params=(*angles[:index], angle + PERTURBATION, *angles[index + 1 :])),)
        for index, angle in enumerate(angles)
    ]


def _swap_operands(site: Site, _active: Sequence[int]) -> Choices:
    if not site.gate or len(site.gate.qubits) < 2:
        return []
    first, *middle, last = site.gate.qubits
    return [(site.gate._replace(qubits=(last, *middle, first)),)]


class GateOperator(NamedTuple):
    choices: Callable[[Site, Sequence[int]], Choices]
    """The mutants of one site, at most 256. It also gets the qubits that a new gate may use."""
    file_name: str
    """In the layout of QMutBench, where gaps and positions count from 1."""
    removes: bool = True
    """Whether a mutant takes the place of the site's gate, and is not put into the gap before."""
    is_numbered: bool = False
    """Whether two mutants of a site can have the same gate name, so that ids need a number."""


# An operator's place here is part of its mutants' keys, and so of their seeds: add at the end.
GATE_OPERATORS = {
    "gate.add": GateOperator(_add, "AddGate_{gate}_inGap_{number}_", removes=False),
    "gate.remove": GateOperator(_remove, "RemoveGate_{number}_"),
    "gate.replace": GateOperator(_replace, "ReplaceGate_{gate}_inPositionOfGate_{number}"),
    "rotation.perturb": GateOperator(
        _perturb, "PerturbAngle_{gate}_inPositionOfGate_{number}", is_numbered=True
    ),
    "operands.swap": GateOperator(_swap_operands, "SwapOperands_{gate}_inPositionOfGate_{number}"),
}
DEFAULT_OPERATORS = ("gate.add", "gate.remove", "gate.replace")
MUTANT_NAME_STARTS = tuple(f"{name.partition('.')[2]}_" for name in GATE_OPERATORS)


def fills_a_gap(operator: str | None) -> bool:
    return operator in GATE_OPERATORS and not GATE_OPERATORS[operator].removes
