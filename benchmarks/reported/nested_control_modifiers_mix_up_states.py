"""OptimizeAnnotated merges nested control modifiers with their control states exchanged."""

from qiskit import QuantumCircuit
from qiskit.circuit import AnnotatedOperation, ControlModifier
from qiskit.circuit.library import RYGate
from qiskit.quantum_info import Operator
from qiskit.transpiler.passes import OptimizeAnnotated

inner = AnnotatedOperation(RYGate(1.1), ControlModifier(2, ctrl_state=1))
circuit = QuantumCircuit(4)
circuit.append(AnnotatedOperation(inner, ControlModifier(1, ctrl_state=0)), range(4))
result = OptimizeAnnotated()(circuit)
if not Operator(result).equiv(Operator(circuit)):
    raise SystemExit("WRONG RESULT")
