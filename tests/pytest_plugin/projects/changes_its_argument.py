"""The builder changes its argument. The exact test must kill the removal of either gate."""

from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator

from quantum_transforms import mutate


@mutate
def entangle(qc):
    qc.h(0)
    qc.cx(0, 1)
    return qc


def test_exact_unitary():
    qc = QuantumCircuit(2)
    entangle(qc)
    ref = QuantumCircuit(2)
    ref.h(0)
    ref.cx(0, 1)
    assert Operator(qc) == Operator(ref)
