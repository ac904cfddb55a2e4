"""This test asserts nothing, on purpose. It must kill nothing."""

from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

from quantum_transforms import mutate


@mutate
def ghz():
    qc = QuantumCircuit(3)
    qc.h(0)
    qc.cx(0, 1)
    qc.cx(1, 2)
    qc.measure_all()
    return qc


def test_runs():
    AerSimulator(method="stabilizer").run(ghz(), shots=10).result().get_counts()
