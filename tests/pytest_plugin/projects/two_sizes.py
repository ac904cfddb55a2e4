"""The exact test kills the removal of every gate line. The second test must not lower the score."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator

from quantum_transforms import mutate


@mutate
def ghz(n):
    qc = QuantumCircuit(n)
    qc.h(0)
    for i in range(1, n):
        qc.cx(i - 1, i)
    return qc


def test_exact():
    ref = QuantumCircuit(3)
    ref.h(0)
    ref.cx(0, 1)
    ref.cx(1, 2)
    assert Operator(ghz(3)) == Operator(ref)


def test_width():
    assert ghz(6).num_qubits == 6
