"""Two circuits under test. `--mutate` needs their marks, and `--mutate-source` does not."""

import cirq
from qiskit import QuantumCircuit

from quantum_transforms import mutate


@mutate
def ghz(size):
    circuit = QuantumCircuit(size)
    circuit.h(0)
    for qubit in range(1, size):
        circuit.cx(qubit - 1, qubit)
    circuit.measure_all()
    return circuit


@mutate
def half_adder():
    a, b, carry = cirq.LineQubit.range(3)
    return cirq.Circuit(cirq.TOFFOLI(a, b, carry), cirq.CNOT(a, b))
