"""Each adapter, on its real simulator, against mathematics and an independent simulator."""

from math import asin, sin
from random import Random

import pytest

from quantum_transforms import Job, UnsupportedError
from quantum_transforms.branches import protocol
from quantum_transforms.branches.registry import load_branch
from quantum_transforms.circuit.gates import GATES
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.model import Barrier, Circuit, Clause, Gate, Measure
from quantum_transforms.circuit.noise import Noise
from tests.support import reference
from tests.support.circuits import (
    CASE_NAMES,
    CLIFFORD_T,
    STRONG_NOISE,
    case,
    in_interferometer,
    random_circuit,
    random_dynamic_circuit,
    random_gate,
)


def assert_right(framework, circuit, expected=None, **job):
    result = framework.run(Job(circuit, 1, 1, **job))
    assert result.exact
    tolerance = 1e-9 if framework.double_precision else 1e-5
    assert (
        reference.distance(result.histogram, expected or reference.distribution(circuit))
        < tolerance
    )


@pytest.mark.parametrize("name", CASE_NAMES)
def test_known_programs(framework, name):
    circuit, known = case(name)
    assert_right(framework, circuit, known["distribution"])


@pytest.mark.parametrize("gate", GATES)
def test_every_gate_in_an_interferometer(framework, gate):
    for seed in range(3):
        assert_right(framework, in_interferometer(gate, seed))


@pytest.mark.parametrize("gate", sorted(set(GATES) - {"id"}))
def test_an_interferometer_shows_a_missing_gate(gate):
    circuit = in_interferometer(gate, 0)
    size = circuit.num_qubits
    without = circuit.with_operations(circuit.operations[:size] + circuit.operations[size + 1 :])
    assert (
        reference.distance(reference.distribution(circuit), reference.distribution(without)) > 1e-4
    )


@pytest.mark.parametrize("gate", [name for name in GATES if not name.startswith("mc")])
def test_every_gate_under_a_condition(framework, gate):
    inner = in_interferometer(gate, 1)
    size, operations = inner.num_qubits, list(inner.operations)
    operations[size] = operations[size]._replace(condition=(Clause((size,), 0),))
    coin = [Gate("h", (size,)), Measure(size, size)]
    assert_right(framework, Circuit.build(size + 1, size + 1, coin + operations))


@pytest.mark.parametrize("seed", range(8))
def test_random_clifford_t_circuits(framework, seed):
    assert_right(framework, random_circuit(seed, 2 + seed, 60, CLIFFORD_T))


@pytest.mark.parametrize("seed", range(6))
def test_mirror_circuits_return_to_their_start(framework, seed):
    random, size = Random(seed), 3 + 2 * seed
    inverse = {"s": "sdg", "sdg": "s", "t": "tdg", "tdg": "t"}
    start = [random.choice("01") for _ in range(size)]
    half = [
        random_gate(random, size, (*CLIFFORD_T, "rx", "ry", "cp", "rzz", "ccx")) for _ in range(40)
    ]
    back = [
        Gate(inverse.get(g.name, g.name), g.qubits, tuple(-a for a in g.params)) for g in half[::-1]
    ]
    flips = [Gate("x", (qubit,)) for qubit in range(size) if start[qubit] == "1"]
    assert_right(framework, Circuit.build(size, 0, flips + half + back), {"".join(start): 1})


@pytest.mark.parametrize("seed", range(15))
def test_random_dynamic_circuits(framework, seed):
    assert_right(framework, random_dynamic_circuit(seed))


@pytest.mark.parametrize("noise", STRONG_NOISE, ids=lambda noise: noise.model)
def test_noise_is_one_channel_everywhere(framework, noise):
    circuits = [
        random_circuit(1, 4, 12),
        random_dynamic_circuit(2, 2, 6),
        in_interferometer("c4x", 0),
    ]
    for circuit in map(noise.apply, circuits):
        if framework.name == "qrisp":
            with pytest.raises(UnsupportedError, match="no noise"):
                framework.run(Job(circuit, 1, 1))
        else:
            assert_right(framework, circuit)


@pytest.mark.parametrize("name", ["qiskit", "cirq"])
@pytest.mark.parametrize("seed", range(8))
def test_native_sampling_where_deferral_is_too_wide(name, seed, monkeypatch):
    monkeypatch.setattr(f"quantum_transforms.branches.{name}.branch.static_form", lambda *_: None)
    noise = [Noise(), *STRONG_NOISE][seed % 6]
    circuit, shots = noise.apply(random_dynamic_circuit(seed, length=8)), 300
    result = load_branch(name).run(Job(circuit, shots, seed))
    assert not result.exact
    expected, found = reference.distribution(circuit), reference.as_dict(result.histogram)
    for bits in {*expected, *found}:
        chance = expected.get(bits, 0)
        assert (
            abs(found.get(bits, 0) - chance)
            <= 5 * (chance * (1 - chance) / shots) ** 0.5 + 1e-9 + (chance > 0) / shots
        )


@pytest.mark.parametrize(
    ("state", "iterations"),
    [
        ("1", 1),
        ("10", 0),
        ("10", 1),
        ("10", 2),
        ("110", 1),
        ("110", 3),
        ("0010", 2),
        ("001011010", 3),
    ],
)
def test_grover_in_each_api(framework, state, iterations):
    chance = sin((2 * iterations + 1) * asin(2 ** (-len(state) / 2))) ** 2
    for builder in (framework.grover, lambda search: protocol.Branch.grover(framework, search)):
        for barriers in (False, True):
            circuit = builder(Grover(state, iterations, barriers))
            assert (
                sum(isinstance(each, Barrier) for each in circuit.operations)
                == 2 * iterations * barriers
            )
            histogram = framework.run(Job(circuit, 1, 1)).histogram
            assert histogram.weight_of(state) == pytest.approx(chance, abs=1e-5)


@pytest.mark.parametrize("output_format", ["qasm2", "qasm3", "qpy"])
def test_qiskit_runs_what_it_reads_back(output_format, monkeypatch):
    qiskit, teleportation = load_branch("qiskit"), case("teleportation")[0]
    for circuit in (teleportation, STRONG_NOISE[2].apply(random_circuit(3, 5, 15))):
        assert_right(qiskit, circuit, output_format=output_format)
    formats = []
    monkeypatch.setattr(
        "quantum_transforms.branches.qiskit.circuits._read_back",
        lambda _, name: formats.append(name) or case("bit_order")[0],
    )
    assert_right(
        qiskit, teleportation, case("bit_order")[1]["distribution"], output_format=output_format
    )
    assert formats == [output_format]
