"""Why a survivor lives, and when it may be called equivalent."""

from math import sin

import pytest

from tests.pytest_plugin.support import by_edit, removals

SOURCE = """
import os
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

def unused():
    circuit = QuantumCircuit(1)
    circuit.y(0)
    return circuit

def turned(angle):
    circuit = QuantumCircuit(1)
    circuit.rx(angle, 0)
    return circuit

def randomly_turned(angle):
    circuit = QuantumCircuit(1)
    circuit.ry(angle, 0)
    return circuit

def wide():
    circuit = QuantumCircuit(200)
    circuit.rz(Parameter("t"), 7)
    for qubit in range(199):
        circuit.cx(qubit, qubit + 1)
    return circuit

def constant():
    circuit = QuantumCircuit(1)
    for _ in range(2):
        circuit.z(0)
    return circuit

def from_outside():
    circuit = QuantumCircuit(1)
    for _ in range(int(os.environ.get("TURNS", 2))):
        circuit.x(0)
    return circuit

def only_a_sign():
    circuit = QuantumCircuit(1)
    circuit.rz(6.283185307179586, 0)
    return circuit
"""
TESTS = """
import numpy as np
from circuits import *

def test_all():
    angle = np.random.default_rng().uniform(1, 2) + np.random.rand()
    for circuit in turned(0), randomly_turned(angle), wide(), constant(), from_outside():
        assert circuit.num_qubits
    assert only_a_sign().num_qubits
"""


def test_each_survivor_has_its_reason(project):
    run = project(SOURCE, TESTS, "--mutate-operators=gate.remove,rotation.perturb")
    assert removals(run) == {
        "circuit.y(0)": "not_reached",
        "circuit.rx(angle, 0)": "not_reached",
        "circuit.ry(angle, 0)": "weak_assertion",
        'circuit.rz(Parameter("t"), 7)': "weak_assertion",
        "circuit.cx(qubit, qubit + 1)": "weak_assertion",
        "circuit.z(0)": "equivalent",
        "circuit.x(0)": "not_reached",
        "circuit.rz(6.283185307179586, 0)": "weak_assertion",
    }
    # Two rotations that are 0.1 apart differ by 2 sin(0.025), whatever their angle or width.
    moved = [each["distance"] for (_, after), each in by_edit(run).items() if "+ 0.1" in after]
    assert moved == pytest.approx([sin(0.025)] * 4)
    assert "changes by 1 (of at most 1), in its global phase alone" in str(run.mutants)


def test_a_change_that_is_hard_to_see_is_never_called_the_same(project):
    source = """
        import contextlib
        import pennylane as qml
        from qiskit import QuantumCircuit

        def in_a_holder(holder, template, huge):
            holder.circuit.h(0)

        def then_cleared():
            circuit = QuantumCircuit(1)
            circuit.s(0)
            yield circuit
            circuit.clear()

        def guard():
            with contextlib.suppress(KeyError):
                yield

        @contextlib.contextmanager
        def around(circuit):
            circuit.t(0)
            yield from guard()

        def observed():
            observable = qml.PauliZ(0)
            return qml.expval(observable)
    """
    tests = """
        import types
        from circuits import *

        def test_it():
            holder = types.SimpleNamespace(circuit=QuantumCircuit(1))
            in_a_holder(holder, QuantumCircuit(1), 2**20000)
            assert len(list(then_cleared())) == 1
            with around(QuantumCircuit(1)):
                raise KeyError
            qml.tape.make_qscript(observed)()
    """
    run = project(source, tests, "--mutate-operators=gate.replace")
    assert [each["mutation"]["reason"] for each in run.mutants] == ["weak_assertion"] * 8


def test_the_inputs_of_a_mark_say_which_qubits_start_from_zero(project):
    source = """
        from qiskit import QuantumCircuit
        from quantum_transforms import mutate

        @mutate(inputs=[0])
        def copies(circuit):
            circuit.cx(1, 2)
            circuit.cx(0, 1)
    """
    tests = "from circuits import *\ndef test_it():\n    copies(QuantumCircuit(3))\n"
    found = removals(project(source, tests, "--mutate", "--mutate-operators=gate.remove"))
    assert found == {"circuit.cx(1, 2)": "not_reached", "circuit.cx(0, 1)": "weak_assertion"}


def test_qrisp_is_scored_and_explained(project):
    source = """
        from qrisp import QuantumFloat, cx, h, z

        def ghz(size):
            variable = QuantumFloat(size)
            h(variable[0])
            for index in range(1, size):
                cx(variable[0], variable[index])
            z(variable[0])
            return variable
    """
    tests = """
        from circuits import ghz

        def test_it():
            assert set(ghz(3).get_measurement()) == {0, 7}
    """
    run = project(source, tests, "--mutate-operators=gate.remove", "--mutate-workers=1")
    assert list(removals(run).values()) == ["killed", "killed", "weak_assertion"]
    assert by_edit(run)["z(variable[0])", "pass"]["distance"] == 1
