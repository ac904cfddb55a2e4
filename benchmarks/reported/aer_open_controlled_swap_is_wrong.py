"""Aer simulates an untranspiled controlled swap with an open control wrongly."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(3)
circuit.ry(0.8, 2)
circuit.ry(1.9, 0)
circuit.cswap(2, 0, 1, ctrl_state=0)
expected = Statevector(circuit)
circuit.save_statevector()
state = AerSimulator(method="statevector").run(circuit, shots=1).result().get_statevector()
if not Statevector(state).equiv(expected):
    raise SystemExit("WRONG RESULT")
