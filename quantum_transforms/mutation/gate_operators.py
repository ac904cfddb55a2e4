"""The gate operators. A mutant is an `Edit`, whose key says where it is and what made it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from math import pi
from typing import NamedTuple

from quantum_transforms.circuit.edit import Change, Edit
from quantum_transforms.circuit.gates import arity, num_params
from quantum_transforms.circuit.model import Circuit, Gate, Measure, qubits_of
from quantum_transforms.circuit.program import Location, Program

CATALOGUE = (
    *("x", "h", "p", "t", "s", "z", "y", "id", "rx", "ry", "rz", "sx"),
    *("swap", "rzz", "rxx", "cx", "cz", "ccx", "cswap"),
)
NEW_ANGLES = (pi / 2, pi, 3 * pi / 2)
PERTURBATION = 0.1

_SITE_SHIFT, _OPERATOR_SHIFT, _BYTE = 16, 8, 0xFF
_WORD = 2**64 - 1


class Site(NamedTuple):
    """A gate with the gap before it or, where `gate` is None, the gap that ends `qubit`."""

    at: int
    position: int
    qubit: int
    gate: Gate | None


Choices = Sequence[tuple[Gate | None, ...]]
"""What each mutant of a site puts in: one gate, or one for each angle that a seed may pick."""


@lru_cache(maxsize=2**12)
def _catalogue_on(qubits: tuple[int, ...]) -> dict[str, tuple[Gate, ...]]:
    """By name, each catalogue gate that fits the operands, with each angle that it may get."""
    fresh = [(angle,) for angle in NEW_ANGLES]
    return {
        name: tuple([Gate(name, qubits, angle) for angle in (fresh if num_params(name) else [()])])
        for name in _catalogue_of_arity(len(qubits))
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
def _catalogue_of_arity(size: int) -> list[str]:
    return [name for name in CATALOGUE if arity(name) == size]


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
    removes: bool
    choices: Callable[[Site, Sequence[int]], Choices]


# An operator's place here is part of its mutants' keys, and so of their seeds: add at the end.
GATE_OPERATORS = {
    "gate.add": GateOperator(False, _add),
    "gate.remove": GateOperator(True, _remove),
    "gate.replace": GateOperator(True, _replace),
    "rotation.perturb": GateOperator(True, _perturb),
    "operands.swap": GateOperator(True, _swap_operands),
}
DEFAULT_OPERATORS = ("gate.add", "gate.remove", "gate.replace")
MUTANT_NAME_STARTS = tuple(f"{name.partition('.')[2]}_" for name in GATE_OPERATORS)
_NAMES = list(GATE_OPERATORS)


def site_number(key: int) -> int:
    return key >> _SITE_SHIFT


def operator_of(key: int) -> str:
    return _NAMES[key >> _OPERATOR_SHIFT & _BYTE]


def _first_key(site: int, operator: str) -> int:
    return site << _SITE_SHIFT | _NAMES.index(operator) << _OPERATOR_SHIFT


class Description(NamedTuple):
    """A gate mutant as its record has it. `name` is unique among the mutants of its circuit."""

    name: str
    operator: str
    gate: str | None
    position: int | None
    position_interval: str | None
    original: str | None
    mutated: str | None
    place: int | None
    """The number of its site."""
    location: Location | None = None


@lru_cache(maxsize=64)
def tenth_of(position: int, gates: int) -> str:
    tenth = min(9, 10 * position // max(1, gates))
    return f"{10 * tenth}-{10 * tenth + 10}%"


class GateMutants:
    """All gate mutants of one circuit, numbered without being listed.

    `program` gives the names and the lines that descriptions use.
    """

    def __init__(self, circuit: Circuit, seed: int, program: Program | None = None) -> None:
        self.circuit, self.program = circuit, program or Program(circuit)
        self.text = lru_cache(maxsize=2**14)(self.program.names.gate)
        self._running_totals: dict[str, list[int]] = {}
        self._salt = (seed * 0x9E3779B97F4A7C15 + 1) & _WORD

    @cached_property
    def sites(self) -> list[Site]:
        """In the order of the circuit."""
        body = self.circuit.body_length
        ends = dict.fromkeys(self.circuit.active_qubits, body)
        sites, gates_before = list[Site](), list[int]()
        for at, operation in enumerate(self.circuit.operations):
            gates_before.append(len(sites))
            if isinstance(operation, Gate):
                sites.append(Site(at, len(sites), operation.qubits[-1], operation))
            elif isinstance(operation, Measure):
                ends[operation.qubit] = min(at, body)
        gates_before.append(len(sites))
        sites += [Site(at, gates_before[at], qubit, None) for qubit, at in ends.items()]
        return sorted(sites, key=lambda site: site.at)

    @cached_property
    def locations(self) -> list[Location | None]:
        """Of each site. The gap that ends a qubit stands where its last operation does."""
        known = self.program.locations
        if not known:
            return [None] * len(self.sites)
        last = {
            qubit: location
            for operation, location in zip(self.circuit.operations, known, strict=True)
            if isinstance(operation, Gate | Measure)
            for qubit in qubits_of(operation)
        }
        return [
            known[site.at] if site.gate else last.get(site.qubit, known[-1]) for site in self.sites
        ]

    def running_totals(self, operator: str) -> list[int]:
        """How many mutants `operator` makes before each site, and at last in all."""
        if operator not in self._running_totals:
            choices, active = GATE_OPERATORS[operator].choices, self.circuit.active_qubits
            counts = (len(choices(site, active)) for site in self.sites)
            self._running_totals[operator] = list(accumulate(counts, initial=0))
        return self._running_totals[operator]

    def total(self, operator: str) -> int:
        return self.running_totals(operator)[-1]

    def key(self, operator: str, number: int) -> int:
        """The key of an operator's mutant, counted from the start of the circuit."""
        totals = self.running_totals(operator)
        site = bisect_right(totals, number) - 1
        return _first_key(site, operator) | number - totals[site]

    def at_sites(self, operators: Iterable[str], numbers: Iterable[int]) -> list[Edit]:
        chosen = [(_first_key(0, name), *GATE_OPERATORS[name]) for name in operators]
        edits = []
        for number in numbers:
            site = self.sites[number]
            for first, removes, choices in chosen:
                options = choices(site, self.circuit.active_qubits)
                edits += [
                    Edit(
                        key,
                        site.at,
                        removes,
                        self._pick(key, gates) if len(gates) > 1 else gates[0],
                    )
                    for key, gates in enumerate(options, number << _SITE_SHIFT | first)
                ]
        return edits

    def with_keys(self, keys: Iterable[int]) -> Iterator[Edit]:
        for key in keys:
            site = self.sites[site_number(key)]
            removes, choices = GATE_OPERATORS[operator_of(key)]
            gates = choices(site, self.circuit.active_qubits)[key & _BYTE]
            yield Edit(key, site.at, removes, self._pick(key, gates))

    def _pick(self, key: int, gates: tuple[Gate | None, ...]) -> Gate | None:
        mixed = (key + self._salt) * 0xBF58476D1CE4E5B9 & _WORD
        return gates[((mixed ^ mixed >> 31) * 0x94D049BB133111EB & _WORD) * len(gates) >> 64]

    def describe(self, edit: Change) -> Description:
        assert isinstance(edit, Edit)
        site, operator = self.sites[site_number(edit.key)], operator_of(edit.key)
        gate = edit.gate or site.gate
        assert gate is not None
        place = str(site.position) if site.gate else f"end{site.qubit}"
        variant = f"_{edit.key & _BYTE}" if operator == "rotation.perturb" else ""
        return Description(
            f"{operator.partition('.')[2]}_{place}_{gate.name}{variant}",
            *(operator, gate.name, site.position, tenth_of(site.position, len(self.circuit.gates))),
            self.text(site.gate) if site.gate and edit.removes else None,
            self.text(edit.gate) if edit.gate else None,
            site_number(edit.key),
            self.locations[site_number(edit.key)],
        )
