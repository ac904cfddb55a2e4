"""Two textbook algorithms that end in measurements, in Qiskit."""

from qiskit import QuantumCircuit


def hidden_string(secret):
    size = len(secret)
    circuit = QuantumCircuit(size + 1, size)
    circuit.x(size)
    circuit.h(range(size + 1))
    for qubit, bit in enumerate(reversed(secret)):
        if bit == "1":
            circuit.cx(qubit, size)
    circuit.h(range(size))
    circuit.measure(range(size), range(size))
    return circuit


def superdense(first, second):
    circuit = QuantumCircuit(2)
    circuit.h(0)
    circuit.cx(0, 1)
    if first:
        circuit.x(0)
    if second:
        circuit.z(0)
    circuit.cx(0, 1)
    circuit.h(0)
    circuit.measure_all()
    return circuit
