"""A deterministic circuit that holds a library gate. It must be scored."""

from qiskit import QuantumCircuit
from qiskit.circuit.library import GroverOperator
from qiskit.quantum_info import Statevector

from quantum_transforms import mutate


@mutate
def search():
    qc = QuantumCircuit(2)
    qc.h([0, 1])
    return qc.compose(GroverOperator(Statevector.from_label("11")).power(1))


def test_search():
    assert Statevector(search()).probabilities()[3] > 0.99
