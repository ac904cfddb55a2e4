"""A rotation about the identity decomposes without its phase."""

from qiskit import QuantumCircuit
from qiskit.circuit.library import PauliProductRotationGate
from qiskit.quantum_info import Operator, Pauli

circuit = QuantumCircuit(2)
circuit.append(PauliProductRotationGate(Pauli("II"), 1.0), [0, 1])
if Operator(circuit.decompose()) != Operator(circuit):
    raise SystemExit("WRONG RESULT")
