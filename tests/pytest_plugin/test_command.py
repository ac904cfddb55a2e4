"""The options, the output, and what a run does and does not touch."""

import json
import shutil
import signal
import subprocess
import sys
import time
from importlib import metadata

import psutil
import pytest
from packaging.requirements import Requirement

from pipelines import apply, report
from tests.pytest_plugin.support import BELL, EXACT, PREAMBLE, REMOVALS, removals
from tests.support.runs import ROOT, Run, contents, run_pytest

EXAMPLE = ROOT / "examples/pytest_project"
WEAK = PREAMBLE + "def test_weak():\n    assert Statevector(bell()).probabilities()[0] < 0.9\n"


def sources(folder):
    return {
        path: data for path, data in contents(folder).items() if "__pycache__" not in path.parts
    }


def test_the_example_as_the_readme_shows_it(tmp_path):
    before = sources(EXAMPLE)
    run = run_pytest(EXAMPLE, tmp_path, "--mutate-source=circuits.py", "--mutate-fail-under=99")
    assert (run.code, "5 passed" in run.out, "under --mutate-fail-under" in run.out) == (
        1,
        True,
        True,
    )
    shown = (ROOT / "README.md").read_text().split("```text\n")[2].partition("```")[0]
    assert [line for line in shown.splitlines() if line not in run.out.splitlines()] == ["  ..."]
    assert sources(EXAMPLE) == before
    assert report.main([str(run.folder)]) == 0


def test_plain_pytest_agrees_on_each_mutant_that_is_applied(project, tmp_path, monkeypatch):
    source = BELL.replace("\n", "\r\n").replace("h(0)", "h(0)  # é")
    run = project(source, WEAK, "--mutate-operators=gate.remove,operands.swap,index.shift")
    assert run.statuses == {"control": 1, "killed": 1, "survived": 3, "unviable": 1}
    copy = shutil.copytree(tmp_path / "project", tmp_path / "copy")
    monkeypatch.chdir(copy)
    original = (copy / "circuits.py").read_bytes()
    for mutant in run.mutants:
        arguments = [str(run.folder), mutant["test"]["case_id"]]
        assert apply.main(arguments) == 0
        assert apply.main(arguments) == 2
        plain = subprocess.run([sys.executable, "-B", "-m", "pytest"], capture_output=True)
        assert (plain.returncode == 0) == (mutant["mutation"]["status"] == "survived")
        assert apply.main([*arguments, "--revert"]) == 0
        assert (copy / "circuits.py").read_bytes() == original
    assert apply.main([str(run.folder), "circuits.py:5:gate.remove-9"]) == 2


def test_the_report_for_viewers_has_the_real_source(project):
    run = project(BELL, WEAK, REMOVALS)
    (file,) = json.loads((run.folder / "mutation-report.json").read_text())["files"].values()
    assert (file["language"], file["source"]) == ("python", BELL.lstrip("\n"))
    survivor = next(each for each in file["mutants"] if each["status"] == "Survived")
    start, end = survivor["location"].values()
    line = file["source"].splitlines()[start["line"] - 1]
    assert line[start["column"] - 1 : end["column"] - 1] == "circuit.cx(0, 1)"
    assert survivor["replacement"] == "pass"


def test_a_module_is_scored_under_xdist_and_its_reports_stay_the_users(write, tmp_path):
    write("project/src/package/__init__.py", "")
    write("project/src/package/circuits.py", BELL)
    write("project/tests/test_it.py", EXACT.replace("from circuits", "from package.circuits"))
    settings = "[pytest]\npythonpath = src\naddopts = -n 2 --junitxml=own.xml -W error"
    folder = write("project/pytest.ini", settings).parent
    run = run_pytest(folder, tmp_path, "--mutate-source=package.circuits", REMOVALS)
    assert (run.code, list(removals(run).values())) == (0, ["killed", "killed"])
    assert {each["mut"]["file"] for each in run.mutants} == {"src/package/circuits.py"}
    assert 'failures="0" skipped="0" tests="1"' in (folder / "own.xml").read_text()


def test_an_installed_module_is_scored(write, tmp_path):
    tests = """
from qiskit.quantum_info import Statevector
from qiskit.synthesis import adder_ripple_c04

def test_it():
    state = Statevector.from_int(0b011, 16).evolve(adder_ripple_c04(1))
    assert state.probabilities()[0b101] > 0.99
"""
    name = "--mutate-source=qiskit.synthesis.arithmetic.adders.cdkm_ripple_carry_adder"
    run = run_pytest(write("project/test_it.py", tests).parent, tmp_path, name, REMOVALS)
    assert (run.code, run.statuses["killed"] >= 3) == (0, True)


def test_marks_in_an_installed_package_are_found_and_it_is_not_changed(
    write, tmp_path, monkeypatch
):
    marked = BELL.replace("def bell", "from quantum_transforms import mutate\n@mutate\ndef bell")
    installed = write("project/.venv/site-packages/circuits.py", marked)
    write("project/pytest.ini", "[pytest]\npythonpath = .venv/site-packages")
    monkeypatch.chdir(folder := write("project/test_it.py", EXACT).parent)
    run = run_pytest(folder, tmp_path, "--mutate", REMOVALS)
    assert list(removals(run).values()) == ["killed", "killed"]
    assert apply.main([str(run.folder), run.mutants[0]["test"]["case_id"]]) == 2
    assert installed.read_text() == marked


def test_it_needs_only_the_packages_that_its_requirements_list(project, write, monkeypatch):
    listed = (ROOT / "requirements-pytest.txt").read_text()
    wanted = [Requirement(each) for each in metadata.requires("quantum-transforms")]
    others = {each.name for each in wanted if not each.marker and f"\n{each.name}>" not in listed}
    others -= {"qiskit", "scipy"}
    modules = [
        name for name, homes in metadata.packages_distributions().items() if others & set(homes)
    ]
    assert {"apache_beam", "numba", "cirq"} <= set(modules)
    hiding = write(
        "hiding/sitecustomize.py", f"import sys; sys.modules |= dict.fromkeys({modules})"
    )
    monkeypatch.setenv("PYTHONPATH", str(hiding.parent))
    run = project(BELL, WEAK, REMOVALS)
    assert list(removals(run).values()) == ["killed", "weak_assertion"]
    command = [
        sys.executable,
        "-m",
        "pipelines",
        "apply",
        run.folder,
        "circuits.py:5:gate.remove-1",
    ]
    assert subprocess.run(command, cwd=hiding.parents[1] / "project").returncode == 0


def test_marks_choose_functions(write, tmp_path):
    marked = BELL.replace("def bell", "from quantum_transforms import mutate\n@mutate\ndef bell")
    others = "def plain(qc):\n    qc.x(0)\n@mutate\ndef never(qc):\n    qc.y(0)\n"
    others += "@mutate\ndef classical():\n    return 1\n"
    write("project/circuits.py", marked + others)
    run = run_pytest(write("project/test_it.py", EXACT).parent, tmp_path, "--mutate", REMOVALS)
    assert removals(run) == {
        "circuit.h(0)": "killed",
        "circuit.cx(0, 1)": "killed",
        "qc.y(0)": "not_reached",
    }
    assert "No test calls circuits.never" in run.out
    assert "circuits.classical has no mutants" in run.out


def test_only_changed_lines_are_scored(project, write, tmp_path):
    folder = write("project/circuits.py", BELL.lstrip("\n").replace("cx(0, 1)", "cz(0, 1)")).parent
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "first"]):
        subprocess.run([*git, *command], cwd=folder, check=True, capture_output=True)
    run = project(BELL, EXACT, "--mutate-diff=HEAD")
    assert {each["mut"]["original_value"] for each in run.mutants} == {"circuit.cx(0, 1)"}
    subprocess.run([*git, "commit", "-am", "second"], cwd=folder, check=True, capture_output=True)
    run = project(BELL, EXACT, "--mutate-diff=HEAD", "--mutate-fail-under=90", "--mutate-run-id=s")
    assert (run.code, "No line with a mutant has changed" in run.out) == (0, True)


def test_a_sample_estimates_the_whole(project):
    run = project(BELL, EXACT, "--mutate-sample=3", "--mutate-operators=gate.add,gate.remove")
    top = run.summary["mutation"]
    assert (top["mutants"], top["population"], "Estimated adjusted score" in run.out) == (
        3,
        7,
        True,
    )


@pytest.mark.parametrize(
    ("flag", "complaint"),
    [
        ("--mutate-fail-under=nan", "expected a percentage"),
        ("--mutate-source=nowhere", "no file, folder or installed module"),
        ("--mutate-source=broken.py", "broken.py cannot be read as Python: SyntaxError"),
        ("--mutate-operators=gate.remov", "Did you mean 'gate.remove'?"),
        ("--mutate-workers=0", "--mutate-workers: got"),
        ("--mutate-diff=nowhere", "--mutate-diff: got 'nowhere'"),
    ],
)
def test_bad_options_are_refused_before_any_test(project, flag, complaint):
    run = project(BELL, EXACT, flag, broken="def (")
    assert (run.code, complaint in run.err, "passed" in run.out) == (4, True, False)


@pytest.mark.parametrize(
    ("tests", "complaint"),
    [
        (EXACT + "def test_broken():\n    assert 0\n", "must pass unmutated"),
        ("def test_other():\n    assert 1\n", "no test imports circuits.py"),
    ],
)
def test_there_is_no_score_without_tests_that_pass_and_import_it(project, tests, complaint):
    run = project(BELL, tests)
    assert (run.code, complaint in run.out, run.folder.exists()) == (1, True, False)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes_and_leaves_no_process(write, tmp_path, how):
    waiting = """
import pathlib, time

def test_waits():
    circuit = bell()
    while "swap" in circuit.count_ops() and not pathlib.Path("go").exists():
        pathlib.Path("waiting").touch()
        time.sleep(0.05)
    assert is_bell(circuit)
"""
    write("project/circuits.py", BELL)
    folder = write("project/test_it.py", PREAMBLE + waiting).parent
    command = [sys.executable, "-m", "pytest", "--mutate-source=circuits.py", "--mutate-workers=1"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while not (folder / "waiting").exists():
            assert process.poll() is None
            time.sleep(0.05)
        workers = [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(folder)]
        process.send_signal(how)
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert len(workers) > 2
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    (folder / "go").touch()
    again = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    (run,) = (Run(again.returncode, each) for each in (folder / "reports").iterdir())
    assert (run.code, run.statuses["killed"], len(run.mutants)) == (0, 13, 15)
    assert 5 <= run.summary["reused"]["mutants"] < 15
    finished = [*command, f"--mutate-run-id={run.folder.name}"]
    assert subprocess.run(finished, cwd=folder, capture_output=True).returncode == 4
