"""Oracles, engines and noise."""

from math import cos, sin
from pathlib import Path

import pytest

from tests.support.circuits import CASE_NAMES, CASES, HEADER, case, ghz
from tests.support.runs import branch, by_name

TILT = HEADER + "qreg q[2]; creg c[2]; ry(0.8) q[0]; x q[1]; measure q -> c;"


def test_every_known_program_passes_on_all_branches(score):
    run = score("--programs", CASES, "--mutants_per_row", 20)
    assert run.code == 0
    assert [Path(record["test"]["program"]).stem for record in run.controls] == CASE_NAMES
    for record in run.controls:
        known = case(Path(record["test"]["program"]).stem)[1]["distribution"]
        for each in record["branches"]:
            assert len(each["probabilities"]) == min(len(known), 4096)
            assert all(abs(known[bits] - p) < 1e-6 for bits, p in each["probabilities"].items())


@pytest.mark.parametrize(
    ("oracle", "perturbed", "removed_turn", "removed_flip"),
    [
        ("distribution", "survived", "killed", "killed"),
        ("top", "survived", "survived", "killed"),
        ("exact", "killed", "killed", "killed"),
        ("expected", "survived", "survived", "killed"),
    ],
)
def test_each_oracle_kills_what_it_should(
    score, write, oracle, perturbed, removed_turn, removed_flip
):
    write("tilt.qasm", TILT)
    rows = [{"circuit.path": "tilt.qasm", "test.expected": "01", "grover.shots": 200}]
    run = score("--operators", "gate.remove,rotation.perturb", "--oracle", oracle, rows=rows)
    found = by_name(run)
    statuses = [
        found[name]["mutation"]["status"]
        for name in ("perturb_0_ry_0", "remove_0_ry", "remove_1_x")
    ]
    assert statuses == [perturbed, removed_turn, removed_flip]
    assert found["remove_1_x"]["assert"]["verdict"] == (
        "FAIL" if oracle == "expected" else "DISAGREE"
    )
    assert found["remove_0_ry"]["mutation"]["distance"] == pytest.approx(sin(0.4) ** 2)
    assert found["perturb_0_ry_0"]["mutation"]["distance"] == pytest.approx(
        cos(0.4) ** 2 - cos(0.45) ** 2
    )
    assert run.summary["mutation"]["expected_score"] == pytest.approx(1 / 3)
    kills = {name: each["killed"] for name, each in run.summary["by_oracle"].items()}
    assert kills == {"distribution": 2, "top": 1, "exact": 3, "expected": 1}


def test_without_a_jury_a_mutant_is_held_against_its_control(score, write):
    run = score(
        "--programs", write("t.qasm", TILT), "--branches", "cirq", "--operators", "gate.remove"
    )
    assert {(r["assert"]["verdict"], *r["consensus"]["dissenters"]) for r in run.mutants} == {
        ("FAIL",)
    }


def test_with_no_majority_everyone_dissents(score, write):
    run = score(
        "--programs", write("t.qasm", TILT), "--branches", "qiskit,reverses", "--operators", "none"
    )
    assert run.controls[0]["consensus"] == {"majority": None, "dissenters": ["qiskit", "reverses"]}


def test_an_override_can_swap_the_program(score, write):
    other = write("other.qasm", TILT.replace("0.8", "0.81"))
    run = score("--programs", write("t.qasm", TILT), "--override", f"qrisp:circuit.path={other}")
    assert run.controls[0]["consensus"]["dissenters"] == ["qrisp"]


@pytest.mark.parametrize("mutated", ["qiskit", "cirq", "qrisp"])
def test_the_native_engine_agrees_with_the_sweep(score, mutated):
    flags = ("--programs", CASES / "teleportation.qasm", CASES / "cu3_negative_angle.qasm")
    flags += ("--mutated_branch", mutated, "--oracle", "exact", "--mutants_per_row", 60)
    swept, native = score(*flags), score(*flags, "--engine", "native")
    assert swept.code == native.code == 0
    for ours, theirs in zip(swept.mutants, native.mutants, strict=True):
        assert ours["mutation"]["status"] == theirs["mutation"]["status"]
        assert ours["mutation"]["distance"] == pytest.approx(
            theirs["mutation"]["distance"], abs=1e-6
        )
        assert branch(ours, mutated)["engine"] == "sweep"
        assert branch(theirs, mutated)["engine"].endswith("-statevector")


@pytest.mark.parametrize("mutated", ["cirq", "qrisp"])
def test_a_search_is_mutated_as_its_branch_built_it(score, mutated):
    run = score(
        "--mutated_branch",
        mutated,
        rows=[{"grover.marked_state": "0010", "grover.num_iterations": 2}],
    )
    assert run.code == 0
    killed = [record for record in run.mutants if record["mutation"]["status"] == "killed"]
    assert {tuple(record["consensus"]["dissenters"]) for record in killed} == {(mutated,)}


def test_a_mutant_is_the_same_in_any_selection(score, write):
    program = write("ghz.qasm", ghz(12).replace("measure", "ry(0.3) q; measure"))
    everything = by_name(score("--programs", program))
    for flags in (("--mutants_per_row", 40), ("--operators", "gate.replace")):
        for name, record in by_name(score("--programs", program, *flags)).items():
            assert record["branches"] == everything[name]["branches"]
            assert record["mutation"] == everything[name]["mutation"]


@pytest.mark.parametrize(
    ("columns", "chance_of_zero"),
    [
        ({"sim.noise_model": "depolarizing", "sim.error_1q": 0.2}, 0.1),
        ({"sim.noise_model": "bit_flip", "sim.error_1q": 1}, 1),
        ({"sim.noise_model": "amplitude_damping", "sim.error_1q": 0.3}, 0.3),
        (
            {"sim.noise_model": "thermal_relaxation", "sim.t1": 2, "sim.t2": 1, "sim.time_1q": 2},
            0.632120559,
        ),
        ({"sim.noise_model": "readout", "sim.readout_error": 0.25}, 0.25),
    ],
)
def test_each_noise_model_is_its_channel(score, write, columns, chance_of_zero):
    write("x.qasm", HEADER + "qreg q[1]; x q[0];")
    run = score("--operators", "gate.remove", rows=[{"circuit.path": "x.qasm"} | columns])
    assert run.code == 0
    for name in ("qiskit", "cirq"):
        assert branch(run.controls[0], name)["probabilities"]["0"] == pytest.approx(chance_of_zero)
    assert branch(run.mutants[0], "qrisp")["status"] == "unsupported"
    without_gate = 1 - columns.get("sim.readout_error", 0)
    assert run.mutants[0]["mutation"]["distance"] == pytest.approx(
        without_gate - chance_of_zero, abs=1e-8
    )


def test_a_noisy_search_with_a_near_tie_does_not_dissent(score):
    models = ["depolarizing", "bit_flip", "amplitude_damping", "thermal_relaxation", "readout"]
    rows = {"grover.marked_state": ["10", "110", "0010"], "grover.num_iterations": [0, 2, 4]}
    run = score(
        "--mutants_per_row",
        3,
        rows=rows | {"sim.noise_model": models, "circuit.output_format": "qasm2"},
    )
    assert (run.code, run.statuses["control"]) == (0, 45)


def test_a_branch_that_abstains_runs_no_mutant(score):
    rows = [{"grover.marked_state": "10", "sim.noise_model": "bit_flip"}]
    run = score("--mutated_branch", "qrisp", "--mutants_per_row", 2, rows=rows)
    assert (run.code, run.statuses) == (3, {"control": 1, "error": 2})
    alone = score("--branches", "qrisp", "--operators", "none", rows=rows)
    assert "No branch could run it" in alone.controls[0]["assert"]["message"]


def test_many_measurements_of_few_qubits_stay_exact(score, write):
    rounds = "cx q[0],q[1]; measure q[1] -> c[1]; reset q[1];" * 22
    program = write(
        "p.qasm", f"{HEADER}qreg q[2]; creg c[2]; ry(1) q[0]; {rounds} measure q[0] -> c[0];"
    )
    run = score(
        "--programs",
        program,
        "--operators",
        "gate.remove",
        "--shots",
        100,
        "--branches",
        "qiskit,qrisp",
    )
    assert run.code == 0
    assert branch(run.controls[0], "qiskit")["probabilities"] is None
    assert branch(run.controls[0], "qrisp")["status"] == "unsupported"
    assert {branch(record, "qiskit")["engine"] for record in run.mutants} <= {"exact", "sparse"}
    assert run.statuses == {"control": 1, "equivalent": 21, "killed": 2}


def test_without_exact_distributions_the_score_is_a_lower_bound(score, write):
    write(
        "wide.qasm",
        HEADER
        + "qreg q[12]; creg c[2]; x q[0]; c4x q[2],q[3],q[4],q[5],q[6];"
        + "c4x q[7],q[8],q[9],q[10],q[11]; z q[1]; cx q[2],q[7]; measure q[0] -> c[0];",
    )
    rows = [{"circuit.path": "wide.qasm", "sim.noise_model": "depolarizing", "grover.shots": 100}]
    run = score("--operators", "gate.remove", "--branches", "qiskit", rows=rows)
    assert [(r["mutation"]["status"], r["mutation"]["distance"]) for r in run.mutants] == [
        ("killed", None),
        *[("survived", None)] * 4,
    ]
    assert run.summary["mutation"]["equivalence_unknown"] == 4
    assert "at least 20.0%" in run.out


FAST = ("--branches", "qiskit")


def test_a_near_miss_fails_its_control_even_where_branches_only_sample(score, write):
    """The probability of 1 is sin(0.775)^2 = 0.49."""
    resets = "h q[1]; reset q[1];" * 20
    write("p.qasm", f"{HEADER}qreg q[2]; creg c[1]; {resets} ry(1.55) q[0]; measure q[0] -> c[0];")
    rows = [{"circuit.path": "p.qasm", "test.expected": bit, "mut.applied": False} for bit in "10"]
    run = score(*FAST, rows=rows)
    assert run.controls[0]["branches"][0]["probabilities"] is None
    assert [record["assert"]["verdict"] for record in run.controls] == ["FAIL", "PASS"]
