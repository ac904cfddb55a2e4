"""Circuits of pytket and PennyLane as inputs."""

from math import cos, pi, sin

import numpy as np
import pennylane as qml
import pytest
import sympy
from pytket import Circuit, OpType
from pytket.circuit import Op, QControlBox
from pytket.passes import CliffordSimp
from qiskit.quantum_info import Operator

from quantum_transforms import score_circuits
from quantum_transforms.branches.importing import import_circuit
from quantum_transforms.circuit.unitaries import matrix_of
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits
from tests.support import reference


def distribution(given, **parameters):
    found = reference.distribution(import_circuit(given, Limits(), parameters).circuit)
    return {bits: chance for bits, chance in found.items() if chance > 1e-12}


def assert_has_matrix(given, matrix):
    circuit = import_circuit(given, Limits()).circuit
    ours = Operator(matrix_of(circuit.gates, circuit.num_qubits))
    assert Operator(matrix).reverse_qargs().equiv(ours)


def test_pytket_gates_boxes_and_implicit_swaps_keep_their_matrix():
    circuit = Circuit(3).H(0).CX(0, 1).CX(1, 0).CX(0, 1).S(1).CX(1, 2)
    CliffordSimp().apply(circuit)
    assert circuit.has_implicit_wireswaps
    circuit.TK2(0.1, 0.2, 0.3, 2, 0).PhasedX(0.3, 0.4, 1).CRy(2.5, 1, 0).ISWAP(0.7, 0, 2)
    circuit.add_gate(QControlBox(Op.create(OpType.Rx, 0.4), 2, [False, True]), [2, 0, 1])
    assert_has_matrix(circuit, circuit.get_unitary())


def test_pytket_conditions_and_symbols_keep_their_meaning():
    circuit = Circuit(3, 3).X(1).Measure(1, 0).X(2, condition_bits=[1, 0], condition_value=2)
    circuit.add_gate(QControlBox(Op.create(OpType.Ry, sympy.Symbol("a")), 1, [False]), [0, 1])
    circuit.Measure(1, 1).Measure(2, 2)
    assert distribution(circuit, a=1 / 3) == pytest.approx({"111": 0.75, "101": 0.25})
    with pytest.raises(ProgramError, match="unbound parameter a"):
        distribution(circuit)


def test_pennylane_operators_and_templates_keep_their_matrix():
    operators = [
        *(qml.Rot(0.1, 0.2, 0.3, wires=2), qml.adjoint(qml.S(0)), qml.IsingXY(0.4, [0, 1])),
        *(qml.ctrl(qml.RY(0.5, 1), [2, 0], [0, 1]), qml.QFT([1, 2, 0]), qml.pow(qml.X(1), 0.5)),
    ]
    tape = qml.tape.QuantumScript(operators)
    assert_has_matrix(tape, qml.matrix(tape, wire_order=range(3)))


def test_a_qnode_gives_its_measured_bits_and_then_its_observable():
    @qml.qnode(qml.device("default.qubit", wires=["a", "b"]))
    def node(angle):
        qml.RY(angle, "a")
        qml.cond(qml.measure("a", reset=True), qml.X)("b")
        qml.H("b")
        return qml.expval(qml.X("b"))

    expected = {"00": cos(pi / 8) ** 2, "11": sin(pi / 8) ** 2}
    assert distribution(node, angle=pi / 4) == pytest.approx(expected)


def test_a_wire_in_two_bases_is_refused():
    tape = qml.tape.QuantumScript([qml.H(0)], [qml.expval(qml.X(0)), qml.expval(qml.Z(0))])
    with pytest.raises(ProgramError, match="two bases"):
        distribution(tape)


def test_both_are_scored(tmp_path):
    circuits = {
        "pytket": Circuit(2).X(0).CX(0, 1).measure_all(),
        "pennylane": qml.tape.QuantumScript([qml.RX(np.pi, 0), qml.CNOT([0, 1])], [qml.probs()]),
    }
    tests = [{"circuit.path": name, "test.expected": "11"} for name in circuits]
    result = score_circuits(
        circuits, tests, output=tmp_path, branches="cirq", operators="gate.remove"
    )
    assert (result.score, result.summary["mutation"]["mutants"]) == (1, 4)
