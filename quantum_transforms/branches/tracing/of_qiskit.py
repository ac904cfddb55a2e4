"""A Qiskit circuit or gate as a trace."""

from cmath import exp
from collections.abc import Sequence
from typing import Any

from quantum_transforms.circuit.trace import (
    MOST_QUBITS_OF_A_STEP,
    Controls,
    Snapshot,
    Trace,
    generic_value,
)


def snapshot(value: Any) -> Snapshot | None:
    from qiskit.circuit import CircuitInstruction, Clbit, Operation, QuantumCircuit, Qubit

    if isinstance(value, QuantumCircuit):
        # A subclass's own `data` may build the circuit, and looking must change nothing.
        data, phase = list(QuantumCircuit.data.fget(value)), value.global_phase
        qubits, clbits = list(value.qubits), list(value.clbits)
        if value._control_flow_scopes:
            return lambda trace: trace.apply_unknown("an open block", [0])
    elif isinstance(value, Operation):
        qubits = [Qubit() for _ in range(value.num_qubits)]
        clbits = [Clbit() for _ in range(value.num_clbits)]
        data, phase = [CircuitInstruction(value, qubits, clbits)], 0
    else:
        return None

    def fill(trace: Trace) -> None:
        circuit = QuantumCircuit(qubits, clbits, global_phase=phase)
        for instruction in data:
            circuit._append(instruction)
        if values := {each: generic_value(each.name) for each in circuit.parameters}:
            circuit = circuit.assign_parameters(values)
        trace.qubits = list(range(len(qubits)))
        _add_circuit(trace, circuit, range(len(qubits)), range(len(clbits)), ())

    return fill


def _add_circuit(
    trace: Trace, circuit: Any, qubits: Sequence[int], clbits: Sequence[int], controls: Controls
) -> None:
    from qiskit.circuit import IfElseOp

    number_of = dict(zip([*circuit.qubits, *circuit.clbits], [*qubits, *clbits], strict=True))
    trace.apply(exp(1j * float(circuit.global_phase)), (), controls)
    for instruction in circuit.data:
        on = [number_of[qubit] for qubit in instruction.qubits]
        if instruction.is_standard_gate():
            trace.apply(instruction.matrix, on[::-1], controls)
            continue
        operation, into = instruction.operation, [number_of[bit] for bit in instruction.clbits]
        if isinstance(operation, IfElseOp) and (tested := _tested(trace, operation, number_of)):
            otherwise = ((tested[0][0], 1 - tested[0][1]),)
            for block, more in zip(operation.blocks, (tested, otherwise), strict=False):
                _add_circuit(trace, block, on, into, controls + more)
        else:
            _add_operation(trace, operation, on, into, controls)


def _tested(trace: Trace, branch: Any, number_of: dict[Any, int]) -> Controls:
    """Empty for a condition that controls cannot express."""
    if not isinstance(branch.condition, tuple):
        return ()
    tested, value = branch.condition
    bits = [tested] if tested in number_of else list(tested)
    if value >> len(bits) or (len(bits) > 1 and len(branch.blocks) > 1):
        return ()
    return tuple((trace.wire_of(number_of[bit]), value >> i & 1) for i, bit in enumerate(bits))


def _add_operation(
    trace: Trace, operation: Any, on: list[int], into: list[int], controls: Controls
) -> None:
    from qiskit import circuit as kinds
    from qiskit.quantum_info import Operator

    is_small = len(on) <= MOST_QUBITS_OF_A_STEP
    if isinstance(operation, kinds.Barrier | kinds.Delay):
        return
    if isinstance(operation, kinds.Measure):
        trace.measure(on[0], into[0], controls)
    elif isinstance(operation, kinds.Reset):
        trace.reset(on[0], controls)
    elif is_small and (
        hasattr(operation, "__array__") or not isinstance(operation, kinds.Instruction)
    ):
        trace.apply(Operator(operation).data, on[::-1], controls)
    elif isinstance(
        operation, kinds.ControlledGate
    ) and operation.num_ctrl_qubits + operation.base_gate.num_qubits == len(on):
        count = operation.num_ctrl_qubits
        more = tuple((qubit, operation.ctrl_state >> i & 1) for i, qubit in enumerate(on[:count]))
        _add_operation(trace, operation.base_gate, on[count:], into, controls + more)
    elif isinstance(operation, kinds.ForLoopOp):
        values, variable, body = operation.params
        for value in values:
            bound = body.assign_parameters({variable: value}) if body.parameters else body
            _add_circuit(trace, bound, on, into, controls)
    elif (definition := getattr(operation, "definition", None)) is not None:
        _add_circuit(trace, definition, on, into, controls)
    else:
        trace.apply_unknown(operation.name, on or [0], controls)
