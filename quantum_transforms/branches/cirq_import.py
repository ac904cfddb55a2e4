"""A Cirq circuit as a flat one of ours, and back."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import pi
from typing import Any

import cirq
import numpy as np

from quantum_transforms.branches.cirq_circuits import FIXED_GATES, cirq_operations
from quantum_transforms.branches.native import Native
from quantum_transforms.circuit.gates import controlled_x
from quantum_transforms.circuit.model import Circuit, Clause, Gate, Measure, Operation, Reset
from quantum_transforms.circuit.synthesis import controlled_matrix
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


def read(source: Any, limits: Limits) -> Native:
    """Qubits are numbered in Cirq's order, and classical bits as their keys first appear."""
    if not isinstance(source, cirq.AbstractCircuit):
        raise ProgramError(f"got a {type(source).__name__}, but expected a Circuit.")
    qubits = sorted(source.all_qubits())
    limits.check_qubits(len(qubits))
    clbits_of: dict[str, range] = {}
    unrolled = cirq.unroll_circuit_op(source, deep=True, tags_to_check=None)
    operations = list(
        _operations(unrolled, {qubit: i for i, qubit in enumerate(qubits)}, clbits_of)
    )
    flat = Circuit.build(len(qubits), sum(map(len, clbits_of.values())), operations)

    @cache
    def lost_phase() -> list[cirq.Operation]:
        """Our gates equal Cirq's up to a phase, which a test that compares states would notice."""
        if flat.is_dynamic:
            return []
        ours, theirs = (
            each.final_state_vector(
                qubit_order=qubits, ignore_terminal_measurements=True, dtype=np.complex128
            )
            for each in (_rebuilt(flat, qubits, clbits_of), source)
        )
        overlap = np.vdot(ours, theirs)
        return (
            []
            if abs(overlap - 1) < 1e-12
            else [cirq.global_phase_operation(overlap / abs(overlap))]
        )

    def rebuild(circuit: Circuit) -> cirq.AbstractCircuit:
        target = _rebuilt(circuit, qubits, clbits_of, lost_phase())
        return target.freeze() if isinstance(source, cirq.FrozenCircuit) else target

    return Native("cirq", flat, bool(clbits_of), rebuild)


def _operations(
    source: cirq.AbstractCircuit, index_of: dict[cirq.Qid, int], clbits_of: dict[str, range]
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
                flip = [Gate("x", (index_of[qubit],))] * bool(inverted)
                is_last = source.next_moment_operating_on([qubit], moment + 1) is None
                yield from flip
                yield Measure(index_of[qubit], clbit)
                yield from () if is_last else flip
        elif isinstance(gate, cirq.ResetChannel):
            yield Reset(index_of[operation.qubits[0]], condition)
        else:
            yield from (
                part._replace(condition=condition) for part in gates_from_cirq(operation, index_of)
            )


def _rebuilt(
    circuit: Circuit,
    qubits: list[cirq.Qid],
    clbits_of: dict[str, range],
    more: Sequence[cirq.Operation] = (),
) -> cirq.Circuit:
    key_of = {clbit: key for key, clbits in clbits_of.items() for clbit in clbits}
    measured: dict[int, cirq.Qid] = {}
    built = list(more)
    for index, each in enumerate(circuit.operations):
        if isinstance(each, Gate | Reset):
            keys = [key_of[clause.clbits[0]] for clause in each.condition]
            plain = (
                cirq_operations(each._replace(condition=()))
                if isinstance(each, Gate)
                else [cirq.reset(cirq.LineQubit(each.qubit))]
            )
            built += [
                op.with_qubits(*(qubits[q.x] for q in op.qubits)).with_classical_controls(*keys)
                for op in plain
            ]
        elif isinstance(each, Measure) and clbits_of:
            clbits, measured[each.clbit] = clbits_of[key_of[each.clbit]], qubits[each.qubit]
            if len(clbits) > 1 and index < circuit.body_length:
                raise ProgramError(
                    "a mid-circuit measurement has several qubits under one key. Give each its own."
                )
            if all(clbit in measured for clbit in clbits):
                built.append(
                    cirq.measure(*(measured[clbit] for clbit in clbits), key=key_of[each.clbit])
                )
    # A Cirq circuit has only the qubits that it touches.
    idle = set(qubits) - {qubit for operation in built for qubit in operation.qubits}
    return cirq.Circuit(cirq.I.on_each(sorted(idle)), built)


def _clause(control: cirq.Condition, clbits_of: dict[str, range]) -> Clause:
    if not isinstance(control, cirq.KeyCondition) or control.index != -1:
        raise ProgramError(f"the Cirq condition {control} is not supported: test a plain key.")
    if str(control.key) not in clbits_of:
        raise ProgramError(f"the key {control.key} is tested before it is measured.")
    return Clause(tuple(clbits_of[str(control.key)]), 0, equal=False)
