"""The inverse of a multi-controlled phase gate turns its open controls into closed ones."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator

circuit = QuantumCircuit(4)
circuit.mcp(1.3, [0, 1, 2], 3, ctrl_state=5)
result = circuit.inverse()
if not Operator(result).equiv(Operator(circuit).adjoint()):
    raise SystemExit("WRONG RESULT")
