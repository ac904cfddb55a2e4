"""OptimizeSwapBeforeMeasure reorders two measurements into one bit."""

from qiskit import QuantumCircuit
from qiskit.providers.basic_provider import BasicSimulator
from qiskit.transpiler.passes import OptimizeSwapBeforeMeasure

# The pass goes through a set of nodes, whose order depends on how many gates come before them.
for flips in range(1, 100, 2):
    circuit = QuantumCircuit(2, 1)
    circuit.x([1] * flips)
    circuit.swap(0, 1)
    circuit.measure(0, 0)
    circuit.measure(1, 0)
    result = OptimizeSwapBeforeMeasure()(circuit)
    if BasicSimulator().run(result, shots=1).result().get_counts() != {"0": 1}:
        raise SystemExit("WRONG RESULT")
