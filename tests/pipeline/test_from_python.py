"""The notebook API, the matchers, the pytest plug-in and the examples."""

import runpy
import subprocess
import sys

import cirq
import numpy as np
import pytest
import qrisp
from qiskit import QuantumCircuit
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator

import quantum_transforms as qt
from quantum_transforms.branches.native import read_native
from quantum_transforms.engine.exact import exact_distribution
from quantum_transforms.limits import Limits
from tests.support import reference
from tests.support.runs import ROOT, Run


def three_circuits():
    in_qiskit = QuantumCircuit(2)
    in_qiskit.x(0)
    in_qiskit.cz(0, 1)
    a, b = cirq.NamedQubit("a"), cirq.NamedQubit("b")
    in_qrisp = qrisp.QuantumCircuit(2)
    in_qrisp.x(0)
    in_qrisp.cz(0, 1)
    return {"qiskit": in_qiskit, "cirq": cirq.Circuit(cirq.X(a), cirq.CZ(a, b)), "qrisp": in_qrisp}


def test_circuits_of_each_framework_give_one_result(tmp_path):
    result = qt.score_circuits(three_circuits(), output=tmp_path, oracle="exact")
    table = result.to_pandas()
    assert set(table[~table["mut.applied"]]["consensus.majority"]) == {"10"}
    scores = list(result.summary["by_program"].values())
    assert scores[0] == scores[1] == scores[2]
    assert len(table) == 3 * (1 + scores[0]["mutants"])
    assert "gate.replace" in repr(result)
    assert "<table>" in result._repr_html_()
    assert qt.RunResult(result.folder.path).score == result.score == 1


def test_tests_and_mistakes_in_a_notebook(tmp_path):
    circuit = three_circuits()["qiskit"]
    tests = [{"circuit.inputs": [0, 1], "test.input": "00", "test.expected": "10"}]
    weak = qt.score_circuits(circuit, tests, output=tmp_path, oracle="expected")
    assert (
        weak.score
        < qt.score_circuits(
            circuit, tests + weak.suggested_tests, output=tmp_path, oracle="expected"
        ).score
        == 1
    )
    assert "got a int" in repr(qt.score_circuits(7, output=tmp_path))
    with pytest.raises(qt.UsageError, match="unknown circuit 'other'"):
        qt.score_circuits(circuit, [{"circuit.path": "other"}], output=tmp_path)


@pytest.mark.parametrize("seed", range(8))
def test_random_qiskit_and_cirq_circuits_survive_the_round_trip(seed):
    theirs = random_circuit(4, 6, seed=seed)
    native = read_native(theirs, Limits())
    assert Operator(native.rebuild(native.circuit)) == Operator(theirs)
    theirs = cirq.testing.random_circuit(cirq.GridQubit.rect(2, 2), 8, 1, random_state=seed)
    a, b, c, _ = cirq.GridQubit.rect(2, 2)
    theirs += [
        cirq.X(a) ** 0.3,
        cirq.FSimGate(1, 2)(a, b),
        cirq.CCZ(a, b, c) ** 0.4,
        cirq.ry(1)(c).controlled_by(a, control_values=[0]),
    ]
    native = read_native(theirs, Limits())
    assert np.allclose(
        cirq.unitary(native.rebuild(native.circuit)), cirq.unitary(theirs), atol=1e-7
    )


def test_cirq_measurements_keep_their_meaning():
    a, b, c = cirq.LineQubit.range(3)
    theirs = cirq.Circuit(
        cirq.X(a), cirq.measure(a, key="m"), cirq.X(b).with_classical_controls("m"), cirq.reset(a)
    )
    theirs += cirq.measure(c, b, a, key="out", invert_mask=(True,))
    native = read_native(theirs, Limits())
    assert exact_distribution(native.circuit).likeliest() == {"1110": 1}
    assert cirq.Simulator().run(native.rebuild(native.circuit)).measurements["out"].tolist() == [
        [1, 1, 0]
    ]


def test_a_qrisp_variable_is_measured_alone():
    first, second = qrisp.QuantumFloat(2), qrisp.QuantumFloat(2)
    first[:] = 3
    qrisp.h(second[0])
    product = first * second
    found = exact_distribution(read_native(product, Limits()).circuit)
    width = product.size
    assert reference.distance(found, {"0" * width: 0.5, "11".ljust(width, "0"): 0.5}) < 1e-6


@pytest.mark.parametrize(
    "matcher",
    [
        qt.has_verdicts({"a": "PASS"}),
        qt.has_verdicts({"b": "FAIL"}),
        qt.has_statuses({"a": "control"}),
        qt.all_controls_pass(),
    ],
)
def test_the_matchers_can_fail(matcher):
    record = {
        "test": {"case_id": "a"},
        "mut": {"applied": False},
        "mutation": {"status": "control_dissent"},
    }
    with pytest.raises(AssertionError):
        matcher([record | {"assert": {"verdict": "FAIL", "message": ""}}])


@pytest.mark.parametrize("score", [None, 0.4])
def test_the_score_matcher_can_fail(score):
    with pytest.raises(AssertionError, match="adjusted_score"):
        qt.has_score(at_least=0.5)([{"adjusted_score": score}])


def run_pytest(folder, output, *flags):
    where = (
        "--mutate-output",
        output,
        "--mutate-run-id",
        "r",
        "--rootdir",
        folder,
        "-p",
        "no:cacheprovider",
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *map(str, (*where, *flags)), "."],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    return Run(done.returncode, output / "r", done.stdout, done.stderr)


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


def test_the_beam_example(tmp_path):
    assert run_pytest(ROOT / "examples/beam_pipeline", tmp_path).code == 0


def test_the_adder_example(tmp_path, capsys):
    runpy.run_path(str(ROOT / "examples/adder/mend.py"))["mend"](tmp_path)
    assert capsys.readouterr().out.endswith("to 100%.\n")
