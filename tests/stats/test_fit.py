"""The statistical tests keep their level, have power, and raise no false alarm."""

import numpy as np
import pytest

from quantum_transforms import Histogram
from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.engines.statevector.sweep import Sweep
from quantum_transforms.stats.comparisons import MISFITS, ComparisonOptions
from quantum_transforms.stats.reference import counts_fit
from quantum_transforms.stats.two_sample import samples_differ
from tests.support.circuits import random_circuit


def kill_rate(circuit, gate, shots=1024, alpha=0.01, tries=4000):
    edits = [Edit(key, circuit.body_length, False, gate) for key in range(tries)]
    comparisons = Sweep(circuit).run(edits, ComparisonOptions(shots, alpha, seed=1))
    assert comparisons.distances.min() > 1e-6
    return np.mean(comparisons.flags & MISFITS > 0)


def turned(angles):
    return Circuit.build(len(angles), 0, [Gate("ry", (q,), (a,)) for q, a in enumerate(angles)])


SHAPES = {
    "coin": turned([1.0]),
    "rare outcome": turned([0.06]),
    "uniform over 64": turned([np.pi / 2] * 6),
    "uniform over 16384": turned([np.pi / 2] * 14),
    "skewed": turned([0.2 + 0.1 * q for q in range(10)]),
    "chaotic": random_circuit(1, 9, 150, measured=9),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("shots", [8, 100, 1024])
def test_a_mutant_that_barely_differs_is_killed_at_most_at_alpha(shape, shots):
    assert (
        kill_rate(SHAPES[shape], Gate("ry", (0,), (2e-4,)), shots)
        <= 0.01 + 3 * (0.01 / 4000) ** 0.5
    )


@pytest.mark.parametrize("qubit", [0, 7, 13])
def test_one_biased_bit_shows_though_outcomes_outnumber_shots(qubit):
    assert kill_rate(SHAPES["uniform over 16384"], Gate("ry", (qubit,), (0.3,)), tries=200) > 0.99


def test_a_constraint_on_many_bits_shows_in_repeats():
    everything = np.arange(2**12)
    uniform = Histogram(12, everything, np.full(2**12, 2.0**-12))
    even = everything[np.bitwise_count(everything) % 2 == 0]
    constrained = Histogram(12, even, np.ones(len(even)))
    assert not any(counts_fit(uniform, constrained.sample(1024, seed), 0.001) for seed in range(20))


def test_the_two_sample_test_keeps_its_level_and_has_power():
    base, other = (Sweep(turned([angle, *[1.2] * 9])).control() for angle in (1.2, 1.7))
    alarms = sum(
        samples_differ(base.sample(500, s), base.sample(500, s + 1000), 0.05) for s in range(200)
    )
    assert alarms <= 15
    assert all(
        samples_differ(base.sample(1024, s), other.sample(1024, s + 50), 0.001) for s in range(10)
    )
