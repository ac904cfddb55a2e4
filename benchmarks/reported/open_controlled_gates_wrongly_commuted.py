"""CommutativeInverseCancellation commutes open-controlled gates that do not commute."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator
from qiskit.transpiler.passes import CommutativeInverseCancellation

circuit = QuantumCircuit(2)
circuit.cs(1, 0, ctrl_state=0)
circuit.crx(0.9, 1, 0, ctrl_state=0)
circuit.csdg(1, 0, ctrl_state=0)
result = CommutativeInverseCancellation()(circuit)
if not Operator(result).equiv(Operator(circuit)):
    raise SystemExit("WRONG RESULT")
