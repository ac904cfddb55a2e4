"""OpenQASM 3's classical types and values, and the casts between values that are known."""

from enum import StrEnum
from fractions import Fraction
from math import isfinite, tau
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import MAX_CLBITS

MACHINE_BITS = 64
"""The size of a `uint` or an `angle` that is declared without one. Such an `int` never wraps."""
MOST_BITS = MAX_CLBITS


class Kind(StrEnum):
    BOOL = "bool"
    BIT = "bit"
    INT = "int"
    UINT = "uint"
    ANGLE = "angle"
    FLOAT = "float"
    COMPLEX = "complex"
    DURATION = "duration"


INTEGERS = frozenset((Kind.BOOL, Kind.BIT, Kind.INT, Kind.UINT))
"""The kinds that count as whole numbers in arithmetic."""
BIT_PATTERNS = INTEGERS | {Kind.ANGLE}
"""The kinds that are held as bits. Only these can depend on a measurement."""


class Type(NamedTuple):
    kind: Kind
    size: int | None = None

    def __str__(self) -> str:
        return self.kind if self.size is None else f"{self.kind}[{self.size}]"

    @property
    def width(self) -> int:
        if self.size is not None:
            return self.size
        return 1 if self.kind in (Kind.BOOL, Kind.BIT) else MACHINE_BITS


BOOL, BIT, INT = Type(Kind.BOOL), Type(Kind.BIT), Type(Kind.INT)
FLOAT, COMPLEX, DURATION = Type(Kind.FLOAT), Type(Kind.COMPLEX), Type(Kind.DURATION)


class Value(NamedTuple):
    """`data` is an int for the `BIT_PATTERNS`, and otherwise a float or a complex number.

    An angle counts its smallest steps, and a duration seconds, or is NaN if only a device knows it.
    A value that depends on a measurement has a tuple of `Decisions` functions instead: its bits,
    the lowest first. The last bit of an `int` is its sign.
    """

    type: Type
    data: Any

    @property
    def is_measured(self) -> bool:
        return type(self.data) is tuple


_ROUNDED_TO: dict[int, Any] = {16: np.float16, 32: np.float32}


def wrapped(number: int, to: Type) -> int:
    """A whole number, cut down to a type that is held as bits."""
    if to == INT:
        if number.bit_length() > MOST_BITS:
            raise ProgramError(f"an integer has more than {MOST_BITS} bits, which is the limit.")
        return number
    number &= (1 << to.width) - 1
    is_negative = to.kind is Kind.INT and number >> (to.width - 1)
    return number - (1 << to.width) if is_negative else number


def real(value: Value) -> float:
    """A known value as a real number; an angle in radians."""
    kind = value.type.kind
    if kind is Kind.FLOAT or kind in INTEGERS:
        return float(value.data)
    if kind is Kind.ANGLE:
        return float(tau * (value.data / (1 << value.type.width)))
    raise ProgramError(f"got a value of type {value.type}, but expected a real number.")


def cast(value: Value, to: Type) -> Value:
    """A known value in another type, by the specification's rules and else by those of C."""
    source = value.type
    if source == to:
        return value
    if Kind.DURATION in (source.kind, to.kind):
        raise ProgramError(f"a value of type {source} cannot be cast to {to}.")
    if to.kind is Kind.COMPLEX:
        number = value.data if source.kind is Kind.COMPLEX else real(value)
        return Value(to, complex(_rounded(number.real, to), _rounded(number.imag, to)))
    if to.kind is Kind.FLOAT:
        return Value(to, _rounded(real(value), to))
    if to == BOOL:
        return Value(to, int(value.data != 0))
    if keeps_its_bits(source, to):
        return Value(to, wrapped(value.data, to))
    if to.kind is Kind.ANGLE:
        return Value(to, round(_turns(value) * (1 << to.width)) % (1 << to.width))
    if source.kind is not Kind.FLOAT or to.kind is Kind.BIT:
        raise ProgramError(f"a value of type {source} cannot be cast to {to}.")
    return Value(to, wrapped(int(_finite(value.data)), to))


def keeps_its_bits(source: Type, to: Type) -> bool:
    """Whether a cast only reads the same bits anew, with high ones cut off or filled in."""
    kinds = {source.kind, to.kind}
    return to != BOOL and (kinds <= INTEGERS or kinds == {Kind.ANGLE, Kind.BIT})


def _turns(value: Value) -> Fraction:
    if value.type.kind is Kind.ANGLE:
        return Fraction(value.data, 1 << value.type.width)
    return Fraction(_finite(real(value)) / tau)


def _finite(number: float) -> float:
    if not isfinite(number):
        raise ProgramError(f"got {number}, but expected a finite number.")
    return number


def _rounded(number: float, to: Type) -> float:
    if to.size not in _ROUNDED_TO:
        return number
    with np.errstate(over="ignore"):
        return float(_ROUNDED_TO[to.size](number))
