"""Qrisp code in its usual style. It must be scored, or be said to have no mutants."""

from qrisp import QuantumFloat

from quantum_transforms import mutate


@mutate
def add(x, y):
    a, b = QuantumFloat(2), QuantumFloat(2)
    a[:] = x
    b[:] = y
    return a + b


def test_add():
    assert add(1, 2).get_measurement() == {3: 1.0}
