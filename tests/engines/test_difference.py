"""The distance between two whole operations, against each framework's own matrices."""

from random import Random

import cirq
import numpy as np
import pennylane as qml
import pytest
import qrisp
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator, random_unitary
from scipy.linalg import block_diag

from quantum_transforms.branches.tracing.snapshots import snapshots_of
from quantum_transforms.circuit.trace import Trace
from quantum_transforms.circuit.two_level import controlled_matrices
from quantum_transforms.engines.difference import difference


def trace_of(circuit):
    (snapshot,) = snapshots_of(circuit, "")[0].values()
    snapshot(trace := Trace())
    return trace


def between(old, new):
    return difference(trace_of(old), trace_of(new))


def in_qiskit(seed):
    inner = random_circuit(3, 2, seed=seed)
    inner.global_phase = 0.4
    parts = [(each.operation, each.qubits) for each in random_circuit(4, 3, seed=seed).data]
    parts += [
        (inner.to_gate().control(1, ctrl_state=0), [2, 0, 3, 1]),
        (library.QFTGate(3).inverse(annotated=True), [3, 1, 0]),
        (library.GlobalPhaseGate(1.0), []),
    ]

    def build(chosen):
        circuit = QuantumCircuit(4)
        for operation, qubits in chosen:
            circuit.append(operation, qubits)
        return circuit

    return parts, build, lambda circuit: Operator(circuit).data


def in_cirq(seed):
    a, b, c, d = qubits = cirq.LineQubit.range(4)
    parts = [
        *cirq.testing.random_circuit(qubits, 4, 1, random_state=seed).all_operations(),
        cirq.rx(0.3)(a).controlled_by(c, b, control_values=[0, 1]),
        cirq.qft(d, a, b, c),
        cirq.global_phase_operation(1j),
    ]
    return parts, lambda chosen: cirq.Circuit(cirq.I.on_each(qubits), chosen), cirq.unitary


def in_pennylane(seed):
    angles = np.random.default_rng(seed).normal(size=4)
    parts = [
        qml.Rot(*angles[:3], wires=2),
        qml.CRY(angles[3], wires=[3, 0]),
        qml.adjoint(qml.QFT(wires=[1, 0, 2])),
        qml.ctrl(qml.IsingXX(0.4, wires=[0, 1]), control=[3, 2], control_values=[0, 1]),
        qml.GlobalPhase(0.7),
        qml.Toffoli(wires=[2, 3, 1]),
    ]
    return parts, qml.tape.QuantumScript, lambda tape: qml.matrix(tape, wire_order=range(4))


def in_qrisp(seed):
    parts = [
        (qrisp.HGate(), [0]),
        (qrisp.RZGate(0.3 + seed), [1]),
        (qrisp.CXGate(), [2, 1]),
        (qrisp.RYGate(0.8).control(2, ctrl_state="01"), [3, 0, 2]),
        (qrisp.SwapGate(), [0, 3]),
    ]

    def build(chosen):
        circuit = qrisp.QuantumCircuit(4)
        for operation, qubits in chosen:
            circuit.append(operation, qubits)
        return circuit

    return parts, build, lambda circuit: circuit.get_unitary()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("framework", [in_qiskit, in_cirq, in_pennylane, in_qrisp])
def test_the_distance_is_half_the_norm_of_the_difference(framework, seed):
    parts, build, matrix = framework(seed)
    random = Random(seed)
    for _ in range(6):
        old = random.choices(parts, k=6)
        new = old[:2] + random.choices(parts, k=random.randrange(3)) + old[random.randrange(2, 5) :]
        expected = np.linalg.norm(matrix(build(old)) - matrix(build(new)), 2) / 2
        found = between(build(old), build(new))
        assert (found.differs, found.distance) == (
            expected > 1e-5,
            pytest.approx(expected, abs=1e-5),
        )


def teleportation(correction):
    circuit = QuantumCircuit(3, 1)
    circuit.cx(0, 1)
    circuit.measure(1, 0)
    with circuit.if_test((0, 1)):
        for gate in correction:
            getattr(circuit, gate)(2)
    circuit.reset(0)
    return circuit


def test_a_correction_of_an_unmeasured_qubit_counts():
    assert between(teleportation("x"), teleportation("")).distance == 1
    assert between(teleportation("x"), teleportation("hzh")).differs is False


def test_pennylanes_conditions_and_observables_count():
    def tape(correction, observable):
        def circuit():
            qml.cond(qml.measure(0), correction)(1)
            return qml.expval(observable(1) + 2 * qml.Y(0))

        return qml.tape.make_qscript(circuit)()

    original = tape(qml.X, qml.Z)
    assert between(original, tape(qml.X, qml.Z)).differs is False
    assert between(original, tape(qml.Z, qml.Z)).distance == pytest.approx(0.5**0.5)
    assert between(original, tape(qml.X, qml.X)).differs is True


def test_inputs_hide_nothing_where_the_wires_are_not_numbered():
    old, new = (qml.tape.QuantumScript(gates) for gates in ([qml.CNOT([0, 1])], []))
    assert difference(trace_of(old), trace_of(new), inputs=[0]).distance == 1


def test_many_qubits_have_a_verdict_but_no_distance():
    old, new, same = (QuantumCircuit(12) for _ in range(3))
    old.z(range(12))
    new.s(range(12))
    same.compose(new, inplace=True)
    same.compose(new, inplace=True)
    assert between(old, new)[:2] == (True, None)
    assert between(old, same).differs is False


def test_noise_is_never_called_the_same():
    qubit = cirq.LineQubit(0)
    noisy = cirq.Circuit(cirq.X(qubit), cirq.depolarize(0.1)(qubit))
    assert between(noisy, noisy).differs is None


def ladder(size, *gates):
    circuit = QuantumCircuit(size)
    for qubit in range(size - 1):
        for gate in gates:
            circuit.append(gate, [qubit, qubit + 1][: gate.num_qubits])
    return circuit


def test_wide_differences_go_to_the_engines():
    cx, cz, flip = library.CXGate(), library.CZGate(), library.CXGate(ctrl_state=0)
    assert between(ladder(60, cx), ladder(60, cz))[:2] == (True, None)
    assert between(ladder(60, library.RXXGate(0.3)), ladder(60, library.RXXGate(0.4))).differs
    assert (
        between(ladder(60, cx), ladder(60, library.XGate(), flip, library.XGate())).differs is False
    )
    # Each of the 59 steps gets a sign.
    signed = ladder(60, cx, library.RZGate(2 * np.pi))
    assert between(ladder(60, cx), signed)[:3] == (True, 1, True)
    # From zeros no control fires.
    assert (
        difference(trace_of(ladder(60, cx)), trace_of(ladder(60, cz)), inputs=[]).differs is False
    )


def test_a_random_state_of_many_qubits_proves_no_sameness():
    old, new = QuantumCircuit(90), QuantumCircuit(90)
    old.mcx(list(range(89)), 89, ctrl_state="01" * 44 + "0")
    assert between(old, new).differs is not False


@pytest.mark.parametrize("size", [1, 2, 3])
def test_any_matrix_becomes_controlled_ones_with_its_phase(size):
    matrix, trace = random_unitary(2**size, seed=size).data, Trace()
    trace.apply(matrix, range(size)[::-1], ((size, 0),))
    product = Operator(np.eye(2 ** (size + 1)))
    for target, controls, small in controlled_matrices(trace.steps, range(size + 1)):
        gate = np.eye(2 ** (len(controls) + 1), dtype=complex)
        gate[-2:, -2:] = small
        product = product.compose(gate, [target, *controls])
    assert np.allclose(product.data, block_diag(matrix, np.eye(2**size)))


def test_a_faint_difference_on_many_qubits_is_more_than_a_phase():
    old, new = QuantumCircuit(24), QuantumCircuit(24)
    old.mcp(0.001, list(range(23)), 23)
    assert between(old, new)[:3] == (True, None, False)
    old, new = ladder(30, library.CXGate()), ladder(30, library.CZGate())
    old.ry(2e-5, 0)
    found = difference(trace_of(old), trace_of(new), inputs=[])
    assert found[:3] == (True, pytest.approx(5e-6), False)
