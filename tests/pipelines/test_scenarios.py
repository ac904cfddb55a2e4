"""The acceptance scenarios, on the real pipeline and the real frameworks."""

from collections import Counter
from math import asin, sin
from pathlib import Path

import pytest

from tests.support.circuits import CASES, HEADER, ghz
from tests.support.runs import ROOT, branch, run_process

TWO_OPERATORS = (
    "--operators",
    "iterations.offbyone,marked_state.bitflip",
    "--mutants_per_row",
    2,
    "--seed",
    777,
)


def chance_of_marked(size, iterations):
    return sin((2 * iterations + 1) * asin(2 ** (-size / 2))) ** 2


def search(state, iterations, **more):
    row = {"grover.marked_state": state, "grover.num_iterations": str(iterations)}
    return row | {"test.expected": state, "test.partition": f"{len(state)}q"} | more


@pytest.fixture(params=[("11", "101"), ("10", "110"), ("11", "0010")], ids="-".join)
def rows(request):
    """The demo's states are palindromes, which hide a fault in bit order. The others are not."""
    return [search(request.param[0], 1), search(request.param[1], 2)]


def verdicts(records):
    return [(record["assert"]["verdict"], record["mutation"]["status"]) for record in records]


@pytest.mark.parametrize("branches", ["qrisp", "cirq,qiskit", "qiskit,cirq,qrisp"])
def test_controls_pass(mutate, rows, branches):
    run = mutate("--operators", "none", "--branches", branches, rows=rows)
    assert run.code == 0
    for row, record in zip(rows, run.records(), strict=True):
        state = row["test.expected"]
        assert record["assert"]["verdict"] == "PASS"
        assert record["consensus"] == {"majority": state, "dissenters": []}
        assert ("single voter" in record["assert"]["message"]) == (branches == "qrisp")
        assert [each["name"] for each in record["branches"]] == branches.split(",")
        chance = chance_of_marked(len(state), int(row["grover.num_iterations"]))
        for each in record["branches"]:
            assert each["probabilities"][state] == pytest.approx(chance, abs=1e-5)
            assert sum(each["counts"].values()) == 1024
    scores = run.summary["mutation"]
    assert (scores["controls"], scores["mutants"]) == (2, 0)
    assert scores["survival_rate"] is scores["mutation_score"] is scores["adjusted_score"] is None


def test_the_demo_runs_with_no_input(mutate):
    run = mutate("--runner=DirectRunner")
    assert run.code == 0
    assert [record["consensus"]["majority"] for record in run.controls] == ["11", "101"]
    assert set(run.summary["by_partition"]) == {"2q", "3q"}
    assert len(run.mutants) == run.summary["mutation"]["mutants"] > 1000
    assert len(run.out.splitlines()) <= 24
    assert "not your tests" in run.out


def test_a_wrong_expectation_fails(mutate, rows):
    state, rows[0]["test.expected"] = rows[0]["test.expected"], "00"
    run = mutate("--operators", "none", rows=rows)
    assert run.code == 3
    assert verdicts(run.records()) == [("FAIL", "control_dissent"), ("PASS", "control")]
    message = run.records()[0]["assert"]["message"]
    assert message == f"All branches agree on {state}, but 00 was expected."


def test_off_by_one_and_bit_flip(mutate, rows):
    run = mutate(*TWO_OPERATORS, rows=rows)
    assert run.code == 0
    found = {(r["mut"]["base_case_id"], r["mut"]["operator"]): r for r in run.mutants}
    survivor = found.pop(("case-001", "iterations.offbyone"))
    assert verdicts(found.values()) == [("FAIL", "killed")] * 3
    assert "a tie" in found["case-000", "iterations.offbyone"]["assert"]["message"]
    size = len(rows[1]["test.expected"])
    distance = abs(chance_of_marked(size, 2) - chance_of_marked(size, 3))
    assert verdicts([survivor]) == [("PASS", "survived")]
    assert survivor["mutation"]["distance"] == pytest.approx(distance, abs=1e-6)
    assert f"{distance:.3g}" in survivor["assert"]["message"]
    scores = run.summary["mutation"]
    assert (scores["controls"], scores["mutants"], scores["survival_rate"]) == (2, 4, 0.25)
    survival = {each["operator"]: each["survival_rate"] for each in run.records("survival")}
    assert survival == {"iterations.offbyone": 0.5, "marked_state.bitflip": 0}


def test_records_repeat_with_any_workers(mutate, rows):
    first = mutate(*TWO_OPERATORS, rows=rows)
    assert mutate(*TWO_OPERATORS, rows=rows).comparable == first.comparable
    assert (
        mutate(*TWO_OPERATORS, "--direct_num_workers=3", rows=rows).comparable == first.comparable
    )


def test_more_controls_leave_the_rate_alone(mutate, rows):
    run = mutate(*TWO_OPERATORS, rows=rows + [row | {"mut.applied": "false"} for row in rows * 2])
    assert (run.summary["mutation"]["controls"], run.summary["mutation"]["survival_rate"]) == (
        6,
        0.25,
    )


def test_a_broken_branch_dissents(mutate, rows):
    run = mutate(
        *TWO_OPERATORS, "--override", "cirq:grover.marked_state=00", "--fail_under", 90, rows=rows
    )
    assert run.code == 3
    assert verdicts(run.controls) == [("DISAGREE", "control_dissent")] * 2
    assert [record["consensus"]["dissenters"] for record in run.controls] == [["cirq"]] * 2
    assert run.records("control_dissent") == run.controls
    assert run.statuses["excluded"] == len(run.mutants) == 4
    assert run.summary["mutation"]["survival_rate"] is None


def test_no_iteration_and_another_length_are_killed(mutate, rows):
    run = mutate("--operators", "iterations.zero,marked_state.lenshift", rows=rows)
    assert run.code == 0
    assert verdicts(run.mutants) == [("FAIL", "killed")] * 6
    assert all(each["status"] == "ok" for record in run.mutants for each in record["branches"])


def test_few_shots_and_mild_noise_survive(mutate, rows):
    rows = [row | {"grover.shots": 1024} for row in rows]
    run = mutate("--operators", "shots.shrink,noise.inject", rows=rows)
    assert run.code == 0
    assert verdicts(run.mutants) == [("PASS", "survived")] * 4
    for record in run.mutants:
        if record["mut"]["operator"] == "noise.inject":
            assert branch(record, "qrisp")["status"] == "unsupported"
            assert "qrisp abstains" in record["assert"]["message"]
            assert 0.001 < record["mutation"]["distance"] < 0.2
        else:
            assert sum(branch(record, "qiskit")["counts"].values()) == 8


@pytest.mark.parametrize("output_format", ["qasm2", "qasm3", "qpy"])
def test_barriers_and_formats_are_equivalent(mutate, rows, output_format):
    columns = {"grover.insert_barriers": "false", "circuit.output_format": output_format}
    run = mutate("--operators", "barriers.toggle,format.swap", rows=[row | columns for row in rows])
    assert verdicts(run.mutants) == [("PASS", "equivalent")] * 4
    swapped = "qasm3" if output_format == "qasm2" else "qasm2"
    changes = {(r["mut"]["original_value"], r["mut"]["mutated_value"]) for r in run.mutants}
    assert changes == {("false", "true"), (output_format, swapped)}


def test_an_operator_without_its_column_says_so(mutate):
    run = mutate("--operators", "shots.shrink,format.swap")
    assert run.mutants == []
    assert "shots.shrink made no mutant for 2 of the cases" in run.out
    assert any("circuit.output_format" in note for note in run.summary["notes"])


def test_rows_that_ask_for_one_mutant(mutate, rows):
    bare = [{name: value for name, value in row.items() if name != "test.expected"} for row in rows]
    matrix = [row | {"mut.applied": applied} for row in bare for applied in (False, *[True] * 6)]
    run = mutate("--seed", 777, rows=matrix)
    assert run.code == 0
    assert [record["test"]["case_id"] for record in run.records()] == [
        f"case-{i:03}" for i in range(14)
    ]
    assert verdicts(run.controls) == [("PASS", "control")] * 2
    assert len({(r["test"]["partition"], r["mut"]["key"]) for r in run.mutants}) == 12
    assert run.statuses["killed"] > 0
    for record in run.mutants:
        assert None not in (
            record["mut"][name] for name in ("gate", "position", "position_interval")
        )
        if record["mutation"]["status"] == "killed":
            assert record["assert"]["verdict"] == "DISAGREE"
            assert record["consensus"]["dissenters"] == ["qiskit"]


def test_a_hidden_control_that_fails_excludes_its_mutant(mutate):
    run = mutate(rows=[search("10", 1, **{"test.expected": "01", "mut.applied": True})])
    assert (run.code, run.statuses) == (3, {"excluded": 1})


@pytest.mark.parametrize("oracle", ["distribution", "top", "exact", "expected"])
def test_a_phase_before_measurement_is_equivalent(mutate, rows, oracle):
    run = mutate("--operators", "gate.add", "--oracle", oracle, rows=rows)
    last = [
        r
        for r in run.mutants
        if "_end" in r["test"]["case_id"] and r["mut"]["gate"] in ("z", "s", "t")
    ]
    assert len(last) == 3 * sum(len(row["test.expected"]) for row in rows)
    assert set(verdicts(last)) == {("PASS", "equivalent")}


def test_a_branch_that_raises_costs_one_case(mutate):
    rows = [search("10", 1), search("110", 2), search("0010", 2)]
    run = mutate("--branches", "qiskit,cirq,raises", "--mutants_per_row", 3, rows=rows)
    assert run.code == 3
    assert verdicts(run.controls) == [("PASS", "control"), ("ERROR", "error"), ("PASS", "control")]
    assert "the simulator gave up" in run.controls[1]["assert"]["message"]
    for record in run.mutants:
        excluded = record["mutation"]["status"] == "excluded"
        assert excluded == (record["mut"]["base_case_id"] == "case-001")


def test_a_tie_never_meets_an_expectation(mutate, write):
    write("ghz.qasm", ghz(3))
    run = mutate("--operators", "none", rows=[{"circuit.path": "ghz.qasm", "test.expected": "000"}])
    assert verdicts(run.records()) == [("FAIL", "control_dissent")]


SURVIVORS = {
    3: {"id z s t cz": 6, "cswap": 5, "swap": 4, "ccx": 2, "x y sx cx": 1},
    5: {"id z s t cz": 10, "cswap": 7, "swap": 6, "ccx": 2, "x y sx cx": 1},
    8: {"id z s t cz": 16, "cswap": 10, "swap": 9, "ccx": 2, "x y sx cx": 1},
}


@pytest.mark.parametrize(("size", "surviving", "added"), [(3, 45, 78), (5, 69, 130), (8, 105, 208)])
@pytest.mark.parametrize("engine", ["auto", "native"])
def test_the_published_figures_of_qmutbench(mutate, write, size, surviving, added, engine):
    """From the data of QMutBench (Mendiluze Usandizaga et al.)."""
    run = mutate("--programs", write("ghz.qasm", ghz(size)), "--engine", engine)
    made = Counter(record["mut"]["operator"] for record in run.mutants)
    assert made == {"gate.add": 38 * size, "gate.remove": size, "gate.replace": 11 + 4 * (size - 1)}
    assert run.summary["by_operator"]["gate.remove"]["survival_rate"] == 0
    fixed = [
        r
        for r in run.mutants
        if r["mut"]["operator"] == "gate.add" and "(" not in r["mut"]["mutated_value"]
    ]
    alive = [record for record in fixed if record["mutation"]["status"] != "killed"]
    assert (len(alive), len(fixed)) == (surviving, added)
    assert {record["mutation"]["status"] for record in alive} == {"equivalent"}
    published = {gate: count for gates, count in SURVIVORS[size].items() for gate in gates.split()}
    assert Counter(record["mut"]["gate"] for record in alive) == published


def test_a_sample_is_weighted_to_all_mutants(mutate, write):
    program = write("ghz.qasm", ghz(8))
    whole = mutate("--programs", program).summary["mutation"]
    run = mutate("--programs", program, "--mutants_per_row", 60)
    sampled = run.summary["mutation"]
    assert "estimated_survival_rate" not in whole
    assert sampled["survival_rate"] < 0.3 < 0.4 < whole["survival_rate"]
    low, high = sampled["estimated_survival_rate_interval"]
    assert low < whole["survival_rate"] < high
    assert sampled["estimated_survival_rate"] > sampled["survival_rate"] + 0.1
    add = next(each for each in run.records("survival") if each["operator"] == "gate.add")
    assert add["ci_low"] < add["estimated_survival_rate"] < add["ci_high"]


def test_config_and_gate_mutants_are_reported_apart(mutate):
    run = mutate("--operators", "gate.remove,iterations.offbyone")
    kinds = run.summary["by_kind"]
    assert (kinds["config"]["mutants"], kinds["config"]["survival_rate"]) == (2, 0.5)
    assert run.summary["mutation"]["mutants"] == kinds["gate"]["mutants"] == len(run.mutants) - 2


def test_a_bad_program_costs_only_itself(mutate, write):
    write("in/good.qasm", ghz(2))
    write("in/bad.qasm", HEADER + "qreg q[1];\nfoo q[0];\n")
    run = mutate("--programs", write("in/notes.txt", "").parent)
    assert run.code == 3
    assert verdicts(run.controls) == [("ERROR", "error"), ("PASS", "control")]
    assert "bad.qasm, line 4: 'foo'" in run.controls[0]["assert"]["message"]
    assert "bad.qasm, line 4" in run.out
    assert run.statuses["killed"] > 0


@pytest.mark.parametrize(("threshold", "code"), [(50, 0), ("50.1%", 1)])
def test_fail_under(mutate, threshold, code):
    assert mutate("--operators", "iterations.offbyone", "--fail_under", threshold).code == code


def test_a_null_score_is_under_any_threshold(mutate):
    assert mutate("--operators", "none", "--fail_under", 0).code == 1


BROKEN_KERNEL = """
import sys
if "loky" in " ".join(sys.orig_argv) and "resource_tracker" not in " ".join(sys.orig_argv):
    from quantum_transforms.engines.statevector import sweep

    sound = sweep.run_jobs

    def broken(jobs, pool, *rest):
        pool.matrices[:] = (0, 1, 1, 0)
        sound(jobs, pool, *rest)

    sweep.run_jobs = broken
"""


def test_the_audit_catches_a_broken_kernel(tmp_path, write):
    site = write("site/sitecustomize.py", BROKEN_KERNEL).parent
    flags = ("--programs", CASES / "cu3_negative_angle.qasm", "--branches", "qiskit")
    run = run_process(tmp_path, *flags, path=[site])
    assert run.code == 3
    assert set(run.statuses) == {"control", "error"}
    assert "The audit failed" in run.out
    assert run.summary["mutation"]["adjusted_score"] is None
    assert (
        run_process(tmp_path, *flags, "--engine", "native", path=[site], run_id="native").code == 0
    )


QASMBENCH = ROOT.parent / "shared/qasmbench"


@pytest.mark.skipif(
    not QASMBENCH.is_dir(), reason="QASMBench's small set is not beside the checkout"
)
def test_qasmbench(mutate):
    run = mutate("--programs", QASMBENCH, "--mutants_per_row", 50)
    failed = [record for record in run.controls if record["mutation"]["status"] != "control"]
    assert [Path(r["test"]["program"]).stem for r in failed] == [
        f"vqe_uccsd_n{n}" for n in (4, 6, 8)
    ]
    assert all(", line " in record["assert"]["message"] for record in failed)
    assert all(each["status"] == "ok" for record in run.controls for each in record["branches"])
    assert sum(run.statuses[status] for status in ("killed", "survived", "equivalent")) == 39 * 50
