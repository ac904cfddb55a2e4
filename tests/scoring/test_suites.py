"""Scoring a user's own tests, and the tests that are missing."""

import csv
import json
from itertools import product
from math import sin

import pytest

from quantum_transforms.cases.inputs import preparation, prepared
from quantum_transforms.circuit.qasm.writer import write_qasm
from tests.support import reference
from tests.support.circuits import (
    CLIFFORD_T,
    HEADER,
    gate_mutants,
    ghz,
    parse,
    random_circuit,
    random_dynamic_circuit,
)
from tests.support.runs import ROOT, by_name

ADDER = (ROOT / "examples/adder/adder.qasm").read_text()
AND = HEADER + "qreg q[3]; creg c[1]; ccx q[0],q[1],q[2]; measure q[2] -> c[0];"
FAST = ("--branches", "qiskit")


def suite(inputs, *tests, path="p.qasm"):
    rows = [
        {"circuit.path": path, "circuit.inputs": inputs, "test.input": letters}
        for letters, _ in tests
    ]
    return [
        row | {"test.expected": expected} for row, (_, expected) in zip(rows, tests, strict=True)
    ]


@pytest.mark.parametrize(
    ("letter", "in_x", "in_y"),
    [("0", 0.5, 0.5), ("+", 1, 0.5), ("-", 0, 0.5), ("r", 0.5, 1), ("l", 0.5, 0)],
)
def test_each_letter_is_its_state(score, write, letter, in_x, in_y):
    write("p.qasm", HEADER + "qreg q[3]; h q[0]; sdg q[2]; h q[2];")
    run = score("--operators", "none", rows=suite("2,1,0", (f"{letter}1{letter}", None)))
    for each in run.controls[0]["branches"]:
        assert each["probabilities"].get("010", 0) == pytest.approx(in_x * in_y, abs=1e-6)


def test_each_mutant_is_scored_once_with_its_killers(mutate, write):
    write("p.qasm", AND)
    rows = suite("0,1", ("00", "0"), ("10", "0"), ("11", "1"), ("11", "1"))
    run = mutate("--oracle", "expected", rows=rows)
    assert (run.code, len(run.controls), len(run.mutants)) == (0, 4, 4 * 19 + 2)
    removal = by_name(run)["remove_0_ccx"]
    assert removal["mutation"]["killed_by"] == ["case-002", "case-003"]
    assert (removal["mutation"]["distance"], removal["test"]["input"]) == (1, "11")
    (review,) = run.summary["suites"]
    assert {"case-002", "case-003"} <= set(review["tests_without_own_kills"])
    assert "kill only what others kill too" in run.out
    kept = [row for index, row in enumerate(rows) if f"case-00{index}" in review["smallest_subset"]]
    assert len(kept) < 4
    assert mutate("--oracle", "expected", rows=kept).statuses["killed"] == run.statuses["killed"]

    killers = {record["test"]["case_id"]: record["mutation"]["killed_by"] for record in run.mutants}
    with (run.folder / "kill_matrix-case-000.csv").open(encoding="utf-8-sig") as file:
        table = {
            line["mutant"]: [test for test, cell in line.items() if cell == "1"]
            for line in csv.DictReader(file)
        }
    stored = {
        each["mutant"]: [test for test, kills in each["killed"].items() if kills]
        for each in run.records("kill_matrix")
    }
    assert table == stored == killers

    early = mutate("--oracle", "expected", "--stop_at_first_kill", rows=rows)
    assert [r["mutation"]["status"] for r in early.mutants] == [
        r["mutation"]["status"] for r in run.mutants
    ]
    assert [r["mutation"]["killed_by"] for r in early.mutants] == [
        each[:1] for each in killers.values()
    ]


def test_one_failing_row_excludes_the_suites_mutants(score, write):
    write("p.qasm", AND)
    run = score(*FAST, rows=suite("0,1", ("00", "0"), ("11", "0")))
    assert (run.code, run.statuses) == (3, {"control": 1, "control_dissent": 1, "excluded": 78})


def test_each_partition_is_scored_as_a_suite_of_its_own(score, write):
    write("p.qasm", AND)
    rows = [
        row | {"test.partition": row["test.input"]}
        for row in suite("0,1", ("00", "0"), ("11", "1"))
    ]
    both = score(*FAST, "--oracle", "exact", rows=rows).summary["by_partition"]
    for row in rows:
        alone = score(*FAST, "--oracle", "exact", rows=[row]).summary["mutation"]
        assert both[row["test.input"]]["adjusted_score"] == alone["adjusted_score"]


@pytest.mark.parametrize("seed", range(5))
def test_equivalence_over_all_inputs_against_brute_force(score, write, seed):
    circuit = (
        random_dynamic_circuit(1, length=5)
        if seed == 4
        else random_circuit(seed, 3, 5, (*CLIFFORD_T, "ccx", "rz"))
    )
    circuit = parse(write("p.qasm", write_qasm(circuit, define_gates=False)).read_text())
    run = score(*FAST, "--mutants_per_row", 45, rows=suite("2,0", ("00", None)))
    gates = [preparation((2, 0), letters) for letters in map("".join, product("01+r", repeat=2))]
    controls = [reference.distribution(prepared(circuit, each)) for each in gates]
    for record in run.mutants:
        (edit,) = gate_mutants(circuit, 2024).with_keys([record["mut"]["key"]])
        mutants = (reference.distribution(prepared(edit.apply(circuit), each)) for each in gates)
        differs = any(
            reference.distance(*pair) > 1e-6 for pair in zip(mutants, controls, strict=True)
        )
        assert (record["mutation"]["status"] == "equivalent") == (not differs)


def test_a_mutant_that_one_input_in_a_million_shows_is_a_survivor(score, write):
    controls = ", ".join(f"q[{qubit}]" for qubit in range(20))
    start = 'OPENQASM 3.0; include "stdgates.inc"; qubit[21] q; bit c; x q[3]; x q[11];'
    gate, end = f"ctrl(20) @ x {controls}, q[20];", "c = measure q[20];"
    write("m/Origin_programs/p.qasm", start + gate + end)
    mutant = write("m/Mutated_programs/Mutants_p/RemoveGate_3_.qasm", start + end)
    inputs = ",".join(map(str, range(20)))
    run = score(
        *FAST,
        "--mutants",
        mutant.parents[2],
        rows=suite(inputs, ("0" * 20, "0"), path="m/Origin_programs/p.qasm"),
    )
    assert run.mutants[0]["mutation"]["reason"] == "not_reached"
    (row,) = json.loads((run.folder / "suggested_tests.json").read_text())
    assert row["test.input"] == "11101111111011111111"


def test_a_change_that_stays_under_the_threshold_on_every_input_is_equivalent(score, write):
    write("p.qasm", HEADER + "qreg q[1]; ry(1e-7) q[0];")
    assert (
        score(*FAST, "--operators", "gate.remove", rows=suite("0", ("0", None))).statuses[
            "equivalent"
        ]
        == 1
    )


def test_each_survivor_says_why_it_lives(score, write):
    write(
        "p.qasm", HEADER + "qreg q[2]; creg c[1]; ry(1) q[1]; cx q[0],q[1]; measure q[1] -> c[0];"
    )
    flags = (
        *FAST,
        "--oracle",
        "expected",
        "--operators",
        "gate.remove,rotation.perturb",
        "--shots",
        64,
    )
    weak = by_name(score(*flags, rows=suite("0", ("0", "0"))))
    assert {name: record["mutation"]["reason"] for name, record in weak.items()} == {
        "remove_0_ry": "weak_assertion",
        "perturb_0_ry_0": "weak_assertion",
        "remove_1_cx": "not_reached",
    }
    assert "the input 1 would show it" in weak["remove_1_cx"]["assert"]["message"]
    rows = suite("0", ("0", {"0": 0.77, "1": 0.23}))
    few = by_name(score(*flags, rows=rows))["perturb_0_ry_0"]["mutation"]
    assert few["reason"] == "too_few_shots"
    # The shift is 0.043 on a deviation of 0.42, and five deviations of the mean take 2,400 shots.
    assert 2000 < few["shots_needed"] <= 8192
    for seed in range(3):
        enough = score(
            *flags[:-1],
            few["shots_needed"],
            "--seed",
            seed,
            rows=suite("0", ("0", {"0": 1 - sin(0.5) ** 2, "1": sin(0.5) ** 2})),
        )
        assert by_name(enough)["perturb_0_ry_0"]["mutation"]["status"] == "killed"


@pytest.mark.parametrize(
    ("expected", "verdict"),
    [
        ({"00": 0.5, "11": 0.5}, "PASS"),
        ({"00": 0.45, "11": 0.55}, "FAIL"),
        ({"00": 0.5, "01": 0.5}, "FAIL"),
    ],
)
def test_an_expected_distribution_is_checked_on_the_control(score, write, expected, verdict):
    write("p.qasm", ghz(2))
    run = score(
        "--operators",
        "none",
        rows=[{"circuit.path": "p.qasm", "test.expected": json.dumps(expected)}],
    )
    assert run.controls[0]["assert"]["verdict"] == verdict


@pytest.mark.parametrize("oracle", ["distribution", "expected"])
def test_suggested_rows_mend_a_suite_that_adds_only_zeros(score, write, oracle):
    write("p.qasm", ADDER)
    rows = suite("0,1,2,3,4,5,6,7", ("0" * 8, "0000"))
    weak = score(*FAST, "--oracle", oracle, rows=rows)
    suggested = json.loads((weak.folder / "suggested_tests.json").read_text())
    assert weak.summary["mutation"]["adjusted_score"] < 0.7
    assert 0 < len(suggested) <= 20
    mended = score(*FAST, "--oracle", oracle, rows=rows + suggested)
    assert mended.summary["mutation"]["adjusted_score"] >= 0.99
    assert mended.summary["mutation"]["equivalent"] == weak.summary["mutation"]["equivalent"]
    for seed in (1, 2):
        assert (
            score(
                "--matrix",
                weak.folder / "suggested_tests.json",
                "--operators",
                "none",
                "--seed",
                seed,
            ).code
            == 0
        )


def test_a_suggested_row_has_the_shots_that_it_needs(score, write):
    program = write("p.qasm", write_qasm(random_circuit(5, 4, 25, ("ry", "rx", "cx"), measured=4)))
    flags = (*FAST, "--operators", "rotation.perturb")
    weak = score(*flags, "--programs", program)
    suggested = json.loads((weak.folder / "suggested_tests.json").read_text())
    (review,) = weak.summary["suites"]
    assert review["survivors_with_suggestion"] > 5
    mended = score(*flags, rows=[{"circuit.path": "p.qasm"}, *suggested])
    assert mended.statuses["survived"] <= review["survivors"] - review["survivors_with_suggestion"]


def test_the_expected_score_against_shots_matches_real_runs(score, write):
    program = write(
        "p.qasm", write_qasm(random_circuit(8, 5, 60, ("ry", "rx", "cx", "cp"), measured=5))
    )
    curve = score(*FAST, "--programs", program).summary["by_shots"]
    assert list(curve.values()) == sorted(curve.values())
    for shots in (64, 256, 16384):
        real = score(*FAST, "--programs", program, "--shots", shots).summary["mutation"][
            "adjusted_score"
        ]
        assert curve[str(shots)] == pytest.approx(real, abs=0.08)


def test_stopping_at_the_first_kill_reports_no_figure_that_needs_every_row(score, write):
    write("p.qasm", HEADER + "qreg q[2]; ry(0.6) q[0]; cx q[0],q[1];")
    row = {"circuit.path": "p.qasm", "circuit.inputs": "0,1"}
    rows = [
        row | {"test.input": "++", "test.partition": "a"},
        row | {"test.input": "00", "test.partition": "b", "test.expected": "00"},
    ]
    whole, early = score(*FAST, rows=rows), score(*FAST, "--stop_at_first_kill", rows=rows)
    assert early.statuses == whole.statuses
    for short, full in zip(early.mutants, whole.mutants, strict=True):
        stopped = short["mutation"]["killed_by"] == ["case-000"]
        assert short["mutation"]["distance"] == (None if stopped else full["mutation"]["distance"])
    summary = early.summary
    assert summary["mutation"]["expected_score"] is None
    assert summary["by_partition"] == summary["by_oracle"] == {}
    assert [test["own_kills"] for test in summary["suites"][0]["tests"]] == [None, None]


def test_a_sample_weighs_the_expected_score_too(score, write):
    body = "qreg q[4]; ry(0.7) q; cx q[0],q[1]; cx q[2],q[3]; cx q[1],q[2];"
    write("p.qasm", HEADER + body)
    rows = [{"circuit.path": "p.qasm", "test.expected": "0000"}]
    true = score(*FAST, rows=rows).summary["mutation"]["expected_score"]
    sample = score(*FAST, "--mutants_per_row", 90, rows=rows).summary
    low, high = sample["mutation"]["estimated_expected_score_interval"]
    estimate = sample["mutation"]["estimated_expected_score"]
    assert low < true < high
    assert abs(estimate - true) < abs(sample["mutation"]["expected_score"] - true)
    assert sample["by_oracle"]["expected"]["estimated_adjusted_score"] == pytest.approx(estimate)


def test_config_mutants_follow_the_rules_of_their_suite(score, write):
    write("p.qasm", HEADER + "qreg q[1]; x q[0];")
    row = {"circuit.path": "p.qasm", "circuit.inputs": "0"}
    blind, failing = row | {"test.input": "+"}, row | {"test.input": "1", "test.expected": "1"}
    flags = (*FAST, "--operators", "noise.inject")
    assert score(*flags, rows=[blind]).statuses == {"control": 1, "survived": 1}
    assert score(*flags, rows=[blind, failing]).statuses["excluded"] == 2
