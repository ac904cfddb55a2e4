"""OpenQASM 3's operators and built-in functions, on values that are known before the run."""

import cmath
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from quantum_transforms.circuit.qasm.values import (
    BIT_PATTERNS,
    BOOL,
    COMPLEX,
    DURATION,
    FLOAT,
    INT,
    INTEGERS,
    MOST_BITS,
    Kind,
    Type,
    Value,
    cast,
    real,
    wrapped,
)
from quantum_transforms.errors import ProgramError

_Binary = Callable[[Any, Any], Any]

COMPARISONS: dict[str, _Binary] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
BITWISE: dict[str, _Binary] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
SHIFTS: dict[str, _Binary] = {"<<": operator.lshift, ">>": operator.rshift}


def _quotient(dividend: int, divisor: int) -> int:
    """Rounded towards zero, as in C."""
    size = abs(dividend) // abs(divisor)
    return size if (dividend < 0) == (divisor < 0) else -size


def _remainder(dividend: int, divisor: int) -> int:
    return dividend - divisor * _quotient(dividend, divisor)


def _whole_power(base: int, exponent: int) -> int:
    # Past the limit either way, and this keeps the number small enough to be computed.
    capped = exponent if abs(base) < 2 else min(exponent, 2 * MOST_BITS // base.bit_length() + 2)
    return int(base**capped)


_COMMON: dict[str, _Binary] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_ON_INTEGERS = _COMMON | {"/": _quotient, "%": _remainder, "**": _whole_power}
_ON_FLOATS = _COMMON | {"/": operator.truediv, "%": math.fmod, "**": math.pow}
_ON_COMPLEX = _COMMON | {"/": operator.truediv, "**": operator.pow}


def unary(symbol: str, value: Value) -> Value:
    kind = value.type.kind
    if symbol == "!":
        return Value(BOOL, int(not value.data))
    if symbol == "-" and kind not in BIT_PATTERNS:
        return Value(value.type, -value.data)
    if symbol == "-":
        return _pattern(-value.data, INT if kind in INTEGERS else value.type)
    if kind not in BIT_PATTERNS:
        raise ProgramError(f"the operator {symbol} does not take a value of type {value.type}.")
    return _pattern(~value.data, value.type)


def binary(symbol: str, left: Value, right: Value) -> Value:
    kinds = {left.type.kind, right.type.kind}
    if symbol in BITWISE or symbol in SHIFTS:
        result = _on_bits(symbol, left, right)
    elif Kind.DURATION in kinds:
        result = _on_durations(symbol, left, right)
    elif Kind.ANGLE in kinds:
        result = _on_angles(symbol, left, right)
    else:
        result = _on_numbers(symbol, left, right)
    if result is None:
        raise ProgramError(f"the operator {symbol} does not take {left.type} and {right.type}.")
    return result


def _pattern(number: int, to: Type) -> Value:
    return Value(to, wrapped(number, to))


def bitwise_type(left: Type, right: Type) -> Type:
    """Of `&`, `|` and `^`: the wider type."""
    return left if right != INT and (left == INT or left.width >= right.width) else right


def _on_bits(symbol: str, left: Value, right: Value) -> Value | None:
    if not {left.type.kind, right.type.kind} <= BIT_PATTERNS:
        return None
    if symbol in BITWISE:
        return _pattern(BITWISE[symbol](left.data, right.data), bitwise_type(left.type, right.type))
    return _pattern(SHIFTS[symbol](left.data, min(right.data, MOST_BITS + 1)), left.type)


def _on_numbers(symbol: str, left: Value, right: Value) -> Value | None:
    """Whole numbers are promoted to an `int` that never wraps. Only storing them cuts them down."""
    kinds = {left.type.kind, right.type.kind}
    if symbol in COMPARISONS:
        if Kind.COMPLEX in kinds and symbol not in ("==", "!="):
            return None
        return Value(BOOL, int(COMPARISONS[symbol](left.data, right.data)))
    if kinds <= INTEGERS and not (symbol == "**" and right.data < 0):
        return _pattern(_ON_INTEGERS[symbol](left.data, right.data), INT)
    if Kind.COMPLEX not in kinds:
        return Value(FLOAT, _ON_FLOATS[symbol](float(left.data), float(right.data)))
    if symbol not in _ON_COMPLEX:
        return None
    return Value(COMPLEX, _ON_COMPLEX[symbol](complex(left.data), right.data))


def _on_angles(symbol: str, left: Value, right: Value) -> Value | None:
    angles = [value.type for value in (left, right) if value.type.kind is Kind.ANGLE]
    widest = max(angles, key=lambda each: each.width)
    if symbol in ("+", "-", *COMPARISONS) or (symbol == "/" and len(angles) == 2):
        first, second = cast(left, widest).data, cast(right, widest).data
        if symbol in COMPARISONS:
            return Value(BOOL, int(COMPARISONS[symbol](first, second)))
        kind = Kind.UINT if symbol == "/" else Kind.ANGLE
        return _pattern(_ON_INTEGERS[symbol](first, second), Type(kind, widest.size))
    scales = right.type.kind in INTEGERS or (symbol == "*" and left.type.kind in INTEGERS)
    if symbol in ("*", "/") and scales:
        return _pattern(_ON_INTEGERS[symbol](left.data, right.data), widest)
    return _on_numbers(symbol, cast(left, FLOAT), cast(right, FLOAT))


def _on_durations(symbol: str, left: Value, right: Value) -> Value | None:
    if left.type != right.type:
        if symbol == "*" or (symbol == "/" and left.type == DURATION):
            first, second = (v.data if v.type == DURATION else real(v) for v in (left, right))
            return Value(DURATION, _ON_FLOATS[symbol](first, second))
        return None
    if symbol in ("+", "-"):
        return Value(DURATION, _ON_FLOATS[symbol](left.data, right.data))
    if math.isnan(left.data + right.data):
        raise ProgramError(
            "computing with `dt`, a `stretch` or `durationof` is not supported, since only a "
            "device knows these durations. Give the duration in seconds."
        )
    if symbol == "/" or symbol in COMPARISONS:
        return _on_numbers(symbol, Value(FLOAT, left.data), Value(FLOAT, right.data))
    return None


def _of_real(function: Callable[[float], float]) -> Callable[[Value], Value]:
    return lambda value: Value(FLOAT, float(function(real(value))))


def _of_real_or_complex(name: str) -> Callable[[Value], Value]:
    def function(value: Value) -> Value:
        if value.type.kind is Kind.COMPLEX:
            return Value(COMPLEX, getattr(cmath, name)(value.data))
        return Value(FLOAT, getattr(math, name)(real(value)))

    return function


def _bits_of(value: Value) -> int:
    if value.type.kind not in BIT_PATTERNS:
        raise ProgramError(f"got a value of type {value.type}, but expected bits or an integer.")
    return int(value.data & (1 << value.type.width) - 1)


def _rotated_left(value: Value, distance: Value) -> Value:
    width, bits = value.type.width, _bits_of(value)
    places = cast(distance, INT).data % width
    return _pattern(bits << places | bits >> (width - places), value.type)


_ON_REALS: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "log", "floor")},
    **{f"arc{name}": getattr(math, f"a{name}") for name in ("sin", "cos", "tan")},
    "ceiling": math.ceil,
    # Version 2 has the first of these, and Qiskit writes the others.
    "ln": math.log,
    **{name: getattr(math, name) for name in ("asin", "acos", "atan")},
    "abs": abs,
    "sign": lambda number: (number > 0) - (number < 0),
}
_UNARY_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _of_real(function) for name, function in _ON_REALS.items()},
    **{name: _of_real_or_complex(name) for name in ("exp", "sqrt")},
    "real": lambda value: Value(FLOAT, cast(value, COMPLEX).data.real),
    "imag": lambda value: Value(FLOAT, cast(value, COMPLEX).data.imag),
    "popcount": lambda value: Value(INT, _bits_of(value).bit_count()),
}
_BINARY_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "mod": lambda dividend, divisor: binary("%", dividend, divisor),
    "rotl": _rotated_left,
    "rotr": lambda value, distance: _rotated_left(value, unary("-", distance)),
}
FUNCTIONS = _UNARY_FUNCTIONS | _BINARY_FUNCTIONS


def call(name: str, arguments: Sequence[Value]) -> Value:
    wanted = 1 if name in _UNARY_FUNCTIONS else 2
    if len(arguments) != wanted:
        raise ProgramError(f"the function {name!r} takes {wanted} arguments, not {len(arguments)}.")
    return FUNCTIONS[name](*arguments)
