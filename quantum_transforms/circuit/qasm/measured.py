"""Operators, functions and casts on any value, whether or not it depends on a measurement."""

from collections.abc import Callable, Sequence
from functools import reduce

from quantum_transforms.circuit.qasm import arithmetic
from quantum_transforms.circuit.qasm.decisions import Decisions, too_intricate
from quantum_transforms.circuit.qasm.values import (
    BIT_PATTERNS,
    BOOL,
    INT,
    INTEGERS,
    Kind,
    Type,
    Value,
    cast,
    keeps_its_bits,
    wrapped,
)
from quantum_transforms.errors import ProgramError

_MOST_CASES = 2**14


def bits_of(value: Value, width: int | None = None) -> tuple[int, ...]:
    """The lowest `width` bits, by default all that the type has, each as a `Decisions` function."""
    if value.type.kind not in BIT_PATTERNS:
        raise ProgramError(f"a value of type {value.type} has no bits that could be used.")
    width = value.type.width if width is None else width
    if not value.is_measured:
        return tuple([value.data >> place & 1 for place in range(width)])
    bits: tuple[int, ...] = value.data
    filling = bits[-1] if value.type.kind is Kind.INT else 0
    return bits[:width] + (filling,) * (width - len(bits))


def from_bits(to: Type, bits: Sequence[int]) -> Value:
    if max(bits, default=0) > 1:
        return Value(to, tuple(bits))
    number = sum(bit << place for place, bit in enumerate(bits))
    return Value(to, wrapped(number, Type(to.kind, len(bits))))


def _width_for(to: Type, *values: Value) -> int:
    """How many bits a result needs. An `int` without a size takes its operands' and a sign."""
    if to != INT:
        return to.width
    return max(
        len(value.data) + (value.type.kind is not Kind.INT)
        if value.is_measured
        else value.data.bit_length() + 1
        for value in values
    )


class Calculator:
    """Works bit by bit where it can, so that wide registers are cheap, and else case by case."""

    def __init__(self, decisions: Decisions) -> None:
        self.decisions = decisions

    def cast(self, value: Value, to: Type) -> Value:
        if not value.is_measured:
            return cast(value, to)
        if to == BOOL:
            return from_bits(to, [reduce(self.decisions.either, value.data)])
        if value.type == to or keeps_its_bits(value.type, to):
            return from_bits(to, bits_of(value, _width_for(to, value)))
        return self._by_cases(lambda known: cast(known, to), [value])

    def unary(self, symbol: str, value: Value) -> Value:
        if not value.is_measured:
            return arithmetic.unary(symbol, value)
        if symbol == "-":
            return self._by_cases(lambda known: arithmetic.unary(symbol, known), [value])
        operand = self.cast(value, BOOL) if symbol == "!" else value
        return from_bits(operand.type, [self.decisions.negated(bit) for bit in operand.data])

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        if not (left.is_measured or right.is_measured):
            return arithmetic.binary(symbol, left, right)
        are_integers = {left.type.kind, right.type.kind} <= INTEGERS
        if are_integers and symbol in ("==", "!="):
            differences = self._bitwise("^", left, right, _width_for(INT, left, right))
            differ = reduce(self.decisions.either, differences)
            return from_bits(BOOL, [differ if symbol == "!=" else self.decisions.negated(differ)])
        if are_integers and symbol in arithmetic.BITWISE:
            to = arithmetic.bitwise_type(left.type, right.type)
            return from_bits(to, self._bitwise(symbol, left, right, _width_for(to, left, right)))
        if symbol in arithmetic.SHIFTS and left.type != INT and _is_count(right):
            width, places = left.type.width, min(right.data, left.type.width)
            bits = bits_of(left, width + places)
            moved = bits[places:] if symbol == ">>" else (0,) * places + bits
            return from_bits(left.type, moved[:width])
        return self._by_cases(lambda *known: arithmetic.binary(symbol, *known), [left, right])

    def call(self, name: str, arguments: Sequence[Value]) -> Value:
        return self._by_cases(lambda *known: arithmetic.call(name, known), arguments)

    def choose(self, test: int, if_true: Value, if_false: Value) -> Value:
        """One of two values of one type, by a function of the results."""
        if test < 2 or if_true == if_false:
            return if_true if test else if_false
        if if_true.type.kind not in BIT_PATTERNS:
            raise ProgramError(
                f"a value of type {if_true.type} that depends on a measurement is not supported. "
                "Test the measured bits with `if`, and write the gates out in each branch."
            )
        width = _width_for(if_true.type, if_true, if_false)
        pairs = zip(bits_of(if_true, width), bits_of(if_false, width), strict=True)
        return from_bits(if_true.type, [self.decisions.choose(test, a, b) for a, b in pairs])

    def _bitwise(self, symbol: str, left: Value, right: Value, width: int) -> list[int]:
        decisions = self.decisions
        combine = {"&": decisions.both, "|": decisions.either, "^": decisions.differ}[symbol]
        return list(map(combine, bits_of(left, width), bits_of(right, width)))

    def _by_cases(self, function: Callable[..., Value], arguments: Sequence[Value]) -> Value:
        """Calls a function of known values for each setting of the results that matter."""
        decisions = self.decisions
        done: dict[tuple[Value, ...], Value] = {}

        def given(value: Value, result: int, bit: int) -> Value:
            if not value.is_measured:
                return value
            return from_bits(value.type, [decisions.given(f, result, bit) for f in value.data])

        def solve(values: tuple[Value, ...]) -> Value:
            bits = [bit for value in values if value.is_measured for bit in value.data]
            if not bits:
                return function(*values)
            if values not in done:
                if len(done) > _MOST_CASES:
                    raise too_intricate()
                result = max(map(decisions.latest_result, bits))
                if_zero, if_one = (
                    solve(tuple(given(value, result, bit) for value in values)) for bit in (0, 1)
                )
                done[values] = self.choose(decisions.node(result), if_one, if_zero)
            return done[values]

        try:
            return solve(tuple(arguments))
        except ZeroDivisionError:
            if not arguments[-1].is_measured:
                raise
            raise ProgramError(
                "a division by a measured value that could be 0 is not supported. Write the cases "
                "out with `switch`."
            ) from None


def _is_count(value: Value) -> bool:
    return value.type.kind in INTEGERS and not value.is_measured and value.data >= 0
