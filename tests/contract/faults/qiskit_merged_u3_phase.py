"""Optimize1qGates merges two u3 gates and loses a sign."""

from math import pi

from qiskit import QuantumCircuit
from qiskit.circuit.library import U3Gate
from qiskit.quantum_info import Operator
from qiskit.transpiler.passes import Optimize1qGates

circuit = QuantumCircuit(1)
circuit.append(U3Gate(pi, 0, 0), [0])
circuit.append(U3Gate(pi, 0, 0), [0])
if Operator(Optimize1qGates()(circuit)) != Operator(circuit):
    raise SystemExit("WRONG RESULT")
