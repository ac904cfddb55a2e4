"""Ordinary tests. Mutation shows what they miss: the balance of GHZ, and every phase."""

import pytest
from circuits import ghz, half_adder
from qiskit_aer import AerSimulator


def test_the_qubits_of_ghz_agree():
    counts = AerSimulator().run(ghz(3), shots=1000, seed_simulator=1).result().get_counts()
    assert set(counts) <= {"000", "111"}


@pytest.mark.parametrize(("a", "b"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_the_half_adder_adds(a, b):
    state = half_adder().final_state_vector(initial_state=4 * a + 2 * b)
    assert abs(state[4 * a + 2 * (a ^ b) + (a & b)]) == pytest.approx(1)
