"""The mark must leave a class as it is, with and without --mutate."""

from qiskit import QuantumCircuit

from quantum_transforms import mutate


@mutate
class Bell(QuantumCircuit):
    def __init__(self):
        super().__init__(2)
        self.h(0)
        self.cx(0, 1)


def test_type():
    assert isinstance(Bell(), Bell)
