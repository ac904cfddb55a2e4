"""The notebook API and the examples."""

import runpy
from collections import Counter
from math import pi

import cirq
import pytest
import qrisp
import sympy
from qiskit import QuantumCircuit, QuantumRegister
from qiskit.circuit import Parameter

import quantum_transforms as qt
from quantum_transforms import score_circuits
from tests.support.runs import ROOT, run_pytest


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


def test_the_beam_example(tmp_path):
    assert run_pytest(ROOT / "examples/beam_pipeline", tmp_path).code == 0


def test_the_adder_example(tmp_path, capsys):
    runpy.run_path(str(ROOT / "examples/adder/mend.py"))["mend"](tmp_path)
    assert capsys.readouterr().out.endswith("to 100%.\n")


def turn_in(framework):
    if framework == "qiskit":
        circuit = QuantumCircuit(QuantumRegister(1, "data"))
        circuit.rx(Parameter("t") * pi, 0)
    elif framework == "cirq":
        circuit = cirq.Circuit(cirq.X(cirq.LineQubit(0)) ** sympy.Symbol("t"))
    else:
        circuit = qrisp.QuantumCircuit(1)
        circuit.rx(sympy.Symbol("t") * pi, 0)
    return circuit


@pytest.mark.parametrize("framework", ["qiskit", "cirq", "qrisp"])
def test_score_circuits_binds_parameters(framework, tmp_path):
    tests = [
        {"circuit.parameters": {"t": 0}, "test.expected": "0"},
        {"circuit.parameters": {"t": 1}, "test.expected": "1"},
        {"circuit.parameters": {"t": 0.5}, "test.expected": {"0": 0.5, "1": 0.5}},
    ]
    options = {"output": tmp_path, "operators": "gate.remove", "oracle": "expected"}
    records = list(score_circuits(turn_in(framework), tests, **options).records())
    assert Counter(r["mutation"]["status"] for r in records) == {"control": 3, "killed": 1}
    assert records[-1]["mutation"]["killed_by"] == ["case-001", "case-002"]
    (unbound,) = score_circuits(turn_in(framework), output=tmp_path).records()
    assert "unbound parameter t" in unbound["assert"]["message"]
    assert "circuit.parameters" in unbound["assert"]["message"]


def test_a_wide_circuit_is_scored_and_reported(tmp_path):
    circuit = QuantumCircuit(60)
    circuit.x(0)
    for qubit in range(59):
        circuit.cx(qubit, qubit + 1)
    rows = [{"test.expected": "1" * 60}]
    flags = {"operators": "gate.remove", "oracle": "expected", "branches": "qiskit,cirq"}
    result = score_circuits(circuit, rows, output=tmp_path, **flags)
    assert Counter(result.to_pandas()["mutation.status"])["killed"] == 60
    assert next(tmp_path.glob("*/report.html")).stat().st_size
