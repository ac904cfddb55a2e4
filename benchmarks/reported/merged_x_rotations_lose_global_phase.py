"""CommutativeCancellation merges x with rx and loses the global phase."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator
from qiskit.transpiler.passes import CommutativeCancellation

circuit = QuantumCircuit(1)
circuit.x(0)
circuit.rx(0.7, 0)
result = CommutativeCancellation()(circuit)
if Operator(result) != Operator(circuit):
    raise SystemExit("WRONG RESULT")
