"""A fixture keeps the circuit. The exact test must still kill the removal of either gate."""

import functools

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector

from quantum_transforms import mutate


@mutate
def bell():
    c = QuantumCircuit(2)
    c.h(0)
    c.cx(0, 1)
    return c


class Algo:
    @functools.cached_property
    def circuit(self):
        return bell()


@pytest.fixture(scope="module")
def algo():
    return Algo()


def test_state(algo):
    assert Statevector(algo.circuit).equiv(np.array([1, 0, 0, 1]) / 2**0.5)
