"""The edits that are made of each way to write a circuit."""

import ast
import importlib.util
import textwrap
from pathlib import Path
from random import Random

import pytest

from quantum_transforms.mutation.source.files import read_module
from quantum_transforms.mutation.source.module import Function, Module
from quantum_transforms.mutation.source.mutants import SOURCE_OPERATORS, find_mutants, mutated_text
from quantum_transforms.mutation.source.references import is_constant

IMPORTS = """
import cirq, math, numpy as np, pennylane as qml
from qiskit import QuantumCircuit
from qiskit.circuit.library import HGate, RXGate
from qrisp import QuantumFloat, control, cx, h, invert, rz
"""


def edits(code, imports=IMPORTS):
    """By operator, the lines that a function's body gets."""
    text = f"{imports}\ndef build(qc, q, a, b, t):\n{textwrap.indent(code, '    ')}\n"
    found = {}
    for mutant in find_mutants(Module(text)):
        ast.parse(mutated_text(text, mutant))
        found.setdefault(mutant.operator, []).append(mutant.after)
    return found


# fmt: off
EXPECTED = [
    ("qc.s(0)", "gate.replace", ["qc.sdg(0)", "qc.t(0)"]),
    ("qc.h(a)", "gate.add", ["qc.h(a); qc.x(a)", "qc.h(a); qc.z(a)"]),
    ("qc.cx(\n    a,\n    b,\n)", "gate.remove", ["if False: qc.cx("]),
    ("qc.cx(control_qubit=a, target_qubit=b)", "operands.swap",
     ["qc.cx(control_qubit=b, target_qubit=a)"]),
    ("qc.crz(t, a, b)", "control.drop", ["qc.rz(t, b)"]),
    ("qc.mcx(q[:3], a)", "control.drop", ["qc.mcx(list(q[:3])[1:], a)"]),
    ("qc.rx(-t / 2, 0)", "rotation.negate", ["qc.rx(t / 2, 0)"]),
    ("qc.rx(t - 1, 0)", "rotation.negate", ["qc.rx(-(t - 1), 0)"]),
    ("qc.rx(a if b else t, 0)", "rotation.perturb", ["qc.rx((a if b else t) + 0.1, 0)"]),
    ("qc.cx(0, 1)", "index.shift", ["qc.cx(0, 2)"]),
    ("qc.x(q[a + 1])", "index.shift", ["qc.x(q[a + 2])", "qc.x(q[a])"]),
    ("qc.measure(0, 0)", "measurement.drop", ["pass"]),
    ("qc.append(RXGate(t), [a])", "gate.replace",
     ['qc.append(__import__("qiskit").circuit.library.RYGate(t), [a])',
      'qc.append(__import__("qiskit").circuit.library.RZGate(t), [a])']),
    ("qc.append(HGate().control(2), q)", "control.drop", ["qc.append(HGate(), list(q)[2:])"]),
    ("return qc.compose(a.inverse())", "inverse.drop", ["return qc.compose(a)"]),
    ("return qc.compose(a.inverse())", "gate.remove", ["return qc"]),
    ("with qc.if_test((a, 1)):\n    qc.x(0)", "control.drop", ["if True:"]),
    ("with qc.if_test((a, 1)):\n    qc.x(0)", "condition.negate", ["with qc.if_test((a, 0)):"]),
    ("for i in range(a):\n    qc.x(0)", "bound.shift",
     ["for i in range(1, a):", "for i in range(a + 1):", "for i in range(a - 1):"]),
    ("for each in q:\n    qc.x(each)", "bound.shift",
     ["for each in list(q)[1:]:", "for each in list(q)[:-1]:"]),
    ("if a < b:\n    qc.x(0)", "condition.shift", ["if a <= b:"]),
    ("if not a:\n    return\nqc.x(0)", "condition.negate", ["if a:"]),
    ("last = len(q) - 1\nqc.mcx(a, b[last:][:])\nqc.cx(a, wires(last))", "index.shift",
     ["last = len(q)", "last = len(q) - 2"]),
    ("yield cirq.H(a)", "gate.remove", ["yield from ()"]),
    ("yield cirq.H.on_each(q)", "gate.add",
     ["yield cirq.H.on_each(q); yield cirq.X.on_each(q)",
      "yield cirq.H.on_each(q); yield cirq.Z.on_each(q)"]),
    ("qc.append(cirq.X(a))", "gate.add",
     ["qc.append([cirq.X(a), cirq.Z(a)])", "qc.append([cirq.X(a), cirq.H(a)])"]),
    ("qc.x(\n    a\n)", "gate.add", ["qc.z(a); qc.x(", "qc.h(a); qc.x("]),
    ("return qml.QubitChannel(t, wires=a)", "gate.remove", ["return None"]),
    ("n = QuantumFloat(2)\nn[:] = a\nq[:] = a", "gate.remove", ["pass"]),
    ("return cirq.Circuit(cirq.H(a), cirq.CNOT(a, b))", "gate.remove",
     ["return cirq.Circuit(cirq.CNOT(a, b))", "return cirq.Circuit(cirq.H(a), )"]),
    ("qc.append(cirq.X(a) ** t)", "rotation.perturb", ["qc.append(cirq.X(a) ** (t + 0.1))"]),
    ("qc.append(cirq.S(a) ** -1)", "inverse.drop", ["qc.append(cirq.S(a))"]),
    ("qc.append(cirq.X(a).controlled_by(b))", "control.drop", ["qc.append(cirq.X(a))"]),
    ("yield cirq.CNOT(*q)", "operands.swap", ["yield cirq.CNOT(*list(q)[::-1])"]),
    ("yield cirq.FSimGate(t, 1)(a, b)", "rotation.negate",
     ["yield cirq.FSimGate(-t, 1)(a, b)", "yield cirq.FSimGate(t, -1)(a, b)"]),
    ("yield cirq.QubitPermutationGate([1, 0])(a, b)", "gate.remove", ["yield from ()"]),
    ("qc.append([cirq.H(a)])", "gate.remove", ["pass"]),
    ("qc.measure(a, 1)", "index.shift", ["qc.measure(a, 2)", "qc.measure(a, 0)"]),
    ("if (\n    a\n    and b\n):\n    qc.x(0)", "condition.negate", ["if not ("]),
    ("qml.PauliRot(t, 'XY', [a, b])", "gate.add",
     [f"qml.PauliRot(t, 'XY', [a, b]); qml.{each}(b)"
      for each in ("PauliX", "PauliZ", "Hadamard")]),
    ("qml.MultiControlledX(wires=[a, b, t])", "control.drop",
     ["qml.MultiControlledX(wires=list([a, b, t])[1:])"]),
    ("with a == 1:\n    h(b)", "control.drop", ["if True:"]),
    ("qml.CNOT(wires=[a, b])", "operands.swap", ["qml.CNOT(wires=[b, a])"]),
    ("qml.adjoint(qml.S)(wires=0)", "inverse.drop", ["qml.S(wires=0)"]),
    ("qml.ctrl(t, control=a)(b)", "control.drop", ["t(b)"]),
    ("qml.QFT(wires=q)", "gate.remove", ["pass"]),
    ("cx(a, b)", "control.drop", ['__import__("qrisp").x(b)']),
    ("with invert():\n    rz(t, a)", "inverse.drop", ["if True:"]),
    ("with control(a):\n    h(b)", "control.drop", ["if True:"]),
]
# fmt: on


@pytest.mark.parametrize(("code", "operator", "expected"), EXPECTED)
def test_each_fault_is_written_as_a_person_would(code, operator, expected):
    assert edits(code)[operator] == expected


def test_every_operator_is_shown():
    assert {operator for _, operator, _ in EXPECTED} == set(SOURCE_OPERATORS)


@pytest.mark.parametrize(
    ("code", "operator"),
    [
        ("qc.cz(a, b)", "operands.swap"),
        ("qc.cp(t, a, b)", "operands.swap"),
        ("qml.IsingZZ(t, wires=[a, b])", "operands.swap"),
        ("qml.MultiRZ(t, wires=[a, b])", "operands.swap"),
        ("qc.h(q.pop())", "gate.add"),
        ("qc.cx(a, b, ctrl_state=0)", "control.drop"),
        ("for i in itertools.count():\n    qc.h(a)", "bound.shift"),
        ("qc.rz(0, a)", "rotation.negate"),
        ("qc.p(math.pi, a)", "rotation.negate"),
        ("yield cirq.X(a) ** 1", "rotation.negate"),
        ("yield cirq.H(a) ** -1", "inverse.drop"),
        ("qml.adjoint(qml.Hadamard)(a)", "inverse.drop"),
    ],
)
def test_an_edit_that_is_plainly_equivalent_or_unsound_is_not_made(code, operator):
    found = edits(code)
    assert ("gate.remove" in found, operator in found) == (True, False)


@pytest.mark.parametrize(
    "code",
    [
        "qc.barrier()\nqc.id(0)",
        "return qml.expval(qml.Z(0) @ qml.X(1))",
        "return isinstance(a, HGate) or b == cirq.X",
        "values = []\nfor i in range(a):\n    values.append(np.cos(i) ** -1)",
        "match a:\n    case HGate():\n        pass",
        "return qml.matrix(qml.PauliX(0))",
        "h = len\nh(a)",
        "print(f'{qc.h(0)}')",
    ],
)
def test_code_that_applies_no_gate_has_no_mutants(code):
    assert edits(code) == {}


def test_a_call_has_about_ten_mutants():
    calls = ["qc.h(0)", "qc.cx(q[a], q[b])", "qc.cp(t, 0, 2)", "qml.RY(t, wires=1)"]
    counts = [sum(map(len, edits(call).values())) for call in calls]
    assert 6 <= min(counts) <= max(counts) <= 12


@pytest.mark.parametrize(
    "package",
    ["qiskit/synthesis", "cirq/experiments", "qrisp/alg_primitives", "pennylane/templates"],
)
def test_every_mutant_of_the_frameworks_own_code_is_one_line_of_valid_python(package):
    top, _, within = package.partition("/")
    files = sorted((Path(importlib.util.find_spec(top).origin).parent / within).rglob("*.py"))
    modules = [read_module(file) for file in Random(1).sample(files, 25)]
    mutants = [(module, mutant) for module in modules for mutant in find_mutants(module)]
    for module, mutant in Random(2).sample(mutants, 100):
        text = mutated_text(module.text, mutant)
        lines = zip(text.split("\n"), module.lines, strict=True)
        assert [n for n, (new, old) in enumerate(lines, 1) if new != old] == [mutant.line]
        assert ast.dump(ast.parse(text)) != ast.dump(module.tree)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def f():\n    return cirq.X(cirq.LineQubit(0)) ** math.pi", True),
        ("SIZE = 3\ndef f():\n    return QuantumCircuit(SIZE)", True),
        ("SET = {0: 3}\ndef f():\n    return QuantumCircuit(SET[0])", False),
        ("def f(size=3):\n    return QuantumCircuit(size)", False),
        ("def f():\n    return QuantumCircuit(np.random.randint(3))", False),
        ("def f():\n    return QuantumCircuit(int(input()))", False),
        ("SIZE = 3\nSIZE += 1\ndef f():\n    return QuantumCircuit(SIZE)", False),
        ("S = [3]\ndef g():\n    S.append(1)\ndef f():\n    return QuantumCircuit(len(S))", False),
        ("import os\ndef g():\n    return os.getpid()\ndef f():\n    return RXGate(g())", False),
    ],
)
def test_only_a_function_that_nothing_can_vary_is_constant(code, expected):
    module = Module(IMPORTS + code)
    (function,) = (each for each in module.nodes if isinstance(each, Function) and each.name == "f")
    assert is_constant(module, function) is expected
