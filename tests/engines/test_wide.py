"""The engines for wide circuits, against Qiskit's Statevector and arithmetic."""

from math import comb, cos, pi, sin
from random import Random

import numpy as np
import pytest

from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.gates import GATES
from quantum_transforms.circuit.model import Circuit, Clause, Gate, Measure, Reset
from quantum_transforms.engines.mps.engine import MpsEngine
from quantum_transforms.engines.protocol import CannotSimulateError, RowCircuit
from quantum_transforms.engines.selection import ChosenEngine
from quantum_transforms.engines.sparse.engine import SparseEngine
from quantum_transforms.engines.stabilizer.engine import StabilizerEngine
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    FAILS_ASSERTION,
    FAILS_ON_SHOTS,
    ONLY_BOUNDED,
    OTHER_TOP,
    SHOWS_RULED_OUT,
    UNDECIDED,
    ComparisonOptions,
    shots_for,
)
from tests.engines.test_statevector import every_edit, tops
from tests.support import reference
from tests.support.circuits import ghz, parse, random_circuit, random_dynamic_circuit, random_gate
from tests.support.wide import adder, layers

TERMS = ComparisonOptions(shots=256, alpha=0.001, seed=5, deciding_checks=OTHER_TOP)
CLIFFORD = "h h s sdg sx x y z cx cx cy cz swap".split()


def dynamic_clifford(seed):
    random, operations = Random(seed), [Gate("h", (0,)), Gate("h", (2,))]
    for _ in range(9):
        qubit, bit = random.randrange(3), random.randrange(3)
        feedback = Gate(random.choice("xyz"), (qubit,), (), (Clause((bit,), random.randrange(2)),))
        gates = [random_gate(random, 3, CLIFFORD)] * 4
        operations.append(random.choice([*gates, Measure(qubit, bit), Reset(qubit), feedback]))
    return Circuit.build(3, 3, [*operations, Measure(0, 0), Measure(2, 2)])


def small_circuit(engine, seed):
    """Every other one measures in mid-circuit. All leave some qubits or bits out."""
    if engine is StabilizerEngine:
        return dynamic_clifford(seed) if seed % 2 else random_circuit(seed, 4, 12, CLIFFORD)
    return random_dynamic_circuit(seed, length=6) if seed % 2 else random_circuit(seed, 4, 8, GATES)


def beside(circuit, name, count):
    """With more qubits that get one gate each, which changes no mutant's distance."""
    qubits, body = range(circuit.num_qubits, circuit.num_qubits + count), circuit.body_length
    operations = (
        *circuit.operations[:body],
        *(Gate(name, (qubit,)) for qubit in qubits),
        *circuit.operations[body:],
        *(Measure(qubit, circuit.num_clbits + n) for n, qubit in enumerate(qubits)),
    )
    return Circuit(qubits.stop, circuit.num_clbits + count, operations)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("engine", [SparseEngine, StabilizerEngine, MpsEngine])
def test_every_mutant_alone_and_in_a_wide_circuit(engine, seed):
    small = small_circuit(engine, seed)
    edits, control = every_edit(small), reference.distribution(small)
    mutants = [reference.distribution(edit.apply(small)) for edit in edits]
    distances = np.array([reference.distance(each, control) for each in mutants])
    has_other_top = [not tops(each) & tops(control) for each in mutants]
    # Beside 70 flips the outcomes are wide, and beside 70 coins they cannot be listed.
    wide = [beside(small, name, 70) for name in "xh"[: 1 if engine is SparseEngine else 2]]
    for circuit in (small, *wide):
        made = engine(RowCircuit(circuit, TERMS))
        seen = made.compare(edits)
        found = seen.comparisons
        assert set(seen.engines.tolist()) == {engine.name.encode()}
        assert found.distances == pytest.approx(distances, abs=1e-9)
        assert np.array_equal(found.flags & DIFFERS > 0, distances >= 1e-6)
        assert (found.flags & OTHER_TOP > 0).tolist() == has_other_top
        for mutant, shots, witness in zip(mutants, found.commonest, found.witnesses, strict=True):
            for outcome in filter(None, shots.astype(str)):
                assert mutant[outcome[: small.width]] > 1e-13
            assert not witness or control.get(witness.decode()[: small.width], 0) < 1e-12
        extra, share = "1" * (circuit.width - small.width), 2.0**-70 if circuit in wide[1:] else 1
        for mutant, (own, _) in zip(mutants[::7], made.distributions(edits[::7]), strict=True):
            chances = {bits: own.probability(bits + extra) / share for bits in mutant}
            assert reference.distance(chances, mutant) < 1e-9


@pytest.mark.parametrize("coins", [0, 20])
def test_the_outcomes_that_differ_most_are_named_whether_or_not_all_can_be_listed(coins):
    small = random_circuit(2, 4, 12, CLIFFORD, measured=4)
    edits, control = every_edit(small), reference.distribution(small)
    found = (
        StabilizerEngine(RowCircuit(beside(small, "h", coins), TERMS)).compare(edits).comparisons
    )
    for index in np.flatnonzero(found.flags & DIFFERS):
        mutant = reference.distribution(edits[index].apply(small))
        widest = max(abs(control.get(bits, 0) - mutant.get(bits, 0)) for bits in control | mutant)
        bits = found.differing[index, 0].decode()[: small.width]
        said = found.in_control[index, 0] * 2**coins, found.in_mutant[index, 0] * 2**coins
        assert said == pytest.approx((control.get(bits, 0), mutant.get(bits, 0)), abs=1e-9)
        assert abs(said[0] - said[1]) == pytest.approx(widest)
    assert (found.flags & DIFFERS).sum() > 50


def rich_circuit(seed):
    """Its states are too rich for an exact distance, unless all 2**12 outcomes are listed."""
    circuit = parse(layers(12, 3))
    turns = [Gate("rx", (qubit,), (0.4 + qubit,)) for qubit in range(12)]
    read = Random(seed).sample(range(12), 12 - 2 * seed)
    return Circuit.build(12, 12, [*circuit.gates, *turns, *map(Measure, read, read)])


@pytest.mark.parametrize("seed", range(2))
def test_a_verdict_without_a_distance_is_still_right(seed):
    small = rich_circuit(seed)
    edits = Random(seed).sample(every_edit(small), 25)
    for key, angle in enumerate((1e-10, 1e-7, 1e-4)):
        edits.append(Edit(key, 20, False, Gate("ry", (5,), (angle,))))
    control = reference.distribution(small)
    distances = np.array(
        [reference.distance(reference.distribution(edit.apply(small)), control) for edit in edits]
    )
    found = MpsEngine(RowCircuit(beside(small, "h", 30), TERMS)).compare(edits).comparisons
    is_bound = found.flags & ONLY_BOUNDED > 0
    is_exact = ~np.isnan(found.distances) & ~is_bound
    assert np.isnan(found.distances).sum() > 10
    assert is_bound.any()
    assert found.distances[is_exact] == pytest.approx(distances[is_exact], abs=1e-9)
    assert (found.distances >= distances - 1e-12)[is_bound].all()
    assert np.array_equal(found.distances < 1e-6, distances < 1e-6)
    assert np.array_equal(found.flags & DIFFERS > 0, distances >= 1e-6)
    # Beside 30 coins, 2**30 outcomes tie for the top, and no search can see them all.
    assert (found.flags[np.isnan(found.distances)] & (UNDECIDED | OTHER_TOP) == UNDECIDED).all()


def coins(size):
    return Circuit.build(size, 0, [Gate("h", (qubit,)) for qubit in range(size)])


def repeated(engine, circuit, gate, options, count=200):
    """One mutant under many keys, and so with other shots each time."""
    edits = [Edit(key, circuit.body_length, False, gate) for key in range(count)]
    return engine(RowCircuit(circuit, options)).compare(edits).comparisons


@pytest.mark.parametrize(
    ("engine", "circuit"),
    [
        (StabilizerEngine, coins(14)),
        (StabilizerEngine, coins(150)),
        (MpsEngine, parse(layers(30, 2))),
    ],
)
def test_luck_kills_no_more_often_than_alpha(engine, circuit):
    options = ComparisonOptions(shots=1024, alpha=0.05, seed=1)
    found = repeated(engine, circuit, Gate("ry", (3,), (1e-4,)), options)
    assert (found.flags & DIFFERS).all()
    assert np.count_nonzero(found.flags & FAILS_ON_SHOTS) <= 0.05 * len(found.flags)


@pytest.mark.parametrize("engine", [StabilizerEngine, MpsEngine])
def test_the_shots_that_are_said_to_be_needed_do_kill(engine):
    circuit, turn = coins(40), Gate("ry", (17,), (0.1,))
    few = repeated(engine, circuit, turn, ComparisonOptions(256, 0.001, 1), count=20)
    assert few.distances == pytest.approx(sin(0.1) / 2)
    assert not (few.flags & FAILS_ON_SHOTS).any()
    needed = int(shots_for(few.powers, 0.95, 256)[0])
    assert needed == 8192
    enough = repeated(engine, circuit, turn, ComparisonOptions(needed, 0.001, 1), count=20)
    assert np.count_nonzero(enough.flags & FAILS_ON_SHOTS) >= 18


@pytest.mark.parametrize("engine", [StabilizerEngine, MpsEngine])
def test_outcomes_too_unlikely_for_a_float_are_not_ruled_out(engine):
    circuit = Circuit.build(1200, 0, [*coins(1199).gates, Gate("cx", (1198, 1199))])
    made = engine(RowCircuit(circuit, TERMS))
    assert (
        made.control().probability("1" * 1200) > 0 == made.control().probability("1" * 1199 + "0")
    )
    edits = [Edit(0, 1200, False, Gate("rx", (1199,), (1.0,))), Edit(1, 0, False, Gate("x", (7,)))]
    found = made.compare(edits).comparisons
    assert found.distances == pytest.approx([sin(0.5) ** 2, 0])
    assert (found.flags & SHOWS_RULED_OUT > 0).tolist() == [True, False]


def test_an_expected_outcome_is_decided_among_too_many_to_list():
    # Each qubit is 1 with the chance 0.02, so the outcome of zeros leads.
    turn = 2 * np.arcsin(0.02**0.5)
    circuit = Circuit.build(40, 0, [Gate("ry", (qubit,), (turn,)) for qubit in range(40)])
    options = TERMS._replace(expected="0" * 40, deciding_checks=FAILS_ASSERTION)
    angles = (0.5, pi / 2 - turn, 2.0)
    edits = [Edit(n, 40, False, Gate("ry", (9,), (angle,))) for n, angle in enumerate(angles)]
    found = MpsEngine(RowCircuit(circuit, options)).compare(edits).comparisons
    assert (found.flags & (FAILS_ASSERTION | UNDECIDED)).tolist() == [0, *[FAILS_ASSERTION] * 2]
    assert found.probabilities[0, 0] == pytest.approx(0.98**39 * cos((turn + 0.5) / 2) ** 2)


def test_shots_of_a_state_that_cannot_be_listed_follow_it():
    circuit = Circuit.build(50, 0, [Gate("ry", (qubit,), (1.0,)) for qubit in range(50)])
    shots, chance = MpsEngine.simulate(circuit).sample(20_000, seed=1), sin(0.5) ** 2
    by_ones = np.bincount(shots.bits().sum(axis=1), shots.weights, minlength=51)
    expected = [20_000 * comb(50, k) * chance**k * (1 - chance) ** (50 - k) for k in range(51)]
    assert (np.abs(by_ones - expected) < 5 * np.sqrt(expected) + 1).all()


def test_a_gate_that_is_only_nearly_clifford_is_not_rounded():
    def with_angle(angle):
        return Circuit.build(1, 0, [Gate("rx", (0,), (angle,))])

    assert StabilizerEngine.simulate(with_angle(pi)).probability("1") == 1
    with pytest.raises(CannotSimulateError, match="not Clifford"):
        StabilizerEngine.simulate(with_angle(3.14159))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (ghz(5), b"sweep"),
        (layers(14, 12), b"sweep"),
        (ghz(20), b"stabilizer"),
        (adder(9), b"sparse"),
        (adder(40), b"sparse"),
        (layers(22, 2), b"sweep"),
        (layers(22, 2) + "creg c[1]; measure q[7] -> c[0];", b"mps"),
        (layers(30, 2), b"mps"),
    ],
    ids=range(8),
)
def test_the_cheapest_engine_is_chosen(text, name):
    circuit = parse(text)
    seen = ChosenEngine(RowCircuit(circuit, TERMS), "auto").compare([Edit(0, 0, True, None)])
    assert seen.engines.tolist() == [name]


def test_a_mutant_with_too_many_basis_states_goes_to_another_engine():
    spread = [Gate("ch", (0, qubit)) for qubit in range(1, 60)]
    circuit = Circuit.build(60, 0, spread)
    edits = [Edit(0, 0, False, Gate("x", (7,))), Edit(1, 0, False, Gate("h", (0,)))]
    seen = ChosenEngine(RowCircuit(circuit, TERMS), "auto").compare(edits)
    assert seen.engines.tolist() == [b"sparse", b"mps"]
    assert seen.comparisons.distances == pytest.approx([1, 0.5])


@pytest.mark.parametrize(
    ("engine", "text"),
    [(SparseEngine, adder(20)), (StabilizerEngine, ghz(40)), (MpsEngine, layers(26, 2))],
    ids=range(3),
)
def test_a_mutant_does_not_depend_on_its_slice(engine, text):
    tested = RowCircuit(parse(text), TERMS)
    edits = every_edit(tested.circuit)[::13]
    whole = engine(tested).compare(edits).comparisons
    part = engine(tested).compare(edits[::-3]).comparisons
    for field in ("flags", "witnesses", "commonest", "counts"):
        assert np.array_equal(getattr(part, field), getattr(whole, field)[::-3])
    assert part.distances == pytest.approx(whole.distances[::-3], abs=1e-10, nan_ok=True)


def test_qubits_that_are_only_measured_count_where_a_mutant_would_outgrow_the_dense_engine():
    def with_gates_on(count):
        circuit = Circuit.build(60, 60, [*coins(count).gates, *map(Measure, range(60), range(60))])
        return RowCircuit(circuit, TERMS)

    assert (with_gates_on(21).is_wide, with_gates_on(22).is_wide) == (False, True)
