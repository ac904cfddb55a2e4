"""A Qiskit circuit as a flat one of ours."""

from collections.abc import Iterator, Sequence
from typing import Any

from qiskit import qasm2
from qiskit.circuit import Clbit, ControlledGate, ForLoopOp, IfElseOp, QuantumCircuit, library
from qiskit.circuit import Gate as QiskitGate
from qiskit.synthesis import synth_permutation_basic

from quantum_transforms.circuit.gates import GATES, controlled_phase, controlled_x
from quantum_transforms.circuit.model import (
    Barrier,
    Circuit,
    Clause,
    Condition,
    Gate,
    Measure,
    Operation,
    Reset,
    condition_of,
    touched_qubits,
)
from quantum_transforms.circuit.program import unbound_parameter
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits, check_clbits, check_nesting, checked_angle

QISKIT_GATES: dict[str, Any] = {
    instruction.name: instruction.constructor
    for instruction in qasm2.LEGACY_CUSTOM_INSTRUCTIONS
    if instruction.name in GATES
}
# By class and never by name: a user's gate may be called anything.
_NAME_OF_CLASS = {constructor: name for name, constructor in QISKIT_GATES.items()}


def from_qiskit(source: QuantumCircuit, limits: Limits) -> Circuit:
    """Inlines every gate that the table lacks, and refuses what has no definition."""
    check_clbits(source.num_clbits)
    if not source.num_qubits:
        raise ProgramError("it is empty: it declares no qubit.")
    operations = []
    gates = 0
    for operation in _flatten(source, range(source.num_qubits), range(source.num_clbits), 0):
        operations.append(operation)
        gates += isinstance(operation, Gate)
        limits.check_gates(gates)
        limits.check_operations(len(operations))
    limits.check_qubits(len(touched_qubits(operations)), source.num_qubits)
    if all(isinstance(operation, Barrier) for operation in operations):
        raise ProgramError("it is empty: it has no gate and no measurement.")
    return Circuit.build(source.num_qubits, source.num_clbits, operations)


def _has_plain_controls(operation: Any) -> bool:
    return (
        not isinstance(operation, ControlledGate)
        or operation.ctrl_state == 2**operation.num_ctrl_qubits - 1
    )


def _flatten(
    source: QuantumCircuit, qubits: Sequence[int], clbits: Sequence[int], depth: int
) -> Iterator[Operation]:
    check_nesting(depth)
    index_of = dict(zip([*source.qubits, *source.clbits], [*qubits, *clbits], strict=True))
    for instruction in source.data:
        operation = instruction.operation
        on = tuple(index_of[qubit] for qubit in instruction.qubits)
        into = tuple(index_of[clbit] for clbit in instruction.clbits)
        if gate := _table_gate(operation, on):
            yield gate
        elif isinstance(operation, IfElseOp):
            yield from _branches(operation, _clause(operation, index_of), on, into, depth)
        elif isinstance(operation, ForLoopOp):
            values, variable, body = operation.params
            for value in values:
                bound = body.assign_parameters({variable: value}) if body.parameters else body
                yield from _flatten(bound, on, into, depth + 1)
        elif isinstance(operation, library.PermutationGate):
            yield from _flatten(synth_permutation_basic(operation.pattern), on, into, depth + 1)
        elif not isinstance(operation, QiskitGate) and (plain := _plain(operation.name, on, into)):
            yield plain
        elif (definition := getattr(operation, "definition", None)) is not None:
            yield from _flatten(definition, on, into, depth + 1)
        else:
            raise ProgramError(
                f"{operation.name!r} is not supported: it is not a known gate and has no "
                "definition. Define it with other gates, or remove it."
            )


def _table_gate(operation: Any, qubits: tuple[int, ...]) -> Gate | None:
    if not isinstance(operation, QiskitGate) or not _has_plain_controls(operation):
        return None
    if name := _NAME_OF_CLASS.get(operation.base_class):
        return Gate(name, qubits, _angles(operation))
    if isinstance(operation, library.MCXGate):
        return controlled_x(qubits)
    if isinstance(operation, library.MCPhaseGate | library.MCU1Gate):
        return controlled_phase(qubits, *_angles(operation))
    return None


def _plain(name: str, qubits: tuple[int, ...], clbits: tuple[int, ...]) -> Operation | None:
    if name == "measure":
        return Measure(qubits[0], clbits[0])
    if name == "reset":
        return Reset(qubits[0])
    return Barrier(qubits) if name in ("barrier", "delay") else None


def _angles(operation: Any) -> tuple[float, ...]:
    for angle in operation.params:
        if unbound := getattr(angle, "parameters", None):
            raise unbound_parameter(min(parameter.name for parameter in unbound))
    return tuple(checked_angle(float(angle), operation.name) for angle in operation.params)


def _clause(operation: IfElseOp, index_of: dict[Any, int]) -> Clause:
    if not isinstance(operation.condition, tuple):
        raise ProgramError("an `if` may only compare one bit or one register with a number.")
    tested, value = operation.condition
    bits = [tested] if isinstance(tested, Clbit) else tested
    return Clause(tuple(index_of[bit] for bit in bits), int(value))


def _branches(
    operation: IfElseOp, clause: Clause, qubits: Sequence[int], clbits: Sequence[int], depth: int
) -> Iterator[Operation]:
    overwritten = False
    for block, equal in zip(operation.blocks, (True, False), strict=False):
        for inner in _flatten(block, qubits, clbits, depth + 1):
            if not isinstance(inner, Gate | Measure | Reset):
                yield inner
                continue
            if overwritten:
                raise ProgramError(
                    "a measurement inside an `if` overwrites a bit that the `if` tests, and more "
                    "operations follow. Make it the last one, or measure into another bit."
                )
            overwritten = isinstance(inner, Measure) and inner.clbit in clause.clbits
            condition: Condition = (clause._replace(equal=equal), *condition_of(inner))
            yield inner._replace(condition=condition)
