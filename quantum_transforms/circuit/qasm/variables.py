"""What a name or an indexed name can refer to, and the scopes that hold the names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from quantum_transforms.circuit.qasm.measured import bits_of, from_bits
from quantum_transforms.circuit.qasm.values import BIT, Kind, Type, Value
from quantum_transforms.errors import ProgramError


@dataclass(eq=False, slots=True)
class Variable:
    """A classical variable, or one element of an array."""

    value: Value
    is_constant: bool = False
    guard_depth: int = 0
    """How many tests of measured bits were in force where it was declared."""
    call_depth: int = 0
    first_slot: int | None = None
    """For a bit register that is part of the outcome: the slot of its bit 0."""
    holds_a_parameter: bool = False


class Bits(NamedTuple):
    """Some bits of some variables, each given as its variable and its place there."""

    members: Sequence[tuple[Variable, int]]
    is_register: bool = True

    @classmethod
    def of(cls, variable: Variable) -> "Bits":
        width = len(bits_of(variable.value))
        return cls([(variable, place) for place in range(width)])

    @property
    def type(self) -> Type:
        return Type(Kind.BIT, len(self.members)) if self.is_register else BIT

    def read(self) -> Value:
        by_variable = {each: bits_of(each.value) for each in dict(self.members)}
        return from_bits(self.type, [by_variable[each][place] for each, place in self.members])


class Qubits(NamedTuple):
    """A register may be a `range` of any length, since its idle qubits cost nothing."""

    members: Sequence[int]
    is_register: bool = True


Array = NDArray[Any]
"""Of `Variable`s. NumPy's slices share their elements, as references to arrays must."""

Reference = Variable | Bits | Qubits | Array

Index = int | range | list[int]


def describe(reference: Reference) -> str:
    if isinstance(reference, Qubits):
        return "qubits"
    if isinstance(reference, np.ndarray):
        return f"an array of shape {list(reference.shape)}"
    kind = reference.type if isinstance(reference, Bits) else reference.value.type
    return f"a value of type {kind}"


def position(index: int, size: int) -> int:
    """A negative index counts from the end."""
    if not -size <= index < size:
        raise ProgramError(f"the index {index} is out of range for a size of {size}.")
    return index % size


def positions(start: int | None, step: int, end: int | None, size: int) -> range:
    """A slice has both of its ends. One that runs past the last member stops there."""
    forward = step > 0
    first = (0 if forward else size - 1) if start is None else position(start, size)
    last = (size - 1 if forward else 0) if end is None else end + size * (end < 0)
    chosen = range(first, min(last + 1, size) if forward else max(last - 1, -1), step)
    if not chosen:
        raise ProgramError(
            f"the range from {first} to {last} in steps of {step} is empty, and nothing can be "
            "indexed by an empty set. A range is start:step:end."
        )
    return chosen


def select(members: Sequence[Any], index: Index) -> Sequence[Any]:
    if isinstance(index, range):
        return members[as_slice(index)]
    return [members[each] for each in ([index] if isinstance(index, int) else index)]


def as_slice(chosen: range) -> slice:
    return slice(chosen.start, chosen.stop if chosen.stop >= 0 else None, chosen.step)


class Scope:
    """A gate's body sees only the constants around it."""

    def __init__(self, outer: "Scope | None" = None, is_gate: bool = False) -> None:
        self.outer, self.is_gate = outer, is_gate
        self.is_in_a_gate: bool = is_gate or bool(outer and outer.is_in_a_gate)
        self.names: dict[str, Reference] = {}

    def declare(self, name: str, reference: Reference) -> None:
        if name in self.names:
            raise ProgramError(f"{name!r} is already defined. Give one of the two another name.")
        self.names[name] = reference

    def find(self, name: str) -> Reference:
        scope: Scope | None = self
        has_left_a_gate, advice = False, ""
        while scope:
            if (found := scope.names.get(name)) is not None:
                if not has_left_a_gate or _is_constant(found):
                    return found
                advice = " A gate sees only its own arguments, and what is declared `const`."
            has_left_a_gate |= scope.is_gate
            scope = scope.outer
        raise ProgramError(f"{name!r} is not defined in this scope.{advice}")


def _is_constant(reference: Reference) -> bool:
    return isinstance(reference, Variable) and reference.is_constant
