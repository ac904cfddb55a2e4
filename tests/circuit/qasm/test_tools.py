"""Files as other tools write them, held to each tool's own simulator."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import cirq
import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3, transpile
from qiskit.circuit import Parameter, ParameterVector, library
from qiskit.circuit.classical import expr
from qiskit.circuit.random import random_circuit
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator

from tests.support import reference
from tests.support.circuits import parse

EXPORTS = json.loads((Path(__file__).parent / "exports/programs.json").read_text())


def distribution(text, parameters=None):
    return reference.distribution(parse(text, parameters=parameters))


def of_qiskit(circuit):
    return {bits[::-1]: p for bits, p in Statevector(circuit).probabilities_dict().items()}


@pytest.mark.parametrize("export", EXPORTS, ids=lambda export: export["tool"])
def test_pennylane_pytket_and_braket(export):
    found = Counter()
    for bits, chance in distribution(export["qasm"]).items():
        # PennyLane puts the results of mid-circuit measurements in a register after the others.
        found[bits[:4]] += chance
    assert reference.distance(dict(found), export["distribution"]) < 1e-9


@pytest.mark.parametrize("exporter", [qasm2, qasm3])
@pytest.mark.parametrize("seed", range(15))
def test_qiskit(exporter, seed):
    circuit = random_circuit(5, 5, max_operands=4, seed=seed)
    circuit.append(library.RYGate(0.7).control(2, ctrl_state=1, annotated=False), [4, 0, 2])
    circuit.append(library.GlobalPhaseGate(0.2), []) if exporter is qasm3 else circuit.delay(3, 0)
    circuit.h(range(5))
    assert reference.distance(distribution(exporter.dumps(circuit)), of_qiskit(circuit)) < 1e-9


def test_qiskit_with_initialize():
    circuit = QuantumCircuit(2)
    circuit.h(0)
    circuit.initialize([0.6, 0, 0, 0.8])
    assert reference.distance(distribution(qasm2.dumps(circuit)), {"00": 0.36, "11": 0.64}) < 1e-9


def test_qiskit_with_parameters():
    vector, single = ParameterVector("θ", 2), Parameter("a")
    circuit = QuantumCircuit(2)
    circuit.rx(2 * vector[0] + single, 0)
    circuit.cry(vector[1].sin() ** 2 + abs(single), 0, 1)
    circuit.rzx(single.arctan(), 0, 1)
    found = distribution(qasm3.dumps(circuit), {"a": -0.4, "_θ_0_": 1.1, "_θ_1_": 2})
    assert reference.distance(found, of_qiskit(circuit.assign_parameters([-0.4, 1.1, 2]))) < 1e-9


@pytest.mark.parametrize("exporter", [qasm2, qasm3])
def test_qiskit_laid_out_for_a_device(exporter):
    circuit = QuantumCircuit(3)
    circuit.ry(0.8, 0)
    circuit.cx(0, [1, 2])
    expected = of_qiskit(circuit)
    circuit.measure_all()
    line = [[qubit, qubit + 1] for qubit in range(155)]
    device = GenericBackendV2(156, coupling_map=line, seed=1, noise_info=False)
    laid_out = transpile(circuit, device, initial_layout=[150, 151, 152], seed_transpiler=1)
    assert reference.distance(distribution(exporter.dumps(laid_out)), expected) < 1e-9


def test_qiskit_with_control_flow():
    qubits, first, last = QuantumRegister(4), ClassicalRegister(3, "a"), ClassicalRegister(1, "b")
    circuit = QuantumCircuit(qubits, first, last)
    for qubit in range(3):
        circuit.ry(1 + qubit / 2, qubit)
    circuit.measure(range(3), first)
    with circuit.switch(first) as case:
        with case(1, 6):
            circuit.ry(1, 3)
        with case(case.DEFAULT):
            circuit.ry(0.3, 3)
    with circuit.if_test(expr.logic_or(expr.less(first, 2), expr.bit_xor(first[1], first[2]))):
        circuit.ry(0.8, 3)
    with circuit.if_test(expr.equal(expr.bit_and(first, 5), 4)) as otherwise:
        circuit.x(3)
    with otherwise, circuit.for_loop(range(2)):
        circuit.ry(0.2, 3)
    circuit.measure(3, last[0])
    counts = AerSimulator().run(circuit, shots=40_000, seed_simulator=1).result().get_counts()
    shares = {key.replace(" ", "")[::-1]: count / 40_000 for key, count in counts.items()}
    assert reference.distance(distribution(qasm3.dumps(circuit)), shares) < 0.015


@pytest.mark.parametrize("version", ["2.0", "3.0"])
@pytest.mark.parametrize("seed", range(8))
def test_cirq(version, seed):
    random, qubits = Random(seed), cirq.LineQubit.range(3)
    powers = (cirq.X, cirq.Y, cirq.H, cirq.CZ, cirq.SWAP, cirq.ISWAP, cirq.XX, cirq.CCZ)
    gates = [gate ** random.choice((1, 0.5, -0.5, 0.37)) for gate in powers]
    gates += [cirq.FSimGate(0.4, 1.3), cirq.CSWAP, cirq.PhasedXPowGate(phase_exponent=0.3), cirq.I]
    circuit = cirq.Circuit(cirq.ry(1 + q.x).on(q) for q in qubits)
    for gate in random.sample(gates, len(gates)):
        circuit.append(gate.on(*random.sample(qubits, cirq.num_qubits(gate))))
    chances = np.abs(circuit.final_state_vector(dtype=np.complex128)) ** 2
    expected = {format(index, "03b"): chance for index, chance in enumerate(chances.tolist())}
    text = (circuit + cirq.measure(*qubits, key="all of them")).to_qasm(version=version)
    assert reference.distance(distribution(text), expected) < 1e-7


def test_pytkets_classical_statements():
    text = """OPENQASM 2.0; include "hqslib1.inc"; qreg q[3]; creg a[2]; creg b[3];
    h q[0]; h q[1]; measure q[0] -> a[0]; measure q[1] -> a[1];
    b = 2; b[0] = (a[0] ^ a[1]);
    if(b[0]==1) x q[2]; if(a>=2) x q[2]; measure q[2] -> b[2];"""
    expected = dict.fromkeys(("00010", "10111", "01110", "11011"), 0.25)
    assert reference.distance(distribution(text), expected) < 1e-9
