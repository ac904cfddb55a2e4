"""Where two features meet: each figure is right or left out, and one bad file costs only itself."""

import json
import os

import pytest

from quantum_transforms.branches.installed import installed_versions
from tests.support.circuits import HEADER, ghz
from tests.support.runs import start_process

FAST = ("--branches", "qiskit")


def test_stopping_at_the_first_kill_reports_no_figure_that_needs_every_row(mutate, write):
    write("p.qasm", HEADER + "qreg q[2]; ry(0.6) q[0]; cx q[0],q[1];")
    row = {"circuit.path": "p.qasm", "circuit.inputs": "0,1"}
    rows = [
        row | {"test.input": "++", "test.partition": "a"},
        row | {"test.input": "00", "test.partition": "b", "test.expected": "00"},
    ]
    whole, early = mutate(*FAST, rows=rows), mutate(*FAST, "--stop_at_first_kill", rows=rows)
    assert early.statuses == whole.statuses
    for short, full in zip(early.mutants, whole.mutants, strict=True):
        stopped = short["mutation"]["killed_by"] == ["case-000"]
        assert short["mutation"]["distance"] == (None if stopped else full["mutation"]["distance"])
    summary = early.summary
    assert summary["mutation"]["expected_score"] is None
    assert summary["by_partition"] == summary["by_oracle"] == {}
    assert [test["own_kills"] for test in summary["suites"][0]["tests"]] == [None, None]


def test_a_near_miss_fails_its_control_even_where_branches_only_sample(mutate, write):
    """The probability of 1 is sin(0.775)^2 = 0.49."""
    resets = "h q[1]; reset q[1];" * 20
    write("p.qasm", f"{HEADER}qreg q[2]; creg c[1]; {resets} ry(1.55) q[0]; measure q[0] -> c[0];")
    rows = [{"circuit.path": "p.qasm", "test.expected": bit, "mut.applied": False} for bit in "10"]
    run = mutate(*FAST, rows=rows)
    assert run.controls[0]["branches"][0]["probabilities"] is None
    assert [record["assert"]["verdict"] for record in run.controls] == ["FAIL", "PASS"]


def test_a_sample_weighs_the_expected_score_too(mutate, write):
    body = "qreg q[4]; ry(0.7) q; cx q[0],q[1]; cx q[2],q[3]; cx q[1],q[2];"
    write("p.qasm", HEADER + body)
    rows = [{"circuit.path": "p.qasm", "test.expected": "0000"}]
    true = mutate(*FAST, rows=rows).summary["mutation"]["expected_score"]
    sample = mutate(*FAST, "--mutants_per_row", 90, rows=rows).summary
    low, high = sample["mutation"]["estimated_expected_score_interval"]
    estimate = sample["mutation"]["estimated_expected_score"]
    assert low < true < high
    assert abs(estimate - true) < abs(sample["mutation"]["expected_score"] - true)
    assert sample["by_oracle"]["expected"]["estimated_adjusted_score"] == pytest.approx(estimate)


def test_config_mutants_follow_the_rules_of_their_suite(mutate, write):
    write("p.qasm", HEADER + "qreg q[1]; x q[0];")
    row = {"circuit.path": "p.qasm", "circuit.inputs": "0"}
    blind, failing = row | {"test.input": "+"}, row | {"test.input": "1", "test.expected": "1"}
    flags = (*FAST, "--operators", "noise.inject")
    assert mutate(*flags, rows=[blind]).statuses == {"control": 1, "survived": 1}
    assert mutate(*flags, rows=[blind, failing]).statuses["excluded"] == 2


def test_a_ready_made_mutant_is_read_alone_and_afresh(mutate, write, tmp_path):
    write("x/Origin_programs/p.qasm", ghz(2))
    write("x/Mutated_programs/Mutants_p/a.qasm", ghz(2) + f"h q[{'9' * 25}];")
    other = write("x/Mutated_programs/Mutants_p/b.qasm", ghz(2).replace("h q", "x q"))
    first = mutate(*FAST, "--mutants", tmp_path / "x")
    assert (first.code, first.statuses) == (3, {"control": 1, "error": 1, "killed": 1})
    before = other.stat()
    other.write_text(ghz(2))
    os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
    again = mutate(*FAST, "--mutants", tmp_path / "x", "--reuse", first.folder)
    assert again.statuses == {"control": 1, "error": 1, "equivalent": 1}


def test_a_program_that_cannot_be_exported_keeps_its_verdicts(mutate, write, tmp_path):
    body = "h q[0]; c[0] = measure q[0]; if (c == 1) { x q[1]; } else { h q[1]; }"
    text = f'OPENQASM 3.0; include "stdgates.inc"; qubit[2] q; bit[11] c; {body}'
    programs = write("else.qasm", text + "c[1] = measure q[1];"), write("ghz.qasm", ghz(2))
    flags = (*FAST, "--programs", *programs, "--mutants_per_row", 4)
    run = mutate(*flags, "--export_mutants", tmp_path / "x")
    assert (run.code, len(run.mutants), len(list((tmp_path / "x").iterdir()))) == (3, 8, 4)
    assert "else.qasm: its mutants were not exported" in run.summary["notes"][-1]
    assert mutate(*flags, "--list", "--export_mutants", tmp_path / "y").code == 3


def test_a_file_name_that_is_not_utf8_is_refused(mutate, write):
    run = mutate("--programs", write("in/caf\udce9.qasm", ghz(2)).parent)
    assert (run.code, "Rename the file" in run.err) == (2, True)


def test_a_hunt_that_could_run_nothing_fails(hunt, write):
    flags = ("--branches", "qrisp", "--family", "noise", "--count", 2)
    assert hunt(*flags).code == hunt(*flags, "--baseline", write("none.json", [])).code == 3


def test_a_closed_output_does_not_change_the_exit_code(write, tmp_path):
    flags = ("--programs", write("bad.qasm", "nonsense"), "--output", tmp_path, *FAST)
    with start_process(*flags) as process:
        process.stdout.close()
        assert process.wait() == 3


def test_an_edit_to_an_editable_package_changes_its_version(write, tmp_path, monkeypatch):
    origin = {"url": (tmp_path / "checkout").as_uri(), "dir_info": {"editable": True}}
    write("site/mine-1.0.dist-info/METADATA", "Name: mine\nVersion: 1.0\n")
    write("site/mine-1.0.dist-info/direct_url.json", json.dumps(origin))
    write("checkout/mine/__init__.py", "sign = 1")
    monkeypatch.syspath_prepend(tmp_path / "site")
    before = installed_versions("mine")
    write("checkout/reports/run/repros/script.py", "")
    assert installed_versions("mine") == before
    write("checkout/mine/__init__.py", "sign = -1")
    assert installed_versions("mine") != before
