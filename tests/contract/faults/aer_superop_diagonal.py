"""Aer's method superop applies a diagonal gate wrongly."""

from qiskit import QuantumCircuit
from qiskit.circuit.library import DiagonalGate
from qiskit.quantum_info import SuperOp
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(2)
circuit.append(DiagonalGate([-1, 1, 1, 1]), [1, 0])
expected = SuperOp(circuit)
circuit.save_superop()
if SuperOp(AerSimulator(method="superop").run(circuit).result().data()["superop"]) != expected:
    raise SystemExit("WRONG RESULT")
