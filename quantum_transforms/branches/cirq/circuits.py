"""Our operations as Cirq's."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, pi
from typing import Any

import cirq
import numpy as np
import sympy

from quantum_transforms.circuit.gates import (
    GATES,
    Composite,
    base_name,
    primitives,
    target_matrix,
)
from quantum_transforms.circuit.model import (
    Barrier,
    Channel,
    Circuit,
    Clause,
    Gate,
    Reset,
)
from quantum_transforms.circuit.noise import with_explicit_readout

FIXED_GATES: dict[str, cirq.Gate] = {
    "id": cirq.I,
    "x": cirq.X,
    "y": cirq.Y,
    "z": cirq.Z,
    "h": cirq.H,
    "s": cirq.S,
    "sdg": cirq.S**-1,
    "t": cirq.T,
    "tdg": cirq.T**-1,
    "sx": cirq.X**0.5,
    "sxdg": cirq.X**-0.5,
    "cx": cirq.CNOT,
    "cz": cirq.CZ,
    "swap": cirq.SWAP,
    "ccx": cirq.TOFFOLI,
    "cswap": cirq.FREDKIN,
}
_WITH_ANGLE: dict[str, Any] = {
    "rx": cirq.rx,
    "ry": cirq.ry,
    "rz": cirq.rz,
    "p": lambda angle: cirq.Z ** (angle / pi),
    "u1": lambda angle: cirq.Z ** (angle / pi),
    "rxx": lambda angle: cirq.ms(angle / 2),
    "rzz": lambda angle: cirq.ZZPowGate(exponent=angle / pi, global_shift=-0.5),
}


@lru_cache(maxsize=2**14)
def cirq_operations(operation: Gate | Channel | Barrier) -> list[Any]:
    """Without any condition. Cirq has no barrier; operations keep their order anyway."""
    if isinstance(operation, Barrier):
        return []
    if isinstance(operation, Channel):
        return [channel.on(cirq.LineQubit(operation.qubit)) for channel in _channels(operation)]
    qubits = [cirq.LineQubit(qubit) for qubit in operation.qubits]
    if own := _own_gate(operation.name, operation.params):
        return [own.on(*qubits)]
    if isinstance(GATES[operation.name], Composite):
        return [each for part in primitives(operation) for each in cirq_operations(part)]
    base = _own_gate(base_name(operation), operation.params)
    base = base or cirq.MatrixGate(np.reshape(target_matrix(operation), (2, 2)))
    return [base.on(qubits[-1]).controlled_by(*qubits[:-1])]


def _own_gate(name: str, params: tuple[float, ...]) -> cirq.Gate | None:
    return _WITH_ANGLE[name](*params) if name in _WITH_ANGLE else FIXED_GATES.get(name)


def _channels(channel: Channel) -> list[cirq.Gate]:
    p = channel.params[0]
    match channel.kind:
        case "depolarizing":
            # Cirq's parameter is the chance of a Pauli error; ours is that of a mixed state.
            return [cirq.depolarize(0.75 * p)]
        case "bit_flip":
            return [cirq.BitFlipChannel(p)]
        case "amplitude_damping":
            return [cirq.amplitude_damp(p)]
        case "thermal_relaxation":
            t1, t2, time = channel.params
            dephasing = max(0.0, 1 - exp(time / t1 - 2 * time / t2))
            return [cirq.amplitude_damp(1 - exp(-time / t1)), cirq.phase_damp(dephasing)]
    raise ValueError(f"unknown noise channel {channel.kind!r}")


def native_circuit(circuit: Circuit) -> tuple[cirq.Circuit, list[str | None]]:
    """With Cirq's own measurement, reset and conditions; and the last key of each classical bit.

    Cirq has no bit that is 0 until written, and no measurement under a condition. So each
    measurement gets a key of its own, and a conditional one goes through a spare qubit.
    """
    circuit = with_explicit_readout(circuit)
    keys: list[str | None] = [None] * circuit.num_clbits
    spare = cirq.LineQubit(circuit.num_qubits)
    operations: list[cirq.Operation] = []
    for index, operation in enumerate(circuit.operations):
        if isinstance(operation, Barrier):
            continue
        holds = sympy.And(*(_test(clause, keys) for clause in operation.condition))
        if isinstance(operation, Gate | Channel):
            operations += _where(holds, cirq_operations(operation._replace(condition=())))
            continue
        qubit = cirq.LineQubit(operation.qubit)
        if isinstance(operation, Reset):
            operations += _where(holds, [cirq.reset(qubit)])
            continue
        if operation.condition:
            was_set = ~holds & _test(Clause((operation.clbit,), 1), keys)
            operations += _where(holds, [cirq.CNOT(qubit, spare)])
            operations += _where(was_set, [cirq.X(spare)])
            operations += [cirq.measure(spare, key=f"m{index}"), cirq.reset(spare)]
        else:
            operations.append(cirq.measure(qubit, key=f"m{index}"))
        keys[operation.clbit] = f"m{index}"
    return cirq.Circuit(operations), keys


def _test(clause: Clause, keys: Sequence[str | None]) -> Any:
    matches = sympy.false if clause.value >> len(clause.clbits) else sympy.true
    for place, clbit in enumerate(clause.clbits):
        key = keys[clbit]
        matches &= sympy.Eq(sympy.Symbol(key) if key else 0, clause.value >> place & 1)
    return matches if clause.equal else ~matches


def _where(test: Any, operations: list[cirq.Operation]) -> list[cirq.Operation]:
    if test in (sympy.true, sympy.false):
        return operations if test else []
    return [operation.with_classical_controls(test) for operation in operations]
