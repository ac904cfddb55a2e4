"""A Fourier transform, an adder and a W state, in Qiskit."""

from math import acos, pi, sqrt

from qiskit import QuantumCircuit


def fourier(size):
    circuit = QuantumCircuit(size)
    for target in reversed(range(size)):
        circuit.h(target)
        for control in range(target):
            circuit.cp(pi / 2 ** (target - control), control, target)
    for low in range(size // 2):
        circuit.swap(low, size - low - 1)
    return circuit


def add_constant(size, constant):
    circuit = fourier(size)
    for qubit in range(size):
        circuit.p(2 * pi * constant * 2**qubit / 2**size, qubit)
    return circuit.compose(fourier(size).inverse())


def full_adder():
    circuit = QuantumCircuit(4)
    circuit.ccx(0, 1, 3)
    circuit.cx(0, 1)
    circuit.ccx(1, 2, 3)
    circuit.cx(1, 2)
    circuit.cx(0, 1)
    return circuit


def w_state(size):
    circuit = QuantumCircuit(size)
    circuit.x(0)
    for qubit in range(size - 1):
        circuit.cry(2 * acos(sqrt(1 / (size - qubit))), qubit, qubit + 1)
        circuit.cx(qubit + 1, qubit)
    return circuit
