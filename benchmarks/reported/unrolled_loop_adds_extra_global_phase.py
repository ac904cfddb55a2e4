"""UnrollForLoops counts the global phase of the loop body once too often."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator
from qiskit.transpiler.passes import UnrollForLoops

body = QuantumCircuit(1, global_phase=0.35)
body.ry(0.6, 0)
circuit = QuantumCircuit(1)
circuit.for_loop(range(4), None, body, [0], [])
result = UnrollForLoops()(circuit)
if Operator(result) != Operator(body).power(4):
    raise SystemExit("WRONG RESULT")
