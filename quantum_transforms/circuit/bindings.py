"""One program at several sets of parameter values, which differ in their angles alone."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from math import pi
from random import Random
from typing import NamedTuple

from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.circuit.program import Parameters, Program, parameters_key
from quantum_transforms.errors import ProgramError
from quantum_transforms.seeds import derive_seed

_Angles = tuple[tuple[int, tuple[float, ...]], ...]
"""For each gate that has other angles: its index among the operations, and those angles."""


class Bindings(NamedTuple):
    """`program` is read at one set of values. The keys are those of `parameters_key`."""

    program: Program
    angles: Mapping[str, _Angles] = {"": ()}
    probes: tuple[str, ...] = ()
    """Random values. A mutant that any values would show is almost surely shown by these."""

    @property
    def first_key(self) -> str:
        return next(iter(self.angles))

    @property
    def covers_all_values(self) -> bool:
        """Whether a mutant that no binding here shows is the same at every value."""
        return bool(self.probes) or not self.first_key

    def circuit(self, key: str) -> Circuit:
        circuit = self.program.circuit
        if not self.angles[key]:
            return circuit
        operations = list(circuit.operations)
        for index, params in self.angles[key]:
            operations[index] = operations[index]._replace(params=params)  # type: ignore[call-arg]
        return circuit.with_operations(operations)

    def including(self, key: str, circuit: Circuit) -> "Bindings":
        """With one more circuit, which has this one's shape."""
        return self._replace(angles={**self.angles, key: _other_angles(self.program, circuit)})


def _other_angles(program: Program, circuit: Circuit) -> _Angles:
    pairs = enumerate(zip(program.circuit.operations, circuit.operations, strict=True))
    return tuple((i, new.params) for i, (old, new) in pairs if isinstance(new, Gate) and old != new)


def _shape(program: Program) -> Hashable:
    """All of a program but its angles."""
    circuit = program.circuit
    bare = (
        each._replace(params=()) if isinstance(each, Gate) else each for each in circuit.operations
    )
    return circuit.with_operations(bare), program.locations


def probe_values(sets: Sequence[Parameters], seed: int) -> list[Parameters]:
    """Near the first values given, and also where most functions are defined, and anywhere."""
    given = next((values for values in sets if values), None)
    if not given:
        return []
    random = Random(derive_seed(seed, "parameters"))
    draws: list[Callable[[float], float]] = [
        lambda value: value * random.uniform(0.5, 1.5) + random.uniform(0.2, 0.8),
        lambda _: random.uniform(0.2, 0.8),
        lambda _: random.uniform(-pi, pi),
    ]
    return [{name: round(draw(given[name]), 4) for name in sorted(given)} for draw in draws]


def bind(
    read: Callable[[Parameters], Program], sets: Sequence[Parameters], seed: int
) -> tuple[list[Bindings], dict[str, str]]:
    """Reads a program at each set of values, and gathers the sets that give the same gates.

    Also returns why it cannot be read, by the key of each set at which it cannot.
    """
    distinct = {parameters_key(values): values for values in sets}
    groups: dict[Hashable, tuple[Program, dict[str, _Angles]]] = {}
    problems = {}
    for key, values in distinct.items():
        try:
            program = read(values)
        except ProgramError as error:
            problems[key] = str(error)
            continue
        first, angles = groups.setdefault(_shape(program) if key else "", (program, {}))
        angles[key] = () if program is first else _other_angles(first, program.circuit)
    found = [Bindings(program, angles) for program, angles in groups.values()]
    if len(found) == 1 and not found[0].program.parameters_steer:
        found = [_with_probes(found[0], read, probe_values(sets, seed))]
    return found, problems


def _with_probes(
    bindings: Bindings, read: Callable[[Parameters], Program], probes: Sequence[Parameters]
) -> Bindings:
    for values in probes:
        # A value outside the domain of one of its functions is no value of this program's.
        with suppress(ProgramError):
            program, key = read(values), parameters_key(values)
            if _shape(program) != _shape(bindings.program):
                return bindings._replace(probes=())
            bindings = bindings.including(key, program.circuit)
            bindings = bindings._replace(probes=(*bindings.probes, key))
    return bindings
