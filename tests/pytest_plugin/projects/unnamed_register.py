"""A register without a name changes nothing: this must be scored."""

from qiskit import QuantumCircuit, QuantumRegister
from qiskit.quantum_info import Statevector

from quantum_transforms import mutate


@mutate
def bell():
    qc = QuantumCircuit(QuantumRegister(2))
    qc.h(0)
    qc.cx(0, 1)
    return qc


def test_bell():
    assert Statevector(bell()).equiv(Statevector([2**-0.5, 0, 0, 2**-0.5]))
