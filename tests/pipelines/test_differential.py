"""The differential pipeline, on the real frameworks and on branches with planted faults."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import reference
from tests.support.circuits import CASE_NAMES, CASES, case, ghz, parse
from tests.support.needs import clifft_branch
from tests.support.runs import OWN_POOL, PLUGINS, ROOT
from tests.support.scripts import run_scripts

PACKAGES = {
    "qiskit": {"qiskit", "qiskit_aer"},
    "cirq": {"cirq", "numpy", "sympy"},
    "qrisp": {"qrisp"},
}

WHOLE_ROUTES = ("--routes", "translated,imported,optimised*,exported*")


def assert_scripts_show_their_faults(run):
    paths = [run.folder / finding["script"] for finding in run.findings]
    results = run_scripts(paths)
    for finding, path in zip(run.findings, paths, strict=True):
        nodes = [
            n
            for n in ast.walk(ast.parse(path.read_text()))
            if isinstance(n, ast.Import | ast.ImportFrom)
        ]
        imported = {
            (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
            for node in nodes
        }
        assert imported - sys.stdlib_module_names <= PACKAGES[finding["branch"]]
        code, output = results[str(path)]
        if finding["kind"] == "crash":
            assert code < 0
        elif finding["route"].startswith("exported") and "cannot be read" in str(
            finding["observed"]
        ):
            assert "SystemExit: WRONG EXPORT" in output
        elif finding["kind"] == "refused":
            assert (code, f"{finding['observed'].partition(':')[0]}:" in output) == (1, True), (
                output
            )
        else:
            assert "SystemExit: WRONG" in output, output


def test_the_known_programs_give_their_known_faults(differential):
    run = differential("--programs", CASES, "--routes", "translated,imported")
    assert run.code == 3
    blamed = {
        (Path(program).stem, finding["branch"], finding["route"]): finding["kind"].removesuffix(
            "_result"
        )
        for finding in run.findings
        for program in finding["programs"]
    }
    for name in CASE_NAMES:
        for branch, behaviour in case(name)[1]["as_written"].items():
            assert blamed.get((name, branch, "imported"), "ok") == behaviour, (name, branch)
    for (name, branch, _), kind in blamed.items():
        assert kind != "wrong" or case(name)[1]["as_written"][branch] == "wrong"
    shared = run.records()[CASE_NAMES.index("if_value_too_large")]
    assert shared["consensus"] == {"majority": "10", "dissenters": ["qiskit", "cirq"]}
    assert_scripts_show_their_faults(run)


def test_a_blind_run_finds_and_shrinks_real_faults(differential):
    run = differential("--count", 200, "--routes", "translated,imported")
    wrong = [finding for finding in run.findings if finding["kind"] == "wrong_result"]
    found = {(finding["branch"], *finding["features"]) for finding in wrong}
    assert {("qrisp", "cu1"), ("qrisp", "reset"), ("cirq", "cu3")} <= found
    assert len(found) >= 6
    assert run.summary["differential"]["programs_unexamined"] == 0
    for finding in wrong:
        circuit = parse((run.folder / finding["repro"]).read_text())
        assert len(circuit.gates) <= 8
        assert reference.distance(reference.distribution(circuit), finding["expected"]) < 1e-9
        assert reference.distance(finding["expected"], finding["observed"]) > 1e-3
    assert_scripts_show_their_faults(run)


@pytest.mark.parametrize(
    ("name", "causes"),
    [("drops_phases", [["cp"], ["cu1"]]), ("wrong_sign", [["crx"]]), ("reverses", [["any gates"]])],
)
def test_a_planted_fault_is_caught_and_named(differential, name, causes):
    run = differential("--count", 41, "--family", "conformance", "--branches", f"model,{name}")
    assert {(finding["branch"], finding["kind"]) for finding in run.findings} == {
        (name, "wrong_result")
    }
    assert [finding["features"] for finding in run.findings] == causes
    assert max(finding["gates"] for finding in run.findings) <= 5


def test_a_script_passes_once_its_fault_is_mended(differential, tmp_path):
    run = differential("--programs", CASES / "cu3_negative_angle.qasm", "--branches", "cirq")
    script = (run.folder / run.findings[0]["script"]).read_text()
    assert "cu3(-1.0," in script
    # With this program's input, the opposite angle has the same right answer, and Cirq reads it.
    (mended := tmp_path / "mended.py").write_text(script.replace("cu3(-1.0,", "cu3(1.0,"))
    assert subprocess.run([sys.executable, mended]).returncode == 0


def test_an_included_file_may_have_a_version_line(differential, write):
    write("own.inc", "// Gates.\nOPENQASM 3.0;\ngate flip a { U(pi, 0, 0) a; }")
    program = write("p.qasm", 'OPENQASM 3.0; include "own.inc"; qubit q; flip q;')
    run = differential("--programs", program, "--branches", "model")
    assert (run.code, run.controls[0]["consensus"]["majority"]) == (0, "1")


def test_a_branch_that_can_only_sample_is_not_blamed_for_luck(differential):
    run = differential("--count", 200, "--branches", "sampler")
    assert (run.code, run.findings, run.statuses) == (0, [], {"control": 200})


@pytest.mark.parametrize(
    ("name", "kind"), [("segfaults", "crash"), ("hangs", "timeout"), ("raises", "refused")]
)
def test_crashes_hangs_and_refusals_are_findings(differential, write, name, kind):
    programs = [write(f"ghz{size}.qasm", ghz(size).replace("cx", "//")) for size in (2, 3)]
    run = differential("--programs", *programs, "--branches", name, "--timeout", 1, *OWN_POOL)
    assert [(each["kind"], each["programs"]) for each in run.findings] == [
        (kind, [str(programs[1])])
    ]
    assert run.statuses == {"control": 1, "error": 1}


def test_a_baseline_fails_only_new_faults_and_reports_those_gone(differential, write):
    flags = ("--branches", "drops_phases", "--family", "conformance")
    first = differential(*flags, "--count", 41)
    assert first.code == 3
    same = differential(
        *flags, "--count", 41, "--seed", 9, "--baseline", first.folder / "findings.json"
    )
    assert (same.code, same.summary["differential"]["new"]) == (0, [])
    partial = differential(
        *flags, "--count", 41, "--baseline", write("one.json", first.findings[:1])
    )
    assert (partial.code, partial.summary["differential"]["new"]) == (3, [first.findings[1]["id"]])
    clean = differential(*flags, "--count", 5, "--baseline", first.folder / "findings.json")
    assert (clean.code, len(clean.summary["differential"]["gone"])) == (0, 2)
    assert "Gone since the baseline" in clean.out
    assert "Search on with a larger --count" in (clean.folder / "report.html").read_text()
    assert differential(*flags, "--count", 41, "--reuse", first.folder).findings == first.findings


def test_an_invalid_program_blames_nobody_and_fails_the_run(differential, write):
    run = differential(
        "--programs", write("bad.qasm", ghz(2) + "nonsense;"), "--baseline", write("none.json", [])
    )
    assert (run.code, run.findings) == (3, [])
    assert "bad.qasm, line 8" in run.out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--family", "miror"], "Did you mean 'mirror'?"),
        (["--count", "0"], "--count"),
        (["--baseline", "gone.json"], "--baseline"),
        (["--baseline", CASES / "ghz_tie.json"], "holds no list"),
        (["--branches", "clifft"], "clifft@PATH/bin/python"),
        (["--branches", "qiskit@/no/python"], "is no program"),
        (["--branches", f"nonesuch@{sys.executable}"], "unknown branch 'nonesuch'"),
        (["--routes", "pass:Comutative*", "--branches", "qiskit"], "no route of qiskit matches"),
        (["--routes", "translate", "--branches", "cirq"], "Did you mean 'translated'?"),
        (["--routes", "pass:dephase*", "--branches", "cirq"], "is meant to change"),
        (["--minutes", "soon"], "expected a number"),
        (["--minutes", "1", "--family", "echo"], "--family native"),
        (["--passes", "gone.py"], "is no file"),
        (["--passes", "json", "--branches", "cirq"], "has no pass"),
        (["--passes", "json:Nonesuch", "--branches", "cirq"], "no attribute 'Nonesuch'"),
        (["--matrix", "m.json"], "unknown option '--matrix'"),
    ],
)
def test_bad_usage(differential, flags, words):
    run = differential(*flags)
    assert (run.code, words in run.err) == (2, True)


def test_one_framework_in_two_environments(differential):
    run = differential(
        "--programs",
        CASES / "if_value_too_large.qasm",
        "--branches",
        f"qiskit,old=qiskit@{sys.executable}",
        *WHOLE_ROUTES,
    )
    assert [(each["branch"], each["route"]) for each in run.findings] == [
        ("old", "imported"),
        ("qiskit", "imported"),
    ]
    assert run.summary["versions"]["old: qiskit"] == run.summary["versions"]["qiskit"]


def test_a_crash_in_another_environment_costs_one_case(mutate, write):
    launcher = write(
        "python", f'#!/bin/sh\nPYTHONPATH={ROOT}:{PLUGINS} exec {sys.executable} "$@"\n'
    )
    launcher.chmod(0o755)
    programs = [write(f"ghz{size}.qasm", ghz(size)) for size in (3, 4)]
    run = mutate(
        "--programs",
        *programs,
        "--operators",
        "none",
        "--branches",
        f"segfaults@{launcher}",
        *OWN_POOL,
    )
    assert run.statuses == {"error": 1, "control": 1}
    assert "segmentation fault" in run.controls[0]["assert"]["message"]


@pytest.mark.parametrize("name", ["clifft", "netqmpi"])
def test_the_optional_branches_work_in_both_pipelines(differential, mutate, name):
    given = clifft_branch() if name == "clifft" else name
    assert (
        differential("--count", 34, "--branches", given).summary["differential"]["programs_passed"]
        >= 26
    )
    run = mutate("--branches", f"qiskit,{given}", "--mutated_branch", name, "--mutants_per_row", 30)
    assert (run.code, run.summary["audited_mutants"]) == (0, 8)
    assert all(each["status"] == "ok" for record in run.controls for each in record["branches"])


def test_the_differential_pipeline_finds_the_faults_of_qiskits_importer(differential):
    run = differential(
        "--count", 11, "--family", "language", "--branches", "qiskit", "--routes", "imported"
    )
    wrong = {
        f["features"][0]
        for f in run.findings
        if (f["kind"], f["route"]) == ("wrong_result", "imported")
    }
    assert wrong >= {"slice", "parameters of a user gate out of alphabetical order"}


def test_no_importer_is_blamed_for_another_tools_dialect(differential):
    run = differential(
        "--programs",
        *sorted((ROOT / "tests/circuit/qasm/programs").glob("[bd]r*.qasm")),
        ROOT / "tests/circuit/qasm/programs/device_wide_register.qasm",
        *WHOLE_ROUTES,
    )
    assert (run.code, run.findings, run.statuses) == (0, [], {"control": 3})


def test_a_run_that_could_run_nothing_fails(differential, write):
    flags = ("--branches", "qrisp", "--family", "noise", "--count", 2)
    assert (
        differential(*flags).code
        == differential(*flags, "--baseline", write("none.json", [])).code
        == 3
    )


def test_a_broken_environment_is_one_error_and_nothing_runs(differential, write):
    broken = write("broken/cirq.py", "raise ImportError('libfoo is missing')")
    launcher = write(
        "python", f'#!/bin/sh\nPYTHONPATH={broken.parent} exec {sys.executable} "$@"\n'
    )
    launcher.chmod(0o755)
    run = differential("--count", 3, "--branches", f"cirq@{launcher}")
    assert (run.code, run.folder.exists(), run.err.count("libfoo is missing")) == (2, False, 1)


def test_a_released_baseline_still_knows_its_fault(differential):
    stored = ROOT / "tests/stored/format-1/differential"
    (program,) = stored.glob("repros/*.qasm")
    run = differential(
        "--programs", program, "--branches", "qrisp", "--baseline", stored / "findings.json"
    )
    assert [each["id"] for each in run.findings] == [program.stem]
    assert (run.code, run.summary["differential"]["gone"]) == (0, [])


def test_a_wide_program_is_held_to_the_wide_engines(differential, write):
    run = differential(
        "--programs", write("ghz.qasm", ghz(65)), "--routes", "translated,optimised_1"
    )
    (record,) = run.records()
    statuses = {(each["name"], each["route"]): each["status"] for each in record["branches"]}
    assert record["branches"][0]["probabilities"] == pytest.approx({"0" * 65: 0.5, "1" * 65: 0.5})
    assert statuses["qiskit", "optimised_1"] == statuses["cirq", "translated"] == "ok"
    assert {each["branch"] for each in run.findings} == {"qrisp"}


def test_a_fault_of_a_wide_program_that_needs_no_width_is_shrunk(differential, write):
    program = write("ghz.qasm", ghz(40).replace("measure", "barrier q; measure"))
    run = differential("--programs", program, "--branches", "cirq", "--routes", "imported")
    assert [(each["features"], each["gates"]) for each in run.findings] == [(["barrier"], 0)]
