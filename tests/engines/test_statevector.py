"""The exact simulator and the sweep, against Qiskit's Statevector and DensityMatrix."""

from random import Random

import numpy as np
import pytest

from quantum_transforms.circuit.gates import GATES
from quantum_transforms.circuit.model import Circuit, Gate, Measure
from quantum_transforms.circuit.noise import NOISELESS
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.statevector.exact import exact_distribution
from quantum_transforms.engines.statevector.sweep import Sweep
from quantum_transforms.mutation.gate_operators import GATE_OPERATORS
from quantum_transforms.stats.comparisons import DIFFERS, OTHER_TOP, ComparisonOptions
from tests.support import reference
from tests.support.circuits import (
    CASE_NAMES,
    CLIFFORD_T,
    STRONG_NOISE,
    case,
    gate_mutants,
    in_interferometer,
    random_circuit,
    random_dynamic_circuit,
)

TERMS = ComparisonOptions(shots=256, alpha=0.001, seed=5)


def every_edit(circuit):
    mutants = gate_mutants(circuit, seed=3)
    return mutants.at_sites(GATE_OPERATORS, range(len(mutants.sites.listed)))


def assert_sweep_is_right(circuit, noise=NOISELESS, tolerance=1e-10, most=None):
    sweep, edits = Sweep(circuit, noise), every_edit(circuit)
    control = reference.distribution(noise.apply(circuit))
    assert reference.distance(sweep.control(), control) < 1e-10
    comparisons, found = sweep.distributions(edits, TERMS)
    for index in Random(0).sample(range(len(edits)), min(most or len(edits), len(edits))):
        expected = reference.distribution(noise.apply(edits[index].apply(circuit)))
        distance = reference.distance(expected, control)
        assert reference.distance(found[index], expected) < tolerance, edits[index]
        assert comparisons.distances[index] == pytest.approx(distance, abs=tolerance)
        assert bool(comparisons.flags[index] & DIFFERS) == (distance >= 1e-6)
        assert bool(comparisons.flags[index] & OTHER_TOP) == (not tops(expected) & tops(control))
        seen = sweep.codes(comparisons.commonest[index][comparisons.counts[index] > 0])
        assert all(expected[f"{code:0{circuit.num_clbits}b}"] > 1e-13 for code in seen)


def tops(distribution):
    floor = max(distribution.values()) * (1 - 1e-4)
    return {bits for bits, chance in distribution.items() if chance >= floor}


@pytest.mark.parametrize("name", CASE_NAMES)
def test_known_programs(name):
    circuit, known = case(name)
    assert reference.distance(exact_distribution(circuit), known["distribution"]) < 1e-9
    assert reference.distance(Sweep(circuit).control(), known["distribution"]) < 1e-9


@pytest.mark.parametrize("gate", GATES)
def test_every_gate_in_an_interferometer(gate):
    circuit = in_interferometer(gate, 7)
    assert reference.distance(exact_distribution(circuit), reference.distribution(circuit)) < 1e-12


@pytest.mark.parametrize("seed", range(30))
def test_dynamic_and_noisy_circuits_are_exact(seed):
    circuit = [NOISELESS, *STRONG_NOISE][seed % 6].apply(random_dynamic_circuit(seed, length=20))
    assert reference.distance(exact_distribution(circuit), reference.distribution(circuit)) < 1e-10


@pytest.mark.parametrize("seed", range(14))
def test_every_mutant_of_random_circuits(seed):
    names = tuple(GATES) if seed % 2 else (*CLIFFORD_T, "rz", "cp", "ry")
    assert_sweep_is_right(random_circuit(seed, 1 + seed // 2, 10, names))


@pytest.mark.parametrize(("size", "measured"), [(11, 11), (12, 2), (13, 7), (14, 14)])
def test_wide_circuits_in_single_precision(size, measured):
    circuit = random_circuit(size, size, 45, measured=measured)
    spread = [Gate("ry", (qubit,), (0.3 * qubit,)) for qubit in range(0, size, 2)]
    assert_sweep_is_right(
        circuit.with_operations((*spread, *circuit.operations)), tolerance=2e-6, most=25
    )


@pytest.mark.parametrize("seed", range(6))
def test_single_precision_changes_no_status(seed):
    names = tuple(GATES) if seed % 2 else (*CLIFFORD_T, "ry", "cp")
    circuit = random_circuit(seed, 11 + seed, 150, names, measured=None if seed % 3 else 11 + seed)
    sweep, edits = Sweep(circuit), every_edit(circuit)
    single, double = sweep.run(edits, TERMS), sweep.run(edits, TERMS._replace(exhaustive=True))
    assert np.abs(single.distances - double.distances).max() < 2e-6
    assert np.array_equal(
        single.flags & (DIFFERS | OTHER_TOP), double.flags & (DIFFERS | OTHER_TOP)
    )


@pytest.mark.parametrize(("angle", "differs"), [(1.98e-6, False), (2.02e-6, True)])
def test_a_distance_at_the_threshold_is_settled(angle, differs):
    # On |+> a turn by a small angle moves half of that angle in probability.
    gates = [*(Gate("h", (qubit,)) for qubit in range(14)), Gate("ry", (9,), (angle,))]
    circuit = Circuit.build(14, 0, gates)
    removal = gate_mutants(circuit, 0).at_sites(["gate.remove"], [14])
    assert bool(Sweep(circuit).run(removal, TERMS).flags[0] & DIFFERS) == differs


@pytest.mark.parametrize("seed", range(6))
def test_mutants_of_dynamic_circuits(seed):
    assert_sweep_is_right(random_dynamic_circuit(seed, length=9), tolerance=2e-6, most=80)


@pytest.mark.parametrize("noise", STRONG_NOISE, ids=lambda noise: noise.model)
def test_mutants_under_noise(noise):
    assert_sweep_is_right(random_circuit(4, 3, 6, (*CLIFFORD_T, "swap", "rx")), noise, most=50)
    assert_sweep_is_right(random_dynamic_circuit(3, 2, 5), noise, most=30)


def test_a_mutant_does_not_depend_on_its_slice():
    circuit = random_circuit(2, 13, 60, measured=12)
    edits = every_edit(circuit)
    whole = Sweep(circuit).run(edits, TERMS)
    for part in (slice(700, 900), slice(None, None, 37), slice(None, None, -11)):
        for mine, theirs in zip(Sweep(circuit).run(edits[part], TERMS), whole, strict=True):
            assert np.array_equal(mine, theirs[part], equal_nan=True)


@pytest.mark.parametrize("size", [2, 13])
def test_shots_follow_the_distribution(size):
    circuit = Circuit.build(size, 0, [Gate("ry", (q,), (0.3 + 0.02 * q,)) for q in range(size)])
    sweep, shots = Sweep(circuit), 200_000
    edits = every_edit(circuit)[:19]
    comparisons = sweep.run(edits, TERMS._replace(shots=shots))
    for edit, outcomes, counts in zip(
        edits, comparisons.commonest, comparisons.counts, strict=True
    ):
        expected = reference.distribution(edit.apply(circuit))
        for code, count in zip(sweep.codes(outcomes[counts > 0]), counts, strict=False):
            chance = expected[f"{code:0{size}b}"]
            assert abs(count - shots * chance) < 5 * (shots * chance * (1 - chance)) ** 0.5 + 1


def test_outcomes_may_be_wider_than_a_machine_word():
    circuit = Circuit.build(
        2, 70, [Gate("x", (0,)), Gate("h", (1,)), Measure(0, 0), Measure(1, 69)]
    )
    expected = {f"1{'0' * 68}{bit}": 0.5 for bit in "01"}
    assert reference.distance(exact_distribution(circuit), expected) < 1e-12
    assert_sweep_is_right(circuit)


def test_too_much_noise_is_refused():
    with pytest.raises(CannotSimulateError):
        exact_distribution(
            STRONG_NOISE[0].apply(Circuit.build(12, 0, [Gate("h", (q,)) for q in range(12)]))
        )
