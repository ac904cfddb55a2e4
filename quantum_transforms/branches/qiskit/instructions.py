"""Our operations as Aer takes them, for each of its methods."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache, lru_cache
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.quantum_info import Operator
from qiskit_aer import AerSimulator

from quantum_transforms.branches.qiskit.circuits import (
    append_plain,
    enter_condition,
    qiskit_gate,
)
from quantum_transforms.branches.qiskit.steps import channel
from quantum_transforms.circuit.model import Barrier, Channel, Circuit, Gate
from quantum_transforms.circuit.noise import with_explicit_readout

# With truncation Aer fails on an `if` that acts on an otherwise idle qubit. It also rounds saved
# values to zero by default.
OPTIONS: dict[str, Any] = {"enable_truncation": False, "zero_threshold": 0.0}


@cache
def simulator(method: str) -> AerSimulator:
    return AerSimulator(method=method, **OPTIONS)


@lru_cache(maxsize=2**14)
def instructions(
    operation: Gate | Channel | Barrier, method: str
) -> list[tuple[Any, Sequence[int]]]:
    """An operation as Aer takes it, which spares a slow call of the transpiler."""
    if isinstance(operation, Channel):
        return [(channel(operation.kind, *operation.params), [operation.qubit])]
    wires = operation.qubits
    if isinstance(operation, Barrier):
        return [(library.Barrier(len(wires)), wires)]
    gate = qiskit_gate(operation.name, len(wires), operation.params)
    if gate.name in _native_gates(method):
        return [(gate, wires)]
    if operation.name not in ("mcx", "mcp"):
        return [(library.UnitaryGate(Operator(gate)), wires)]
    phases = np.ones(2 ** len(wires), complex)
    phases[-1] = np.exp(1j * operation.params[0]) if operation.params else -1
    basis = [(library.HGate(), wires[-1:])] if operation.name == "mcx" else []
    return [*basis, (library.DiagonalGate(phases.tolist()), wires), *basis]


@cache
def _native_gates(method: str) -> frozenset[str]:
    return frozenset(simulator(method).configuration().basis_gates)


def native_circuit(circuit: Circuit) -> QuantumCircuit:
    """With Aer's own mid-circuit measurement, reset, `if` and noise."""
    # Aer's own readout error fails in a circuit that has an `if`.
    circuit = with_explicit_readout(circuit)
    target = QuantumCircuit(circuit.num_qubits, circuit.num_clbits)
    for operation in circuit.operations:
        with ExitStack() as scopes:
            if not enter_condition(scopes, target, operation):
                continue
            if isinstance(operation, Gate | Channel):
                bare = operation._replace(condition=())
                for instruction, wires in instructions(bare, "statevector"):
                    target.append(instruction, wires, copy=False)
            else:
                append_plain(target, operation)
    return target
