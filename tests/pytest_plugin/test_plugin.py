"""`pytest --mutate`, on real projects in processes of their own."""

import pytest

from tests.support.runs import ROOT, run_pytest


@pytest.mark.parametrize("threshold", ["nan", "-1", "101"])
def test_a_threshold_that_is_no_percentage_is_refused(tmp_path, threshold):
    example = ROOT / "examples/pytest_project"
    run = run_pytest(example, tmp_path, "--mutate", f"--mutate-fail-under={threshold}")
    assert (run.code, "expected a percentage" in run.err) == (4, True)


def test_the_pytest_example(tmp_path):
    run = run_pytest(
        ROOT / "examples/pytest_project", tmp_path, "--mutate", "--mutate-fail-under", 99
    )
    assert (run.code, "5 passed" in run.out, "under --mutate-fail-under" in run.out) == (
        1,
        True,
        True,
    )
    status = {
        r["test"]["case_id"].removeprefix("circuits."): r["mutation"]["status"] for r in run.mutants
    }
    assert status["ghz-0__remove_1_cx"] == status["half_adder-0__remove_0_ccx"] == "killed"
    # The first test never looks at the balance, and the second never at a phase.
    assert status["ghz-0__remove_0_h"] == status["half_adder-0__add_end0_z"] == "survived"
    assert status["ghz-0__add_end0_z"] == status["half_adder-0__add_0_id"] == "equivalent"
    assert (run.folder / "report.html").exists()


PROJECT = """
import itertools, pathlib, pytest
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector
from quantum_transforms import mutate

def marked(name):
    def build():
        circuit = QuantumCircuit(1)
        circuit.x(0)
        circuit.id(0)
        return circuit
    build.__qualname__ = name
    return mutate(inputs=[])(build)

plain, shared, shaky = map(marked, ("plain", "shared", "shaky"))
in_parts, never, early = map(marked, ("in_parts", "never", "early"))
early()
turns = itertools.count()

def is_one(circuit):
    return Statevector(circuit) == Statevector([0, 1])

@pytest.fixture(autouse=True)
def log(request):
    with pathlib.Path("log").open("a") as file:
        print(request.node.name, file=file)

@pytest.fixture(scope="module")
def cached():
    return shared()

def test_first():
    assert is_one(plain())

def test_second():
    assert is_one(plain())

def test_unrelated():
    assert turns

def test_sets_up(cached):
    assert cached.num_qubits == 1

def test_gets_it_cached(cached):
    assert is_one(cached)

def test_flaky():
    assert is_one(shaky()) or next(turns) % 2

def test_subtests(subtests):
    with subtests.test():
        assert is_one(in_parts())
"""


def test_the_plug_in_reruns_only_what_it_must(write, tmp_path):
    folder = write("project/test_it.py", PROJECT).parent
    run = run_pytest(folder, tmp_path, "--mutate", "--mutate-operators", "gate.remove")
    found = {r["test"]["case_id"].removeprefix("test_it."): r["mutation"] for r in run.records()}
    assert found["plain-0__remove_0_x"]["killed_by"] == ["test_it.py::test_first"]
    assert found["shared-0__remove_0_x"]["killed_by"] == ["test_it.py::test_gets_it_cached"]
    assert found["in_parts-0__remove_0_x"]["status"] == "killed"
    assert found["plain-0__remove_1_id"]["status"] == "equivalent"
    assert (found["shaky-0__remove_0_x"]["status"], found["early-0"]["status"]) == (
        "survived",
        "error",
    )
    assert run.summary["pytest"]["flaky_tests"] == ["test_it.py::test_flaky"]
    assert "No test calls test_it.never" in run.out
    assert "7 passed" in run.out
    # Once as usual and once as the control; the first of the two then kills, and again to be sure.
    runs = (folder / "log").read_text().split()
    assert [runs.count(f"test_{name}") for name in ("first", "second", "unrelated")] == [4, 2, 1]


def test_the_plug_in_needs_its_flag_and_passing_tests(write, tmp_path):
    folder = write("project/test_it.py", PROJECT).parent
    assert run_pytest(folder, tmp_path).code == 0
    assert len((folder / "log").read_text().split()) == 7
    write("project/test_broken.py", "def test_broken():\n    assert 0\n")
    run = run_pytest(folder, tmp_path, "--mutate")
    assert (run.code, "must pass unmutated" in run.out, run.folder.exists()) == (1, True, False)
