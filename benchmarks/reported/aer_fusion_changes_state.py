"""Aer's gate fusion changes the state when a diagonal gate sits between two bit flips."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(15)
circuit.ry(1.2, 3)
circuit.cx(7, 3)
circuit.x(3)
circuit.s(3)
circuit.x(3)
expected = Statevector(circuit)
circuit.save_statevector()
state = AerSimulator(method="statevector").run(circuit, shots=1).result().get_statevector()
if not Statevector(state).equiv(expected):
    raise SystemExit("WRONG RESULT")
