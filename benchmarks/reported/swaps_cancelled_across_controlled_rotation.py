"""CommutativeInverseCancellation cancels two swaps across a controlled rotation."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator
from qiskit.transpiler.passes import CommutativeInverseCancellation

circuit = QuantumCircuit(3)
circuit.swap(0, 2)
circuit.crz(1.7, 2, 0)
circuit.swap(0, 2)
result = CommutativeInverseCancellation()(circuit)
if not Operator(result).equiv(Operator(circuit)):
    raise SystemExit("WRONG RESULT")
