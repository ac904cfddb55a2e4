"""Builders of every shape get the result that the first line of their file states."""

from pathlib import Path

import pytest

from tests.pytest_plugin.support import by_edit, removals
from tests.support.runs import run_pytest

PROJECTS = Path(__file__).with_name("projects")


@pytest.fixture
def marked(write, tmp_path):
    def run(name, *flags):
        file = write("project/test_it.py", (PROJECTS / f"{name}.py").read_text())
        found = run_pytest(file.parent, tmp_path, "--mutate", *flags)
        assert found.code == 0, found.out + found.err
        return found

    return run


@pytest.mark.parametrize("name", ["asserts_nothing", "marked_class"])
def test_a_test_that_checks_no_circuit_kills_nothing(marked, name):
    run = marked(name)
    assert set(run.statuses) == {"control", "survived", "unviable"}
    assert run.summary["mutation"]["adjusted_score"] == 0
    assert set(removals(run).values()) == {"weak_assertion"}


@pytest.mark.parametrize(
    "name", ["cached_circuit", "changes_its_argument", "two_sizes", "unnamed_register"]
)
def test_an_exact_test_kills_each_removal(marked, name):
    assert list(removals(marked(name)).values()) == ["killed", "killed"]


def test_a_second_size_does_not_lower_the_score(marked):
    assert marked("two_sizes").summary["mutation"]["adjusted_score"] == 1


def test_each_shape_of_builder_is_scored(marked):
    run = marked("builder_shapes", "--mutate-operators=gate.remove,bound.shift")
    killers = {test for each in run.mutants for test in each["mutation"]["killed_by"]}
    assert {name.partition("::test_")[2] for name in killers} >= {
        "ansatz",
        "in_place",
        "generator",
        "ghz50",
        "adder16",
    }
    # The reference state is built on import by the very helper that two builders use.
    helper = [each for each in run.mutants if each["mut"]["line"] < 22]
    assert [each["mutation"]["status"] for each in helper] == ["killed", "killed"]


def test_a_library_gate_is_scored(marked):
    assert set(removals(marked("library_gate")).values()) == {"killed"}


def test_pennylane_is_scored(marked):
    found = by_edit(marked("in_pennylane"))
    assert found["qml.CNOT([0, 1])", "pass"]["status"] == "killed"
    # The expectation of Z is the cosine, which is even.
    negated = found["qml.RY(t, 0)", "qml.RY(-t, 0)"]
    assert (negated["reason"], negated["distance"]) == (
        "weak_assertion",
        pytest.approx(0.342898, abs=1e-6),
    )


def test_qrisp_in_its_usual_style_is_scored(marked):
    run = marked("in_qrisp", "--mutate-workers=1")
    assert removals(run) == {"a[:] = x": "killed", "b[:] = y": "killed"}


def test_single_precision_passes_and_eight_flips_are_none(marked):
    statuses = {
        after: each["reason"] or each["status"]
        for (_, after), each in by_edit(marked("single_precision")).items()
    }
    line = "return cirq.Circuit([cirq.ControlledOperation(q[:6], cirq.{}(q[6]))] * {})"
    assert statuses[line.format("X", 8)] == "not_reached"
    assert statuses[line.format("Z", 7)] == "killed"


def test_each_correction_of_an_unmeasured_qubit_is_needed(marked):
    found = removals(marked("unmeasured_qubit"))
    assert [status for line, status in found.items() if "classical" in line] == ["killed"] * 2


METHODS = """
from qiskit import QuantumCircuit
from qiskit.circuit import Gate

def logged(function):
    return lambda *arguments: function(*arguments)

class Pair(Gate):
    def __init__(self):
        super().__init__("pair", 2, [])

    def _define(self):
        circuit = QuantumCircuit(2)
        circuit.h(0)
        self._join(circuit)
        self.definition = circuit

    @staticmethod
    @logged
    def _join(circuit):
        control = 0
        def inner():
            circuit.cx(control, 1)
        inner()
"""


def test_methods_closures_and_decorated_functions_are_mutated(project):
    tests = """
        from circuits import Pair
        from qiskit.quantum_info import Statevector

        def test_it():
            assert Statevector(Pair()).equiv([2**-0.5, 0, 0, 2**-0.5])
    """
    found = removals(project(METHODS, tests, "--mutate-operators=gate.remove"))
    lines = ["circuit.h(0)", "self._join(circuit)", "circuit.cx(control, 1)", "inner()"]
    assert found == dict.fromkeys(lines, "killed")
