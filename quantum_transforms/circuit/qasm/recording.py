"""Collects what a program does to its qubits, and makes the flat circuit of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from quantum_transforms.circuit.model import (
    Barrier,
    Circuit,
    Clause,
    Condition,
    Gate,
    Measure,
    Operation,
    Reset,
    active_qubits,
    condition_of,
    flat_order,
    with_measurements,
)
from quantum_transforms.circuit.program import PHYSICAL, Location, Names, Program, Register
from quantum_transforms.circuit.qasm.results import Guard
from quantum_transforms.circuit.structured import Call
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits


class _Passive(NamedTuple):
    """A barrier or a reset. Which of its qubits are idle is known only at the end."""

    is_reset: bool
    operands: Sequence[Sequence[int]]
    condition: Condition


class Recording:
    def __init__(self, guard: Guard, limits: Limits) -> None:
        self.guard, self.results, self.limits = guard, guard.results, limits
        self.registers: list[Register] = []
        self.num_qubits = 0
        self.num_gates = 0
        self.modified: dict[tuple[Gate, ...], Call] = {}
        self._touched: set[int] = set()
        self._steps: list[tuple[Gate | Measure | _Passive, Location]] = []

    def declare(self, register: Register) -> range:
        if self.registers and PHYSICAL in (register.name, self.registers[0].name):
            raise ProgramError(
                "a mix of physical qubits and declared ones is not supported. Use one kind."
            )
        self.registers.append(register)
        self.num_qubits += register.length
        return range(self.num_qubits - register.length, self.num_qubits)

    def physical_qubit(self, number: int) -> int:
        if not self.registers or self.registers[0].name != PHYSICAL:
            self.declare(Register(PHYSICAL, 0))
        if number >= self.num_qubits:
            self.num_qubits = number + 1
            self.registers[0] = Register(PHYSICAL, self.num_qubits)
        return number

    def add(self, operation: Operation, location: Location) -> None:
        """Adds it under the condition that is in force."""
        if isinstance(operation, Gate):
            self.num_gates += 1
            self.limits.check_gates(self.num_gates)
            self._touch(operation.qubits)
        elif isinstance(operation, Measure):
            self._touch([operation.qubit])
        elif isinstance(operation, Barrier):
            return self.add_passive([operation.qubits], location, is_reset=False)
        else:
            return self.add_passive([[operation.qubit]], location, is_reset=True)
        if condition := self.guard.condition():
            operation = operation._replace(condition=condition)
        return self._steps.append((operation, location))

    def add_passive(
        self, operands: Sequence[Sequence[int]], location: Location, *, is_reset: bool
    ) -> None:
        condition = self.guard.condition() if is_reset else ()
        self._steps.append((_Passive(is_reset, operands, condition), location))
        self.limits.check_operations(len(self._steps))

    def _touch(self, qubits: Sequence[int]) -> None:
        if not self._touched.issuperset(qubits):
            self._touched.update(qubits)
            self.limits.check_qubits(len(self._touched), self.num_qubits)

    def finish(self, registers: Sequence[Register], outcome: Sequence[int]) -> Program:
        """`outcome` has a function for each bit of the `registers`."""
        if not self.num_qubits:
            raise ProgramError("it is empty: it declares no qubit.")
        acting = (step for step, _ in self._steps if not isinstance(step, _Passive))
        active = active_qubits(self.num_qubits, acting)
        steps = list(self._expanded(active))
        operations = [operation for operation, _ in steps]
        locations = [location for _, location in steps]
        if all(isinstance(operation, Barrier) for operation in operations):
            raise ProgramError("it is empty: it has no gate and no measurement.")
        names = Names(tuple(self.registers))
        measures = any(isinstance(operation, Measure) for operation in operations)
        is_measured = measures and bool(outcome)
        if is_measured:
            names = names._replace(classical=tuple(registers))
        elif measures:
            # What it measures is no part of an outcome, so it has ours added, as if it never did.
            final = [Measure(qubit, self.results.new_slot()) for qubit in active]
            outcome = [self.results.write(each.clbit) for each in final]
            operations += final
        else:
            operations = with_measurements(operations, active)
        locations += _last_locations(steps, active[: len(operations) - len(steps)])
        num_clbits, outputs = len(active), None
        if measures:
            operations, num_clbits, outputs = self._with_bits_placed(operations, outcome)
        order = flat_order(operations)
        circuit = Circuit(
            self.num_qubits, num_clbits, tuple([operations[index] for index in order]), outputs
        )
        ordered, modified = tuple([locations[i] for i in order]), tuple(self.modified.items())
        return Program(circuit, names, ordered, is_measured, modified=modified)

    def _expanded(self, active: Sequence[int]) -> Iterator[tuple[Operation, Location]]:
        count = 0
        for step, location in self._steps:
            if not isinstance(step, _Passive):
                yield step, location
                continue
            qubits = [
                qubit
                for operand in step.operands
                for qubit in (operand if len(operand) <= len(active) else active)
                if qubit in operand and qubit in active
            ]
            if step.is_reset:
                self.limits.check_operations(count := count + len(qubits))
                yield from ((Reset(qubit, step.condition), location) for qubit in qubits)
            elif qubits:
                yield Barrier(tuple(dict.fromkeys(qubits))), location

    def _with_bits_placed(
        self, operations: list[Operation], outcome: Sequence[int]
    ) -> tuple[list[Operation], int, tuple[Condition, ...] | None]:
        """Numbers the slots so that, wherever it can be, bit i of the outcome is classical bit i.

        Returns the operations, the number of classical bits, and `Circuit.outputs`.
        """
        results = self.results
        outputs = [self._output(function) for function in outcome]
        number_of: dict[int, int] = {}
        for place, output in enumerate(outputs):
            match output:
                case (Clause((slot,), 1, True),):
                    number_of.setdefault(slot, place)
        computed = [
            output
            for place, (output, function) in enumerate(zip(outputs, outcome, strict=True))
            if results.settled(function) and not _reads_alone(output, number_of, place)
        ]
        others = sorted(set(_slots_in(operations, computed)) - number_of.keys())
        number_of |= {slot: number for number, slot in enumerate(others, len(outcome))}
        if any(slot != number for slot, number in number_of.items()):
            operations = [_on_bits(operation, number_of) for operation in operations]
        if not (computed or others):
            return operations, len(outcome), None
        renumbered = tuple(_renumbered(output, number_of) for output in outputs)
        return operations, len(outcome) + len(others), renumbered

    def _output(self, function: int) -> Condition:
        """When a bit of the outcome is 1. One that was never written keeps its own slot."""
        results = self.results
        result = results.decisions.as_result(function)
        if result is None or results.result_in[results.slot_of[result]] != result:
            function = results.settled(function)
        return results.on_slots(results.test_of(function).clauses)


def _reads_alone(output: Condition, number_of: dict[int, int], place: int) -> bool:
    match output:
        case (Clause((slot,), 1, True),):
            return number_of[slot] == place
    return False


def _slots_in(operations: Iterable[Operation], conditions: Iterable[Condition]) -> Iterator[int]:
    for operation in operations:
        if isinstance(operation, Measure):
            yield operation.clbit
        for clause in condition_of(operation):
            yield from clause.clbits
    yield from (slot for each in conditions for clause in each for slot in clause.clbits)


def _renumbered(condition: Condition, number_of: dict[int, int]) -> Condition:
    return tuple(
        clause._replace(clbits=tuple(number_of[slot] for slot in clause.clbits))
        for clause in condition
    )


def _on_bits(operation: Operation, number_of: dict[int, int]) -> Operation:
    if isinstance(operation, Barrier):
        return operation
    if isinstance(operation, Measure):
        operation = operation._replace(clbit=number_of[operation.clbit])
    return operation._replace(condition=_renumbered(operation.condition, number_of))


def _last_locations(
    steps: Sequence[tuple[Operation, Location]], qubits: Sequence[int]
) -> list[Location]:
    """A measurement that we add stands where its qubit's last gate does, or else at the end."""
    if not qubits:
        return []
    last = {
        qubit: location
        for operation, location in steps
        if isinstance(operation, Gate)
        for qubit in operation.qubits
    }
    return [last.get(qubit, steps[-1][1]) for qubit in qubits]
