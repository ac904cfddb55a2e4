"""OptimizeSwapBeforeMeasure reorders two measurements into one bit."""

from qiskit import QuantumCircuit
from qiskit.providers.basic_provider import BasicSimulator
from qiskit.transpiler.passes import OptimizeSwapBeforeMeasure

# The pass goes through a set, whose order varies from one circuit to the next.
for first, second in [(0, 1), (1, 0)] * 20:
    circuit = QuantumCircuit(2, 1)
    circuit.x(second)
    circuit.swap(0, 1)
    circuit.measure(first, 0)
    circuit.measure(second, 0)
    result = OptimizeSwapBeforeMeasure()(circuit)
    if BasicSimulator().run(result, shots=1).result().get_counts() != {"0": 1}:
        raise SystemExit("WRONG RESULT")
