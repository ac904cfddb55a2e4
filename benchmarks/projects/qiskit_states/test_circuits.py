import numpy as np
import pytest
from circuits import add_constant, fourier, full_adder, w_state
from qiskit.quantum_info import Operator, Statevector


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_the_fourier_transform(size):
    expected = np.fft.ifft(np.eye(2**size), norm="ortho")
    assert np.allclose(Operator(fourier(size)).data, expected)


@pytest.mark.parametrize(("start", "constant"), [(0, 1), (3, 2), (5, 6)])
def test_a_constant_is_added(start, constant):
    state = Statevector.from_int(start, 8).evolve(add_constant(3, constant))
    assert state.probabilities()[(start + constant) % 8] == pytest.approx(1)


@pytest.mark.parametrize("bits", range(8))
def test_the_full_adder(bits):
    state = Statevector.from_int(bits, 16).evolve(full_adder())
    assert state.probabilities([2, 3])[bits.bit_count()] == pytest.approx(1)


@pytest.mark.parametrize("size", [2, 3, 5])
def test_the_w_state(size):
    chances = Statevector(w_state(size)).probabilities()
    assert np.allclose([chances[2**qubit] for qubit in range(size)], 1 / size)
