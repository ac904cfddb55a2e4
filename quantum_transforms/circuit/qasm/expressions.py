"""Evaluates expressions, types and indices."""

from collections.abc import Callable
from math import e, nan, pi, tau
from typing import Any

import numpy as np
from openqasm3 import ast

from quantum_transforms.circuit.model import Clause
from quantum_transforms.circuit.qasm import arithmetic, values
from quantum_transforms.circuit.qasm.measured import Calculator, bits_of
from quantum_transforms.circuit.qasm.recording import Recording
from quantum_transforms.circuit.qasm.results import Test
from quantum_transforms.circuit.qasm.values import BOOL, FLOAT, INT, INTEGERS, Kind, Type, Value
from quantum_transforms.circuit.qasm.variables import (
    Bits,
    Index,
    Qubits,
    Reference,
    Scope,
    Variable,
    as_slice,
    describe,
    position,
    positions,
    select,
)
from quantum_transforms.errors import ProgramError

_CONSTANTS = {"pi": pi, "π": pi, "tau": tau, "τ": tau, "euler": e, "ℇ": e}
_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "dt": nan}
_KINDS = {
    ast.BitType: Kind.BIT,
    ast.BoolType: Kind.BOOL,
    ast.IntType: Kind.INT,
    ast.UintType: Kind.UINT,
    ast.AngleType: Kind.ANGLE,
    ast.FloatType: Kind.FLOAT,
    ast.ComplexType: Kind.COMPLEX,
    ast.DurationType: Kind.DURATION,
    ast.StretchType: Kind.DURATION,
}
_REFERRING = (ast.Identifier, ast.IndexedIdentifier, ast.IndexExpression, ast.Concatenation)


class Evaluator:
    """`call` runs a subroutine or a gate that is written as a function call."""

    def __init__(self, recording: Recording, call: Callable[[Any], Value | None]) -> None:
        self.recording, self.guard, self.results = recording, recording.guard, recording.results
        self.calculator = Calculator(self.results.decisions)
        self.call = call
        built_in = Scope()
        for name, number in _CONSTANTS.items():
            built_in.declare(name, Variable(Value(FLOAT, number), is_constant=True))
        self.scope = Scope(built_in)
        self.integers_are_real = False
        """So it is in the angles of version 2, where 1/2 is a half."""
        self.parameter_reads = 0
        """Grows whenever a value is read that comes from an `input` variable."""
        self.parameters_steer = False
        self._by_kind: dict[type, Callable[[Any], Value]] = {
            ast.IntegerLiteral: self._integer_literal,
            ast.FloatLiteral: lambda node: Value(FLOAT, node.value),
            ast.ImaginaryLiteral: lambda node: Value(values.COMPLEX, complex(0, node.value)),
            ast.BooleanLiteral: lambda node: Value(BOOL, int(node.value)),
            ast.BitstringLiteral: lambda node: Value(Type(Kind.BIT, node.width), node.value),
            ast.DurationLiteral: lambda node: _duration(node.value * _SECONDS[node.unit.name]),
            ast.DurationOf: lambda _: _duration(nan),
            ast.UnaryExpression: self._unary,
            ast.BinaryExpression: self._binary,
            ast.Cast: self._cast,
            ast.FunctionCall: self._function,
            ast.SizeOf: self._size_of,
            **dict.fromkeys(_REFERRING, lambda node: self.read(self.reference(node))),
        }

    def evaluate(self, node: Any) -> Value:
        if type(node) not in self._by_kind:
            raise ProgramError(f"got {_spoken(node)}, but expected a single value.")
        reads = self.parameter_reads
        value = self._by_kind[type(node)](node)
        # A branch, a loop and an index each go by a whole number.
        if reads != self.parameter_reads and value.type.kind in INTEGERS:
            self.parameters_steer = True
        return value

    def known(self, node: Any, what: str) -> Value:
        """A value that has to be known before the run. `what` names its use."""
        value = self.evaluate(node)
        if value.is_measured and (value := self.guard.simplified(value)).is_measured:
            raise ProgramError(
                f"{what} that depends on a measured value is not supported. Only `if` and "
                "`switch` can test measured bits."
            )
        return value

    def integer(self, node: Any, what: str) -> int:
        if type(node) is ast.IntegerLiteral:
            return int(node.value)
        value = self.known(node, what)
        if value.type.kind not in INTEGERS:
            raise ProgramError(f"got a value of type {value.type} as {what}, but expected an int.")
        return int(value.data)

    def size(self, node: Any) -> int:
        if (size := self.integer(node, "a size")) < 1:
            raise ProgramError(f"got the size {size}, but expected at least 1.")
        return size

    def type_of(self, node: Any) -> Type:
        """Of a scalar."""
        if type(node) not in _KINDS:
            raise ProgramError("a cast to an array is not supported.")
        sized = node.base_type if type(node) is ast.ComplexType else node
        size = getattr(sized, "size", None)
        found = Type(_KINDS[type(node)], None if size is None else self.size(size))
        if found.width > values.MOST_BITS:
            raise ProgramError(
                f"the type {found} has more classical bits than the limit of {values.MOST_BITS}."
            )
        return found

    def test(self, node: Any) -> Test:
        """A condition. It has no clauses if it is known before the run."""
        reads = self.parameter_reads
        if type(node) is ast.BinaryExpression and node.op.name in ("==", "!="):
            left, right = self.evaluate(node.lhs), self.evaluate(node.rhs)
            value = self.calculator.binary(node.op.name, left, right)
            clause = self._comparison_of_bits(left, right, equal=node.op.name == "==")
        else:
            value, clause = self.calculator.cast(self.evaluate(node), BOOL), None
        self.parameters_steer |= reads != self.parameter_reads
        holds = value.data[0] if value.is_measured else value.data
        if clause:
            return Test(holds, (clause,))
        return self.results.test_of(holds) if holds > 1 else Test(holds, ())

    def _comparison_of_bits(self, left: Value, right: Value, equal: bool) -> Clause | None:
        """Measured bits against a number stay as written, even a number too large for them."""
        if left.type.kind is not Kind.BIT or not left.is_measured or right.is_measured:
            return None
        results = [self.results.decisions.as_result(bit) for bit in left.data]
        distinct = tuple(dict.fromkeys(result for result in results if result is not None))
        if len(distinct) < len(results) or right.type.kind not in INTEGERS or right.data < 0:
            return None
        return Clause(distinct, right.data, equal)

    def _integer_literal(self, node: Any) -> Value:
        return Value(FLOAT, float(node.value)) if self.integers_are_real else Value(INT, node.value)

    def _unary(self, node: Any) -> Value:
        return self.calculator.unary(node.op.name, self.evaluate(node.expression))

    def _binary(self, node: Any) -> Value:
        symbol = node.op.name
        if symbol in ("&&", "||"):
            return self._logical(node, needs=symbol == "&&")
        left, right = self.evaluate(node.lhs), self.evaluate(node.rhs)
        if symbol in arithmetic.BITWISE:
            left, right = _as_mask(node.lhs, left, right), _as_mask(node.rhs, right, left)
        return self.calculator.binary(
            symbol, self.guard.simplified(left), self.guard.simplified(right)
        )

    def _logical(self, node: Any, needs: bool) -> Value:
        """The right side runs only where the left side is `needs`."""
        left = self.test(node.lhs)
        decided = Value(BOOL, int(not needs))
        if left.holds < 2:
            return self._truth(node.rhs) if left.holds == needs else decided
        undecided = left if needs else self.results.opposite(left)
        with self.guard.entering(undecided):
            right = self._truth(node.rhs)
        return self.calculator.choose(undecided.holds, right, decided)

    def _truth(self, node: Any) -> Value:
        return self.calculator.cast(self.evaluate(node), BOOL)

    def _cast(self, node: Any) -> Value:
        return self.calculator.cast(self.evaluate(node.argument), self.type_of(node.type))

    def _function(self, node: Any) -> Value:
        if (value := self.call(node)) is None:
            raise ProgramError(f"{node.name.name!r} returns no value, and one is needed here.")
        return value

    def built_in_function(self, node: Any) -> Value:
        if node.name.name not in arithmetic.FUNCTIONS:
            raise ProgramError(f"the function {node.name.name!r} is not defined.")
        arguments = [self.guard.simplified(self.evaluate(each)) for each in node.arguments]
        return self.calculator.call(node.name.name, arguments)

    def _size_of(self, node: Any) -> Value:
        target = self.reference(node.target)
        if not isinstance(target, np.ndarray):
            raise ProgramError(f"sizeof got {describe(target)}, but expected an array.")
        axis = 0 if node.index is None else self.integer(node.index, "a dimension")
        return Value(INT, target.shape[position(axis, target.ndim)])

    def read(self, reference: Reference) -> Value:
        if isinstance(reference, Variable):
            self.parameter_reads += reference.holds_a_parameter
            return reference.value
        if not isinstance(reference, Bits):
            raise ProgramError(f"got {describe(reference)}, but expected a single value.")
        self.parameter_reads += any(each.holds_a_parameter for each, _ in reference.members)
        return reference.read()

    def reference(self, node: Any) -> Reference:
        """What a node names. The value of any other expression goes into a nameless constant."""
        kind = type(node)
        if kind is ast.IndexedIdentifier:
            found = self.reference(node.name)
            for index in node.indices:
                found = self._indexed(found, index)
            return found
        if kind is ast.Identifier:
            if node.name.startswith("$"):
                if self.scope.is_in_a_gate:
                    raise ProgramError(
                        f"a gate cannot use the physical qubit {node.name}. Make it an operand."
                    )
                return Qubits((self.recording.physical_qubit(int(node.name[1:])),), False)
            return self.scope.find(node.name)
        if kind is ast.IndexExpression:
            return self._indexed(self.reference(node.collection), node.index)
        if kind is ast.Concatenation:
            return _joined(self.reference(node.lhs), self.reference(node.rhs))
        reads = self.parameter_reads
        value = self.evaluate(node)
        return Variable(value, is_constant=True, holds_a_parameter=reads != self.parameter_reads)

    def qubits(self, node: Any) -> Qubits:
        found = self.reference(node)
        if not isinstance(found, Qubits):
            raise ProgramError(
                f"got {describe(found)}, but expected a qubit or a register of them."
            )
        return found

    def _indexed(self, whole: Reference, index: Any) -> Reference:
        parts = index if type(index) is list else [index]
        if isinstance(whole, np.ndarray):
            return self._of_an_array(whole, parts)
        if not isinstance(whole, Variable) and not whole.is_register:
            raise ProgramError(
                "a single qubit or bit takes no index. Remove the index, or declare a register, "
                "as in qubit[1] q;"
            )
        if len(parts) != 1:
            raise ProgramError(f"got {len(parts)} indices for a register, but expected one.")
        if isinstance(whole, Variable):
            # Listing all the bits of a large register for each index would take quadratic time.
            places = range(len(bits_of(whole.value)))
            chosen = self._index(parts[0], len(places))
            return Bits(
                [(whole, place) for place in select(places, chosen)], type(chosen) is not int
            )
        chosen = self._index(parts[0], len(whole.members))
        return type(whole)(select(whole.members, chosen), type(chosen) is not int)

    def _of_an_array(self, array: Any, parts: list[Any]) -> Reference:
        if len(parts) > array.ndim or type(parts[0]) is ast.DiscreteSet:
            raise ProgramError(
                f"expected up to {array.ndim} numbers or ranges as this array's index."
            )
        chosen = map(self._index, parts, array.shape)
        found: Reference = array[
            tuple(as_slice(each) if isinstance(each, range) else each for each in chosen)
        ]
        return found

    def _index(self, node: Any, size: int) -> Index:
        if type(node) is ast.RangeDefinition:
            return positions(*self.bounds(node, "an index"), size)
        if type(node) is ast.DiscreteSet:
            return [position(self.integer(each, "an index"), size) for each in node.values]
        return position(self.integer(node, "an index"), size)

    def bounds(self, node: Any, what: str) -> tuple[int | None, int, int | None]:
        """The start, step and end of a range."""
        start, step, end = (
            None if part is None else self.integer(part, what)
            for part in (node.start, node.step, node.end)
        )
        if step == 0:
            raise ProgramError("the step of a range cannot be 0. A range is start:step:end.")
        return start, step or 1, end


def _as_mask(node: Any, value: Value, other: Value) -> Value:
    """A literal takes the size of the other operand if it fits, so that `~(c & 6)` keeps c's."""
    is_literal = type(node) is ast.IntegerLiteral and value.type == INT
    is_sized = other.type.kind in INTEGERS and other.type.size is not None
    if is_literal and is_sized and values.wrapped(value.data, other.type) == value.data:
        return Value(other.type, value.data)
    return value


def _duration(seconds: float) -> Value:
    return Value(values.DURATION, seconds)


def _spoken(node: Any) -> str:
    if type(node) is ast.QuantumCallExpression:
        return f"a call of {node.name.name!r} as if it were a `defcal`"
    return "a list of values" if type(node) is ast.ArrayLiteral else "a measurement"


def _joined(left: Reference, right: Reference) -> Reference:
    if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
        return np.concatenate([left, right])
    first, second = (
        Bits.of(each) if isinstance(each, Variable) else each for each in (left, right)
    )
    if (
        isinstance(first, np.ndarray)
        or isinstance(second, np.ndarray)
        or type(first) is not type(second)
    ):
        raise ProgramError(f"`++` cannot join {describe(left)} and {describe(right)}.")
    if len(first.members) + len(second.members) > 2**20:
        raise ProgramError("`++` cannot join more than 1,048,576 qubits.")
    members: list[Any] = [*first.members, *second.members]
    if len(set(members)) < len(members):
        raise ProgramError("a register cannot be joined with a part of itself.")
    return type(first)(members)
