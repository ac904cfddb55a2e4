"""The operators make the mutants that their definitions say, and the sampler draws them fairly."""

from collections import Counter
from itertools import islice
from math import pi

import pytest

from quantum_transforms.cases.row import parse_row
from quantum_transforms.circuit.model import Barrier, Circuit, Clause, Gate, Measure
from quantum_transforms.mutation.config_operators import config_mutants
from quantum_transforms.mutation.gate_operators import GATE_OPERATORS
from quantum_transforms.mutation.sampling import take_turns
from tests.support.circuits import gate_mutants


def mutants_of(operator, size, *operations, seed=0):
    mutants = gate_mutants(Circuit.build(size, 2, operations), seed)
    edits = mutants.at_sites([operator], range(len(mutants.sites.listed)))
    return [(mutants.describe(edit), edit.gate, edit.apply(mutants.circuit)) for edit in edits]


@pytest.mark.parametrize(
    ("operands", "pair", "triple"),
    [
        ((0,), (1, 0), (1, 2, 0)),
        ((3,), (4, 3), (4, 2, 3)),
        ((4,), (3, 4), (3, 2, 4)),
        ((4, 0, 2), (0, 2), (3, 4, 2)),
    ],
)
def test_the_operands_of_added_gates(operands, pair, triple):
    next_gate = Gate("ccx" if len(operands) == 3 else "h", operands)
    added = {gate.name: gate.qubits for _, gate, _ in mutants_of("gate.add", 5, next_gate)[:19]}
    assert len(added) == 19
    assert (added["ry"], added["rzz"], added["cswap"]) == (operands[-1:], pair, triple)


@pytest.mark.parametrize(("size", "fitting"), [(1, 12), (2, 17), (3, 19)])
def test_only_gates_that_fit_are_added(size, fitting):
    assert len(mutants_of("gate.add", size, Gate("h", (0,)))) == fitting * (1 + size)


def test_a_qubit_ends_before_its_last_measurement():
    later = Gate("x", (1,), (), (Clause((0,), 1),))
    added = mutants_of("gate.add", 2, Measure(0, 0), later, Measure(1, 1))
    circuits = {described.name: circuit.operations for described, _, circuit in added}
    assert circuits["add_end0_h"] == (Gate("h", (0,)), Measure(0, 0), later, Measure(1, 1))
    assert circuits["add_end1_h"] == (Measure(0, 0), later, Gate("h", (1,)), Measure(1, 1))


def test_remove_changes_nothing_else_and_counts_only_gates():
    gates = [Gate("u3", (0,), (1, 2, 3)), Gate("ch", (0, 1)), Gate("x", (1,))]
    removed = mutants_of("gate.remove", 2, gates[0], Barrier((0, 1)), *gates[1:])
    assert [circuit.gates for *_, circuit in removed] == [
        tuple(gates[:i] + gates[i + 1 :]) for i in range(3)
    ]
    places = [(each.gate, each.position, each.position_interval) for each, *_ in removed]
    assert places == [("u3", 0, "0-10%"), ("ch", 1, "30-40%"), ("x", 2, "60-70%")]


def test_replace_keeps_angle_operands_and_condition():
    old = Gate("cp", (1, 0), (0.3,), (Clause((0,), 0),))
    new = {gate.name: gate for _, gate, _ in mutants_of("gate.replace", 2, Measure(0, 0), old)}
    assert set(new) == {"swap", "rzz", "rxx", "cx", "cz"}
    assert (new["rzz"], new["cx"]) == (old._replace(name="rzz"), old._replace(name="cx", params=()))


def test_a_new_angle_is_a_seeded_choice():
    def angles(seed):
        made = mutants_of("gate.replace", 1, *[Gate("h", (0,))] * 150, seed=seed)
        return [gate.params[0] for _, gate, _ in made if gate.params]

    assert angles(1) == angles(1) != angles(2)
    counts = Counter(angles(1))
    assert set(counts) == {pi / 2, pi, 3 * pi / 2}
    assert min(counts.values()) > 150


def test_perturb_and_swap():
    gates = (Gate("u2", (0,), (1.0, 2.0)), Gate("ccx", (0, 1, 2)))
    assert [g.params for _, g, _ in mutants_of("rotation.perturb", 3, *gates)] == [
        (1.1, 2),
        (1, 2.1),
    ]
    assert [g.qubits for _, g, _ in mutants_of("operands.swap", 3, *gates)] == [(2, 1, 0)]


def test_a_mutant_is_found_by_its_number_and_has_its_own_name():
    mutants = gate_mutants(
        Circuit.build(3, 0, [Gate("u2", (0,), (1, 2)), Gate("cx", (2, 1))] * 2), 5
    )
    names = []
    for operator in GATE_OPERATORS:
        edits = mutants.at_sites([operator], range(len(mutants.sites.listed)))
        keys = [mutants.key(operator, number) for number in range(mutants.total(operator))]
        assert list(mutants.with_keys(keys)) == edits
        names += [mutants.describe(edit).name for edit in edits]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("operator", "values"),
    [
        ("marked_state.bitflip", ["101", "011", "000"]),
        ("marked_state.lenshift", ["0010", "00"]),
        ("iterations.offbyone", ["3"]),
        ("iterations.zero", ["0"]),
        ("noise.inject", ["depolarizing"]),
        ("shots.shrink", []),
        ("barriers.toggle", []),
        ("format.swap", []),
    ],
)
def test_config_operators(operator, values):
    row = parse_row({"grover.marked_state": "001", "grover.num_iterations": 2})
    assert [mutant.mutated for mutant in config_mutants(row, operator)] == values


def test_operators_take_turns_and_draw_each_mutant_once():
    totals = {"a": 50, "b": 3, "c": 0, "d": 9}
    drawn = list(take_turns(totals, seed=4))
    assert sorted(drawn) == [(name, number) for name in totals for number in range(totals[name])]
    assert Counter(name for name, _ in drawn[:13]) == {"a": 5, "b": 3, "d": 5}


def test_each_mutant_is_equally_likely_to_be_drawn():
    firsts = Counter(
        pair for seed in range(3000) for pair in islice(take_turns({"a": 5, "b": 5}, seed), 1)
    )
    assert len(firsts) == 10
    assert all(230 < count < 370 for count in firsts.values())
