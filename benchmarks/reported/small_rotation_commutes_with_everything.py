"""The transpiler cancels two gates across a tiny rotation that does not commute with them."""

from qiskit import QuantumCircuit, transpile
from qiskit.quantum_info import Operator

circuit = QuantumCircuit(2)
circuit.cz(0, 1)
circuit.rx(8e-6, 0)
circuit.cz(0, 1)
result = transpile(circuit, optimization_level=2, seed_transpiler=1)
if not Operator(result).equiv(Operator(circuit), rtol=0, atol=1e-6):
    raise SystemExit("WRONG RESULT")
