"""OptimizeSwapBeforeMeasure drops a swap that ends a block, though a measurement follows."""

from qiskit import QuantumCircuit
from qiskit.transpiler.passes import OptimizeSwapBeforeMeasure
from qiskit_aer import AerSimulator

circuit = QuantumCircuit(2, 2)
circuit.x(0)
circuit.measure(0, 0)
with circuit.if_test((0, 1)):
    circuit.swap(0, 1)
circuit.measure(1, 1)
result = OptimizeSwapBeforeMeasure()(circuit)
if AerSimulator().run(result, shots=8).result().get_counts() != {"11": 8}:
    raise SystemExit("WRONG RESULT")
