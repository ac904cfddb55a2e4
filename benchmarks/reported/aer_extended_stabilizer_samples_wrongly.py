"""Aer's extended stabilizer method samples an entangled state with wrong probabilities."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(2)
circuit.sx(1)
circuit.tdg(1)
circuit.sx(1)
circuit.cx(1, 0)
expected = Statevector(circuit).probabilities()[3]
circuit.measure_all()
simulator = AerSimulator(method="extended_stabilizer", seed_simulator=3)
counts = simulator.run(circuit, shots=150).result().get_counts()
if abs(counts.get("11", 0) / 150 - expected) > 0.2:
    raise SystemExit("WRONG RESULT")
