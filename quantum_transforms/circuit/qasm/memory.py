"""Declares classical variables, and writes to them: by assignment, or by measurement."""

from collections.abc import Sequence
from math import nan, prod
from typing import Any

import numpy as np
from openqasm3 import ast

from quantum_transforms.circuit.model import Measure
from quantum_transforms.circuit.program import Location, Parameters, Register, unbound_parameter
from quantum_transforms.circuit.qasm.expressions import Evaluator
from quantum_transforms.circuit.qasm.measured import bits_of, from_bits
from quantum_transforms.circuit.qasm.values import (
    BIT_PATTERNS,
    FLOAT,
    INT,
    INTEGERS,
    Kind,
    Type,
    Value,
)
from quantum_transforms.circuit.qasm.variables import (
    Array,
    Bits,
    Qubits,
    Reference,
    Scope,
    Variable,
    describe,
)
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import check_clbits

MOST_ARRAY_ELEMENTS = 2**18


class Memory:
    def __init__(self, evaluator: Evaluator, version: int) -> None:
        self.evaluator, self.version = evaluator, version
        self.guard, self.results = evaluator.guard, evaluator.results
        self.calculator = evaluator.calculator
        self.call_depth = 0
        self.registers: dict[Register, Variable] = {}
        """The global bit variables, which make up the outcome."""
        self.parameter_names: list[str] = []
        self._num_elements = 0
        self._given_results: set[Variable] = set()
        """The variables that have been measured into, or assigned a measured value."""

    def new(self, type_node: Any) -> Variable | Array:
        """A variable or an array of a declared type. It starts as 0."""
        if type(type_node) is not ast.ArrayType:
            variable = self.new_variable(self.evaluator.type_of(type_node))
            if type(type_node) is ast.StretchType:
                variable.value = variable.value._replace(data=nan)
            return variable
        element = self.evaluator.type_of(type_node.base_type)
        shape = [self.evaluator.integer(size, "a size") for size in type_node.dimensions]
        self._num_elements += prod(shape)
        if self._num_elements > MOST_ARRAY_ELEMENTS:
            raise ProgramError(
                f"its arrays have more than {MOST_ARRAY_ELEMENTS:,} elements, the limit."
            )
        array = np.empty(shape, object)
        array.flat[:] = [self.new_variable(element) for _ in range(array.size)]
        return array

    def new_variable(self, of: Type) -> Variable:
        zero = 0 if of.kind in BIT_PATTERNS else 0j if of.kind is Kind.COMPLEX else 0.0
        depth = len(self.guard.branches)
        return Variable(Value(of, zero), guard_depth=depth, call_depth=self.call_depth)

    def add_to_outcome(self, name: str, variable: Variable) -> None:
        of = variable.value.type
        self.registers[Register(name, of.size)] = variable
        check_clbits(sum(register.length for register in self.registers))
        if self.results.reuses_slots:
            slots = [self.results.new_slot() for _ in range(of.width)]
            variable.first_slot = slots[0]
            variable.value = Value(of, tuple(map(self.results.content, slots)))

    def bind_input(self, name: str, target: Variable | Array, given: Parameters) -> None:
        """An array takes a number for each element, under names like `angles[0]`."""
        if isinstance(target, np.ndarray):
            for index, element in np.ndenumerate(target):
                self.bind_input(f"{name}[{','.join(map(str, index))}]", element, given)
            return
        self.parameter_names.append(name)
        if name not in given:
            raise unbound_parameter(name, given)
        number, to = given[name], target.value.type
        value = Value(FLOAT, float(number))
        if to.kind in INTEGERS:
            value = self.calculator.cast(Value(INT, int(number)), to)
            if value.data != number:
                raise ProgramError(
                    f"circuit.parameters gives {name} the value {number:g}, which its type {to} "
                    "cannot hold. Give a whole number in its range."
                )
        target.value = self.calculator.cast(value, to)
        target.holds_a_parameter = True

    def assign(self, target: Reference, source: Any) -> None:
        """Evaluates the expression `source`, and stores it."""
        evaluator = self.evaluator
        if not isinstance(target, np.ndarray):
            reads = evaluator.parameter_reads
            value = evaluator.evaluate(source)
            self.store(target, value, holds_a_parameter=reads != evaluator.parameter_reads)
        elif type(source) is ast.ArrayLiteral:
            if len(source.values) != len(target):
                raise ProgramError(f"got {len(source.values)} values, but expected {len(target)}.")
            for part, each in zip(target, source.values, strict=True):
                self.assign(part, each)
        else:
            other = evaluator.reference(source)
            if not isinstance(other, np.ndarray) or other.shape != target.shape:
                raise ProgramError(f"got {describe(other)}, but expected {describe(target)}.")
            # All are read before any is written, since the two may overlap.
            copies = [(each.value, each.holds_a_parameter) for each in other.flat]
            for element, (value, holds_a_parameter) in zip(target.flat, copies, strict=True):
                self.store(element, value, holds_a_parameter)

    def store(self, target: Reference, value: Value, holds_a_parameter: bool = False) -> None:
        if isinstance(target, Variable):
            self._write(target, self.converted(value, target.value.type), holds_a_parameter)
        elif isinstance(target, Bits):
            bits = bits_of(self.converted(value, target.type))
            for (variable, place), bit in zip(target.members, bits, strict=True):
                self._write(variable, _with_bit(variable.value, place, bit), holds_a_parameter)
        else:
            raise ProgramError(f"cannot assign {describe(Variable(value))} to {describe(target)}.")

    def converted(self, value: Value, to: Type) -> Value:
        """For an assignment, which unlike a cast keeps the size of a bit register."""
        is_resized = value.type.kind is to.kind is Kind.BIT and value.type.width != to.width
        if is_resized and self.version == 3:
            raise ProgramError(f"got a value of type {value.type}, but expected {to}. Slice it.")
        return self.calculator.cast(value, to)

    def _write(self, variable: Variable, value: Value, holds_a_parameter: bool) -> None:
        if variable.is_constant:
            raise ProgramError("a constant cannot be assigned to.")
        value = self.calculator.choose(self._when(variable), value, variable.value)
        if value.is_measured:
            value = from_bits(value.type, [self.results.settled(bit) for bit in value.data])
        if value.is_measured:
            self._given_results.add(variable)
        variable.value = value
        variable.holds_a_parameter |= holds_a_parameter

    def _when(self, variable: Variable) -> int:
        """Where the statement runs, among the cases in which the variable is there at all."""
        tests = self.guard.branches[variable.guard_depth :]
        if variable.call_depth != self.call_depth:
            tests += self.guard.not_returned
        return self.guard.all_of(tests)

    def measure(self, qubits: Qubits, target: Reference, location: Location) -> None:
        self.evaluator.recording.limits.check_qubits(len(qubits.members))
        if isinstance(target, Variable) and target.value.type.kind is Kind.BIT:
            target = Bits.of(target)
        if not isinstance(target, Bits):
            self.store(target, self.measured_value(qubits, location))
            return
        if len(target.members) != len(qubits.members):
            raise ProgramError(
                f"it measures {len(qubits.members)} qubits into {len(target.members)} bits. "
                "Give each qubit one bit."
            )
        for qubit, (variable, place) in zip(qubits.members, target.members, strict=True):
            self._measure_one(qubit, variable, place, location)

    def measured_value(self, qubits: Qubits, location: Location) -> Value:
        """Measures into bits that have no name."""
        bits = self.new_variable(
            Type(Kind.BIT, len(qubits.members) if qubits.is_register else None)
        )
        self.measure(qubits, bits, location)
        return bits.value

    def _measure_one(self, qubit: int, variable: Variable, place: int, location: Location) -> None:
        if variable.is_constant:
            raise ProgramError("a constant cannot be measured into.")
        results, old = self.results, bits_of(variable.value)[place]
        slot = results.new_slot() if variable.first_slot is None else variable.first_slot + place
        # A slot keeps what it holds where the measurement does not take place.
        when = 1 if results.holds_already(slot, old) else self._when(variable)
        self.evaluator.recording.add(Measure(qubit, slot), location)
        bit = results.decisions.choose(when, results.write(slot), old)
        variable.value = _with_bit(variable.value, place, bit)
        self._given_results.add(variable)

    def outcome(self, outputs: Sequence[str], scope: Scope) -> tuple[list[Register], list[int]]:
        """The registers of the outcome, and their bits. `outputs` are the `output` variables."""
        if not outputs and self._given_results.isdisjoint(self.registers.values()):
            return self._outcome_without_bits(scope)
        chosen = [each for each in self.registers if not outputs or each.name in outputs]
        return chosen, [bit for each in chosen for bit in bits_of(self.registers[each].value)]

    def _outcome_without_bits(self, scope: Scope) -> tuple[list[Register], list[int]]:
        """No result reaches a global bit, so the other global variables that hold any stand in."""
        named: dict[Variable, str] = {}
        for name, found in scope.names.items():
            if isinstance(found, Variable):
                named.setdefault(found, name)
            elif isinstance(found, np.ndarray):
                for index, element in np.ndenumerate(found):
                    named.setdefault(element, f"{name}{list(index)}")
        registers, outcome = [], []
        for variable, name in named.items():
            if variable in self._given_results and variable.value.is_measured:
                bits = list(variable.value.data)
                # An `int` without a size has as many bits as its values need.
                while variable.value.type == INT and bits[-1] == 0:
                    bits.pop()
                registers.append(Register(name, len(bits)))
                outcome += bits
        check_clbits(len(outcome))
        return registers, outcome


def _with_bit(value: Value, place: int, bit: int) -> Value:
    bits = list(bits_of(value))
    bits[place] = bit
    return Value(value.type, tuple(bits)) if bit > 1 else from_bits(value.type, bits)
