"""A program as it was read: its flat circuit, and what ties that to the way it was written."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from quantum_transforms.circuit.model import (
    Circuit,
    Gate,
    Measure,
    Operation,
    condition_of,
    qubits_of,
)
from quantum_transforms.circuit.structured import Call
from quantum_transforms.errors import ProgramError, listing, nearest_name

Parameters = Mapping[str, float]
"""The values of a program's `input` variables, or of a circuit's parameters, by name."""

PHYSICAL = "$"
"""The name of the register that stands for a device's physical qubits."""


class Register(NamedTuple):
    """`size` is None for a single qubit or bit of OpenQASM 3, which takes no index."""

    name: str
    size: int | None

    def member(self, index: int) -> str:
        if self.name == PHYSICAL:
            return f"{PHYSICAL}{index}"
        return self.name if self.size is None else f"{self.name}[{index}]"

    @property
    def length(self) -> int:
        return 1 if self.size is None else self.size


class Names(NamedTuple):
    """The program's registers, in order. A qubit or bit beyond them is called q[i] or c[i]."""

    quantum: tuple[Register, ...] = ()
    classical: tuple[Register, ...] = ()

    def qubit(self, number: int) -> str:
        return _member(self.quantum, number) or f"q[{number}]"

    def clbit(self, number: int) -> str:
        unnamed = "temporary" if self.classical else "c"
        return _member(self.classical, number) or f"{unnamed}[{number}]"

    def gate(self, gate: Gate) -> str:
        """A gate without its condition."""
        return gate.written_on(map(self.qubit, gate.qubits))

    def statement(self, operation: Operation) -> str:
        """Any operation, on one line."""
        if isinstance(operation, Gate):
            text = self.gate(operation)
        else:
            operands = ", ".join(map(self.qubit, qubits_of(operation)))
            text = f"{type(operation).__name__.lower()} {operands}"
        if isinstance(operation, Measure):
            text += f" -> {self.clbit(operation.clbit)}"
        tests = [
            f"{self._clbits(clause.clbits)} {'==' if clause.equal else '!='} {clause.value}"
            for clause in condition_of(operation)
        ]
        return f"if ({' && '.join(tests)}) {text}" if tests else text

    def _clbits(self, clbits: Sequence[int]) -> str:
        members = list(map(self.clbit, clbits))
        for register in self.classical:
            if register.length == len(members) and all(
                register.member(index) == member for index, member in enumerate(members)
            ):
                return register.name
        return " ++ ".join(members) or "0"

    @classmethod
    def from_json(cls, fields: Any) -> "Names":
        quantum, classical = (tuple(map(Register._make, registers)) for registers in fields)
        return cls(quantum, classical)


def _member(registers: Sequence[Register], number: int) -> str | None:
    for register in registers:
        if number < register.length:
            return register.member(number)
        number -= register.length
    return None


class Location(NamedTuple):
    """Where a statement stands. `include` is None in the program's own file."""

    include: str | None
    line: int


class Program(NamedTuple):
    circuit: Circuit
    names: Names = Names()
    locations: tuple[Location, ...] = ()
    """One for each operation, if the program was read from text."""
    is_measured: bool = True
    """If not, the measurements of the circuit are the ones that we added."""
    parameters_steer: bool = False
    """Whether other parameter values might give other gates, and not just other angles."""
    extensions: tuple[str, ...] = ()
    """What it uses beyond the specification, each as in "Braket's gate 'cnot'"."""
    modified: tuple[tuple[tuple[Gate, ...], Call], ...] = ()
    """Gates with modifiers as they were written, each after the gates that it comes to."""


def parameters_key(parameters: Parameters | None) -> str:
    """The same text for the same values, in whatever order they were given."""
    return json.dumps(dict(parameters), sort_keys=True) if parameters else ""


def check_parameter_names(given: Parameters, known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            near = nearest_name(name, known)
            raise ProgramError(
                f"circuit.parameters gives {name!r}, which is no parameter of it. "
                + (f"Did you mean {near!r}?" if near else "Remove that name.")
            )


def unbound_parameter(name: str, given: Collection[str] = ()) -> ProgramError:
    others = f" The column has {listing(list(given))}." if given else ""
    example = json.dumps({name: 1}, ensure_ascii=False)
    return ProgramError(
        f"it has the unbound parameter {name}. Give it a number in the column circuit.parameters, "
        f"as in {example}.{others}"
    )
