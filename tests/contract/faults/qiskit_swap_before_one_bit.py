"""OptimizeSwapBeforeMeasure reorders two measurements into one bit."""

from qiskit import QuantumCircuit
from qiskit.providers.basic_provider import BasicSimulator
from qiskit.transpiler.passes import OptimizeSwapBeforeMeasure

circuit = QuantumCircuit(2, 1)
circuit.x(0)
circuit.swap(1, 0)
circuit.measure(1, 0)
circuit.measure(0, 0)
result = OptimizeSwapBeforeMeasure()(circuit)
if BasicSimulator().run(result, shots=8).result().get_counts() != {"0": 8}:
    raise SystemExit("WRONG RESULT")
