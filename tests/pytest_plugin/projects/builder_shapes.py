"""Ordinary shapes and sizes of builders. Each must be scored."""

import cirq
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.primitives import StatevectorEstimator
from qiskit.quantum_info import SparsePauliOp, Statevector
from qiskit_aer import AerSimulator

from quantum_transforms import mutate


def _bell():
    qc = QuantumCircuit(2)
    qc.h(0)
    qc.cx(0, 1)
    return qc


BELL = Statevector(_bell())
T = Parameter("t")


@mutate
def ansatz():
    qc = QuantumCircuit(2)
    qc.ry(T, 0)
    qc.cx(0, 1)
    return qc


def test_ansatz():
    ev = StatevectorEstimator().run([(ansatz(), SparsePauliOp("ZI"), [0.7])]).result()[0].data.evs
    assert ev == pytest.approx(np.cos(0.7))


@mutate
def as_gate():
    return _bell().to_gate()


def test_gate():
    qc = QuantumCircuit(2)
    qc.append(as_gate(), [0, 1])
    assert Statevector(qc) == BELL


@mutate
def in_place(qc):
    qc.h(0)
    qc.cx(0, 1)


def test_in_place():
    qc = QuantumCircuit(2)
    in_place(qc)
    assert Statevector(qc) == BELL


@mutate
def as_tuple():
    return _bell(), [0, 1]


def test_tuple():
    assert Statevector(as_tuple()[0]) == BELL


@mutate
def generator(a, b):
    yield cirq.H(a)
    yield cirq.CNOT(a, b)


def test_generator():
    assert np.allclose(
        cirq.Circuit(generator(*cirq.LineQubit.range(2))).final_state_vector(), BELL.data
    )


@mutate
def ghz50():
    qc = QuantumCircuit(50)
    qc.h(0)
    for i in range(49):
        qc.cx(i, i + 1)
    qc.measure_all()
    return qc


def test_ghz50():
    assert set(
        AerSimulator(method="stabilizer")
        .run(ghz50(), shots=50, seed_simulator=1)
        .result()
        .get_counts()
    ) == {"0" * 50, "1" * 50}


@mutate
def adder16():
    from qiskit.synthesis import adder_ripple_c04

    return adder_ripple_c04(16)


def test_adder16():
    add = adder16()
    qc = QuantumCircuit(add.num_qubits)
    qc.x([0, 16])
    qc.compose(add.decompose(), inplace=True)
    qc.measure_all()
    (out,) = AerSimulator(method="matrix_product_state").run(qc, shots=1).result().get_counts()
    assert int(out, 2) >> 16 == 2
