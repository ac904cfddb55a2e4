"""ElidePermutations loses track of qubits when a PermutationGate follows a swap."""

from qiskit import QuantumCircuit
from qiskit.circuit.library import PermutationGate
from qiskit.quantum_info import Operator
from qiskit.transpiler import PassManager
from qiskit.transpiler.passes import ElidePermutations

circuit = QuantumCircuit(3)
circuit.swap(0, 2)
circuit.append(PermutationGate([1, 2, 0]), [0, 1, 2])
circuit.ry(0.4, 0)
circuit.t(1)
result = PassManager([ElidePermutations()]).run(circuit)
if not Operator.from_circuit(result).equiv(Operator(circuit)):
    raise SystemExit("WRONG RESULT")
