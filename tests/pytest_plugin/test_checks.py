"""A failed check kills, a crash does not, and a flaky test is not believed."""

import pytest

from tests.pytest_plugin.support import BELL, PREAMBLE, REMOVALS, by_edit, removals
from tests.support.runs import run_pytest

# Each builder gives an empty circuit without its gate, which each test meets in its own way.
WAYS = {
    "assert": ("assert circuit.data", "killed"),
    "numpy": ("numpy.testing.assert_equal(len(circuit), 1)", "killed"),
    "unittest": ("unittest.TestCase().assertEqual(len(circuit), 1)", "killed"),
    "fail": ("circuit.data or pytest.fail('empty')", "killed"),
    "raises": ("with pytest.raises(ZeroDivisionError):\n        1 / (len(circuit) - 1)", "killed"),
    "helper": ("helpers.is_filled(circuit)", "killed"),
    "subtest": ("with subtests.test():\n        assert circuit.data", "killed"),
    "missing_outcome": ("assert circuit.count_ops()['x'] == 1", "killed"),
    "outcome_first": ("count = circuit.count_ops()['x']\n    assert count", "killed"),
    "other_size": ("assert numpy.allclose([1] * (3 - len(circuit)), [1, 1])", "killed"),
    "lookup_alone": ("circuit.count_ops()['x']", "unviable"),
    "refused": ("assert Statevector([1, 0] * (3 - len(circuit))).evolve(circuit, [1])", "unviable"),
    "own_assert": ("insist(circuit)", "unviable"),
    "own_check": ("check_filled(circuit)", "unviable"),
    "other_source": ("runner.checkerboard(circuit)", "unviable"),
    "own_error": ("assert first_gate(circuit)", "unviable"),
}


def test_checks_kill_and_crashes_do_not(project):
    source = (
        "from qiskit import QuantumCircuit\n"
        "def insist(circuit):\n    assert circuit.data\n"
        "check_filled = lambda circuit: insist(circuit)\n"
        "def first_gate(circuit):\n    return circuit.data[0]\n"
    )
    tests = PREAMBLE + "import helpers, runner, numpy, unittest\n"
    for name, (check, _) in WAYS.items():
        source += f"def with_{name}():\n    qc = QuantumCircuit(1)\n"
        source += f"    qc.x(0)  # {name}\n    return qc\n"
        tests += f"def test_{name}(subtests):\n    circuit = with_{name}()\n    {check}\n"
    helpers = "def is_filled(circuit):\n    assert circuit.data\n"
    runner = helpers.replace("is_filled", "checkerboard")
    found = removals(project(source, tests, REMOVALS, helpers=helpers, runner=runner))
    assert {line.partition("# ")[2]: status for line, status in found.items()} == {
        name: status for name, (_, status) in WAYS.items()
    }


OTHER_CHECKS = {
    "a wide fixture's end": """
@pytest.fixture(scope="module")
def shared():
    yield (circuit := bell())
    assert is_bell(circuit)

def test_it(shared):
    assert shared.num_qubits == 2
""",
    "a test that changes its wide fixture": """
@pytest.fixture(scope="module")
def shared():
    return bell()

def test_it(shared):
    shared.z(0)
    assert len(shared) >= 3
""",
    "cases that the circuit gives": """
@pytest.mark.parametrize("place", range(3 - len(bell())))
def test_it(place):
    assert place == 0
""",
    "a strict xfail": """
@pytest.mark.xfail(strict=True)
def test_it():
    assert len(bell()) == 1
""",
    "a doctest": '''
def shown():
    """
    >>> len(bell())
    2
    """
''',
}


@pytest.mark.parametrize("check", OTHER_CHECKS)
def test_whatever_fails_plain_pytest_by_a_check_kills(project, check):
    run = project(BELL, PREAMBLE + OTHER_CHECKS[check], REMOVALS, "--doctest-modules")
    assert list(removals(run).values()) == ["killed", "killed"]


def test_a_file_that_is_only_named_like_a_test_is_source(write, tmp_path):
    write("project/src/swap_test.py", BELL + "def run():\n    assert len(bell()) == 2\n")
    tests = write(
        "project/test_it.py", "from src.swap_test import run\ndef test_it():\n    run()\n"
    )
    run = run_pytest(tests.parent, tmp_path, "--mutate-source=src", REMOVALS)
    assert list(removals(run).values()) == ["unviable", "unviable"]


def test_a_check_outweighs_an_earlier_crash(project):
    tests = "def test_a():\n    bell().data[1]\ndef test_b():\n    assert is_bell(bell())\n"
    found = by_edit(project(BELL, PREAMBLE + tests, REMOVALS))
    assert [each["killed_by"] for each in found.values()] == [["test_it.py::test_b"]] * 2


def test_a_score_of_few_mutants_does_not_stand_alone(project):
    tests = "def test_it():\n    names = [gate.name for gate in bell().data]\n"
    tests += (
        "    names[1], [0][len(names) - 2], [0][names.count('h') - 1]\n    assert 'cx' in names\n"
    )
    run = project(BELL, PREAMBLE + tests, "--mutate-operators=gate.add,gate.remove,control.drop")
    sentence = "100.0%, but only 1 of 8 mutants could be scored"
    assert sentence in run.out
    assert all(
        sentence in (run.folder / name).read_text() for name in ("summary.md", "report.html")
    )


COUNTING = """
import pathlib

def turn():
    file = pathlib.Path("turns")
    with file.open("a") as turns:
        turns.write(".")
    return len(file.read_text())
"""
FLAKY = {
    "on mutants, by turns": "import itertools\nturns = itertools.count()\n"
    "def test_flaky():\n    assert is_bell(bell()) or next(turns) % 2\n",
    "on any code, now and then": COUNTING
    + "def test_flaky():\n    bell()\n    assert turn() % 5 not in (3, 4)\n",
    "on any code, at random": COUNTING
    + "import random\n"
    + "def test_flaky():\n    circuit = bell()\n"
    + "    assert turn() == 1 or (is_bell(circuit) and random.random() < 0.5)\n",
}


@pytest.mark.parametrize("way", FLAKY)
def test_a_flaky_test_is_named_and_kills_nothing(project, way):
    run = project(BELL, PREAMBLE + FLAKY[way], "--mutate-workers=1")
    assert run.summary["pytest"]["flaky_tests"] == ["test_it.py::test_flaky"]
    assert (run.summary["mutation"]["killed"], "test_flaky is flaky" in run.out) == (0, True)


def test_a_test_with_too_few_shots_for_one_mutant_still_kills_the_others(project):
    tests = """
import itertools
turns = itertools.count()

def test_it():
    circuit = bell()
    assert "h" in circuit.count_ops()
    assert is_bell(circuit) or next(turns) % 2
"""
    run = project(BELL, PREAMBLE + tests, REMOVALS)
    assert removals(run) == {"circuit.h(0)": "killed", "circuit.cx(0, 1)": "too_few_shots"}
    assert run.summary["pytest"]["flaky_tests"] == []


@pytest.mark.parametrize("body", ["bell(); assert turn() == 1", "assert turn() == 1; bell()"])
def test_a_test_that_passes_only_once_excludes_its_mutants(project, body):
    tests = f"{COUNTING}def test_once():\n    {body}\n"
    run = project(BELL, PREAMBLE + tests, REMOVALS)
    assert (run.code, run.statuses) == (1, {"control_dissent": 1, "excluded": 2})
    assert "test_it.py::test_once passed in your session" in run.out


def test_one_stall_is_no_kill(project):
    tests = """
import time

def test_it():
    if len(bell()) == 1 and turn() == 1:
        time.sleep(60)
"""
    run = project(BELL, PREAMBLE + COUNTING + tests, REMOVALS, "--mutate-workers=1")
    assert run.statuses == {"control": 1, "survived": 2}
