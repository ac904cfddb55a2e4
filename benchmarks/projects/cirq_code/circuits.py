"""The repetition code and Grover's search, in Cirq."""

import cirq


def encode(data):
    for qubit in data[1:]:
        yield cirq.CNOT(data[0], qubit)


def correct(data, checks):
    for index in range(2):
        yield cirq.CNOT(data[index], checks[index])
        yield cirq.CNOT(data[index + 1], checks[index])
    yield cirq.X(data[0]).controlled_by(*checks, control_values=[1, 0])
    yield cirq.X(data[1]).controlled_by(*checks, control_values=[1, 1])
    yield cirq.X(data[2]).controlled_by(*checks, control_values=[0, 1])


def search(qubits, marked):
    circuit = cirq.Circuit(cirq.H.on_each(*qubits))
    zeros = [qubit for qubit, bit in zip(qubits, marked, strict=True) if not bit]
    circuit.append(cirq.X(qubit) for qubit in zeros)
    circuit.append(cirq.CZ(qubits[0], qubits[1]))
    circuit.append(cirq.X(qubit) for qubit in zeros)
    circuit.append(cirq.H.on_each(*qubits))
    circuit.append(cirq.Z.on_each(*qubits))
    circuit.append(cirq.CZ(qubits[0], qubits[1]))
    circuit.append(cirq.H.on_each(*qubits))
    circuit.append(cirq.measure(*qubits, key="found"))
    return circuit
