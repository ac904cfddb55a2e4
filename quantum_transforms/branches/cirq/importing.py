"""A Cirq circuit as a flat one of ours."""

from collections.abc import Iterator
from math import pi
from typing import Any

import cirq

from quantum_transforms.branches.cirq.circuits import FIXED_GATES
from quantum_transforms.branches.protocol import ImportedCircuit
from quantum_transforms.circuit.gates import controlled_x
from quantum_transforms.circuit.model import Circuit, Clause, Gate, Measure, Operation, Reset
from quantum_transforms.circuit.program import Parameters, check_parameter_names, unbound_parameter
from quantum_transforms.circuit.synthesis import controlled_matrix, euler_gate
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits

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


def _bound_gates(
    operation: cirq.Operation, index_of: dict[cirq.Qid, int], parameters: Parameters
) -> Iterator[Gate]:
    """A gate with a parameter stays a rotation, even at a value that makes it a named gate."""
    qubits = tuple(index_of[qubit] for qubit in operation.qubits)
    if not cirq.is_parameterized(operation):
        yield from gates_from_cirq(operation, index_of)
        return
    bound = cirq.resolve_parameters(operation, dict(parameters))
    if rotation := _rotation(bound.gate, qubits):
        yield rotation
    elif len(qubits) == 1 and cirq.has_unitary(bound):
        yield euler_gate(tuple(cirq.unitary(bound).flat), *qubits)
    elif (parts := cirq.decompose_once(operation, None)) is not None:
        yield from (gate for part in parts for gate in _bound_gates(part, index_of, parameters))
    else:
        yield from gates_from_cirq(bound, index_of)


def _table_gate(gate: Any, qubits: tuple[int, ...]) -> Gate | None:
    if not isinstance(gate, cirq.Rx | cirq.Ry | cirq.Rz):
        for name, fixed in FIXED_GATES.items():
            if gate == fixed:
                return Gate(name, qubits)
    if rotation := _rotation(gate, qubits):
        return rotation
    return controlled_x(qubits) if gate == cirq.X.controlled(len(qubits) - 1) else None


def _rotation(gate: Any, qubits: tuple[int, ...]) -> Gate | None:
    for kind, name in _ROTATIONS.items():
        if isinstance(gate, kind):
            return Gate(name, qubits, (float(gate.exponent * pi),))  # type: ignore[attr-defined]
    return None


def read(source: Any, limits: Limits, parameters: Parameters) -> ImportedCircuit:
    """Qubits are numbered in Cirq's order, and classical bits as their keys first appear."""
    if not isinstance(source, cirq.AbstractCircuit):
        raise ProgramError(f"got a {type(source).__name__}, but expected a Circuit.")
    qubits = sorted(source.all_qubits())
    limits.check_qubits(len(qubits))
    clbits_of: dict[str, range] = {}
    unrolled = cirq.unroll_circuit_op(source, deep=True, tags_to_check=None)
    needed = cirq.parameter_names(unrolled)
    check_parameter_names(parameters, needed)
    if unbound := needed - parameters.keys():
        raise unbound_parameter(min(unbound))
    index_of = {qubit: i for i, qubit in enumerate(qubits)}
    operations = list(_operations(unrolled, index_of, clbits_of, parameters))
    flat = Circuit.build(len(qubits), sum(map(len, clbits_of.values())), operations)
    return ImportedCircuit("cirq", flat, bool(clbits_of))


def _operations(
    source: cirq.AbstractCircuit,
    index_of: dict[cirq.Qid, int],
    clbits_of: dict[str, range],
    parameters: Parameters,
) -> Iterator[Operation]:
    """Fills in the classical bits of each key as it goes."""
    for moment, given in source.findall_operations(lambda _: True):
        condition = tuple(_clause(control, clbits_of) for control in given.classical_controls)
        operation = given.without_classical_controls()
        if isinstance(gate := operation.gate, cirq.MeasurementGate) and not gate.confusion_map:
            if gate.key in clbits_of:
                raise ProgramError(
                    f"the key {gate.key!r} is measured twice. Give each measurement its own."
                )
            first = sum(map(len, clbits_of.values()))
            clbits_of[gate.key] = clbits = range(first, first + len(operation.qubits))
            for qubit, clbit, inverted in zip(
                operation.qubits, clbits, gate.full_invert_mask(), strict=True
            ):
                flip = [Gate("x", (index_of[qubit],))] if inverted else []
                is_last = source.next_moment_operating_on([qubit], moment + 1) is None
                yield from flip
                yield Measure(index_of[qubit], clbit)
                if not is_last:
                    yield from flip
        elif isinstance(gate, cirq.ResetChannel):
            yield Reset(index_of[operation.qubits[0]], condition)
        else:
            parts = _bound_gates(operation, index_of, parameters)
            yield from (part._replace(condition=condition) for part in parts)


def _clause(control: cirq.Condition, clbits_of: dict[str, range]) -> Clause:
    if not isinstance(control, cirq.KeyCondition) or control.index != -1:
        raise ProgramError(f"the Cirq condition {control} is not supported: test a plain key.")
    if str(control.key) not in clbits_of:
        raise ProgramError(f"the key {control.key} is tested before it is measured.")
    return Clause(tuple(clbits_of[str(control.key)]), 0, equal=False)
