"""Each framework's method for wide circuits gives what arithmetic says, or the branch abstains."""

from random import Random

import pytest

from quantum_transforms.branches.protocol import Job
from quantum_transforms.branches.running import answer_jobs
from quantum_transforms.cases.inputs import preparation, prepared
from quantum_transforms.circuit.compaction import with_short_conditions
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.engines.audit import matches
from quantum_transforms.engines.selection import distribution_of
from quantum_transforms.engines.structure import with_structure
from tests.support import reference
from tests.support.circuits import ghz, parse, random_dynamic_circuit
from tests.support.wide import adder, layers, sum_of


def answer(circuit, name, shots=64, seed=1):
    return answer_jobs([with_structure(Job(circuit, shots, seed))], name)[0]


@pytest.mark.parametrize("name", ["qiskit", "cirq", "qrisp"])
def test_every_framework_adds_wide_numbers(name):
    letters = "".join(Random(3).choices("01", k=80))
    circuit = prepared(parse(adder(40)), preparation(range(1, 81), letters))
    assert list(answer(circuit, name).counts.likeliest()) == [sum_of(letters)]


def test_aer_takes_distant_gates_with_many_controls_on_superpositions():
    circuit = Circuit.build(
        40,
        40,
        [
            Gate("h", (0,)),
            *(Gate("cx", (0, qubit)) for qubit in (39, 7, 22, 13, 30)),
            Gate("mcx", (30, 0, 39, 22, 7, 13, 18)),
            Gate("cswap", (39, 13, 2)),
            *(Gate("z", (qubit,)) for qubit in range(40)),
        ],
    )
    ones = "".join(str(int(qubit in (0, 39, 7, 22, 2, 30, 18))) for qubit in range(40))
    assert set(answer(circuit, "qiskit").counts.likeliest()) == {"0" * 40, ones}


@pytest.mark.parametrize("name", ["qiskit", "cirq", "qrisp"])
def test_a_branch_abstains_from_what_would_exhaust_it(name):
    found = answer(parse(layers(34, 12, far=True)), name)
    assert (found.status, "34 qubits" in found.message) == ("unsupported", True)


def test_a_slow_sampler_draws_fewer_shots():
    found = answer(parse(ghz(30)), "cirq", shots=100_000)
    assert 8 <= found.counts.total < 1000
    assert set(found.counts.likeliest()) == {"0" * 30, "1" * 30}


def test_qrisp_abstains_from_a_circuit_too_long_for_its_memory():
    circuit = Circuit.build(2, 0, [Gate("h", (0,))] * 50_000)
    assert "too much memory" in answer(circuit, "qrisp").message


@pytest.mark.parametrize("text", [ghz(26), layers(26, 2)], ids=["listed", "unlisted"])
def test_correct_wide_programs_raise_no_false_alarm(text):
    circuit = parse(text)
    exact = distribution_of(circuit)
    for seed in range(200):
        job = with_structure(Job(circuit, 64, seed * 7919))
        assert matches(exact, answer_jobs([job], "qiskit")[0], job, "qiskit")


def test_shots_of_another_circuit_do_not_fit_what_cannot_be_listed():
    circuit = parse(layers(26, 2))
    other = circuit.with_operations((Gate("h", (11,)), *circuit.operations))
    job = with_structure(Job(other, 1024, 1))
    assert not matches(distribution_of(circuit), answer_jobs([job], "qiskit")[0], job, "qiskit")


@pytest.mark.parametrize("seed", range(12))
def test_short_conditions_hold_when_the_long_ones_do(seed):
    circuit = random_dynamic_circuit(seed, length=16)
    both = map(reference.distribution, (circuit, with_short_conditions(circuit)))
    assert reference.distance(*both) < 1e-12
