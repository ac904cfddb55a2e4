"""Our operations as Qiskit's, and the round trip through Qiskit's file formats."""

import io
from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache, reduce
from typing import Any

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3, qpy
from qiskit.circuit import CircuitInstruction, library
from qiskit.circuit.classical import expr

from quantum_transforms.branches.protocol import UnsupportedError
from quantum_transforms.branches.qiskit.flattening import QISKIT_GATES, from_qiskit
from quantum_transforms.circuit.model import (
    Barrier,
    Channel,
    Circuit,
    Clause,
    Gate,
    Measure,
    Operation,
    Reset,
    condition_of,
    qubits_of,
)
from quantum_transforms.circuit.qasm.reader import read_program
from quantum_transforms.circuit.qasm.writer import condition_registers
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits

NO_LIMITS = Limits(10**9, 10**9)


@lru_cache(maxsize=2**14)
def qiskit_gate(name: str, width: int, params: tuple[float, ...]) -> Any:
    if name == "mcx":
        return library.MCXGate(width - 1)
    if name == "mcp":
        return library.MCPhaseGate(params[0], width - 1)
    return QISKIT_GATES[name](*params)


def append_plain(target: QuantumCircuit, operation: Gate | Measure | Reset | Barrier) -> None:
    """Appends an operation without its condition and without noise."""
    if isinstance(operation, Gate):
        gate = qiskit_gate(operation.name, len(operation.qubits), operation.params)
        target.append(gate, operation.qubits, copy=False)
    elif isinstance(operation, Measure):
        target.measure(operation.qubit, operation.clbit)
    elif isinstance(operation, Reset):
        target.reset(operation.qubit)
    else:
        target.barrier(operation.qubits)


def append_unchecked(target: QuantumCircuit, operation: Any, qubits: Iterable[int]) -> None:
    """Outside any `if`. The checks of the public `append` take longer than a small simulation.

    This is the one use of a private API of Qiskit's, and a contract test holds it.
    """
    target._append(CircuitInstruction(operation, [target.qubits[qubit] for qubit in qubits]))


def live_clauses(operation: Operation) -> list[Clause] | None:
    """The clauses that are left to test, or None if one can never hold.

    Aer cuts a value that is too large down to the register, and then fires.
    """
    clauses = condition_of(operation)
    possible = [clause for clause in clauses if not clause.value >> len(clause.clbits)]
    return None if any(clause.equal for clause in clauses if clause not in possible) else possible


def enter_condition(scopes: ExitStack, target: QuantumCircuit, operation: Operation) -> bool:
    """Opens an `if` for each clause. Returns False, with none opened, if one can never hold."""
    clauses = live_clauses(operation)
    for clause in clauses or ():
        scopes.enter_context(target.if_test(_test(clause, target)))
    return clauses is not None


def _test(clause: Clause, target: QuantumCircuit) -> Any:
    bits = [target.clbits[clbit] for clbit in clause.clbits]
    if len(bits) == 1 and not clause.equal:
        return bits[0], 1 - clause.value
    if clause.equal and (whole := next((r for r in target.cregs if list(r) == bits), None)):
        return whole, clause.value
    if len(bits) == 1:
        return bits[0], clause.value
    terms = (
        expr.lift(bit) if clause.value >> place & 1 else expr.logic_not(bit)
        for place, bit in enumerate(bits)
    )
    matches = reduce(expr.logic_and, terms)
    return matches if clause.equal else expr.logic_not(matches)


def to_qiskit(circuit: Circuit) -> QuantumCircuit:
    """Gate for gate. Each noise channel is left as a barrier, and readout errors are left out."""
    registers = [
        ClassicalRegister(len(bits), name) for name, bits in condition_registers(circuit).items()
    ]
    target = QuantumCircuit(QuantumRegister(circuit.num_qubits, "q"), *registers)
    for operation in circuit.operations:
        with ExitStack() as scopes:
            if isinstance(operation, Channel):
                target.barrier(qubits_of(operation))
            elif enter_condition(scopes, target, operation):
                append_plain(target, operation)
    return target


def round_trip(circuit: Circuit, output_format: str) -> Circuit:
    """What Qiskit reads back, after it has written the circuit in a format."""
    try:
        read_back = _read_back(to_qiskit(circuit), output_format)
    except (qasm2.QASM2ExportError, ProgramError) as error:
        raise UnsupportedError(
            f"Qiskit cannot write this circuit as {output_format} and read it back: {error}"
        ) from None
    # No format holds noise, so it goes back where its placeholders are.
    markers = (each for each in circuit.operations if isinstance(each, Barrier | Channel))
    flip = max(each.flip for each in circuit.operations if isinstance(each, Measure))

    def restored(operation: Operation) -> Operation:
        if isinstance(operation, Measure):
            return operation._replace(flip=flip)
        return next(markers) if isinstance(operation, Barrier) else operation

    return read_back.with_operations(map(restored, read_back.operations))


def _read_back(written: QuantumCircuit, output_format: str) -> Circuit:
    if output_format == "qpy":
        file = io.BytesIO()
        qpy.dump(written, file)
        return from_qiskit(qpy.load(io.BytesIO(file.getvalue()))[0], NO_LIMITS)
    text = (qasm2 if output_format == "qasm2" else qasm3).dumps(written)
    return read_program(Source("its output", text), NO_LIMITS).circuit
