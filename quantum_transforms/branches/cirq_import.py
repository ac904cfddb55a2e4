"""A Cirq circuit as a flat one of ours."""

from collections.abc import Iterator
from math import pi
from typing import Any

import cirq

from quantum_transforms.branches.cirq_circuits import FIXED_GATES
from quantum_transforms.circuit.gates import controlled_x
from quantum_transforms.circuit.model import Circuit, Clause, Gate, Measure, Operation, Reset
from quantum_transforms.circuit.synthesis import controlled_matrix
from quantum_transforms.errors import ProgramError

# Each equals its gate of the table up to a phase, with the exponent times pi as the angle.
_ROTATIONS: dict[type, str] = {
    cirq.Rz: "rz",
    cirq.XPowGate: "rx",
    cirq.YPowGate: "ry",
    cirq.ZPowGate: "p",
    cirq.CZPowGate: "cp",
    cirq.CCZPowGate: "mcp",
    cirq.XXPowGate: "rxx",
    cirq.ZZPowGate: "rzz",
}


def gates_from_cirq(operation: cirq.Operation, index_of: dict[cirq.Qid, int]) -> Iterator[Gate]:
    """A unitary operation as gates of the table, up to a phase: one gate where it can be."""
    qubits = tuple(index_of[qubit] for qubit in operation.qubits)
    if cirq.is_parameterized(operation):
        raise ProgramError(f"the gate {operation} has an unbound parameter. Give it a number.")
    if not cirq.has_unitary(operation) or set(cirq.qid_shape(operation)) - {2}:
        raise ProgramError(f"the Cirq operation {operation} is not supported: it is no qubit gate.")
    if not qubits:
        return
    if named := _table_gate(operation.gate, qubits):
        yield named
    elif len(qubits) == 1:
        yield from controlled_matrix(tuple(cirq.unitary(operation).flat), qubits)
    elif (parts := cirq.decompose_once(operation, None)) is not None:
        for part in parts:
            yield from gates_from_cirq(part, index_of)
    else:
        raise ProgramError(f"the Cirq gate {operation} is not supported: it has no decomposition.")


def _table_gate(gate: Any, qubits: tuple[int, ...]) -> Gate | None:
    if not isinstance(gate, cirq.Rx | cirq.Ry | cirq.Rz):
        for name, fixed in FIXED_GATES.items():
            if gate == fixed:
                return Gate(name, qubits)
    for kind, name in _ROTATIONS.items():
        if isinstance(gate, kind):
            return Gate(name, qubits, (float(gate.exponent * pi),))  # type: ignore[attr-defined]
    return controlled_x(qubits) if gate == cirq.X.controlled(len(qubits) - 1) else None


def from_cirq(source: cirq.AbstractCircuit) -> Circuit:
    """Qubits are numbered in Cirq's order, and classical bits as their keys first appear."""
    index_of = {qubit: index for index, qubit in enumerate(sorted(source.all_qubits()))}
    clbits_of: dict[str, range] = {}
    operations: list[Operation] = []
    for given in cirq.unroll_circuit_op(source, deep=True, tags_to_check=None).all_operations():
        condition = tuple(_clause(control, clbits_of) for control in given.classical_controls)
        operation = given.without_classical_controls()
        qubits = [index_of[qubit] for qubit in operation.qubits]
        if isinstance(gate := operation.gate, cirq.MeasurementGate) and not gate.confusion_map:
            first = sum(map(len, clbits_of.values()))
            clbits = clbits_of.setdefault(gate.key, range(first, first + len(qubits)))
            for qubit, clbit, inverted in zip(qubits, clbits, gate.full_invert_mask(), strict=True):
                flip = [Gate("x", (qubit,))] if inverted else []
                operations += [*flip, Measure(qubit, clbit), *flip]
        elif isinstance(gate, cirq.ResetChannel):
            operations.append(Reset(qubits[0], condition))
        else:
            parts = gates_from_cirq(operation, index_of)
            operations += [part._replace(condition=condition) for part in parts]
    return Circuit.build(len(index_of), sum(map(len, clbits_of.values())), operations)


def _clause(control: cirq.Condition, clbits_of: dict[str, range]) -> Clause:
    if not isinstance(control, cirq.KeyCondition) or control.index != -1:
        raise ProgramError(f"the Cirq condition {control} is not supported: test a plain key.")
    if str(control.key) not in clbits_of:
        raise ProgramError(f"the key {control.key} is tested before it is measured.")
    return Clause(tuple(clbits_of[str(control.key)]), 0, equal=False)
