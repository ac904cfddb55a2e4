"""Faults in the frameworks that the adapters work around. When one is mended, its test fails."""

import subprocess
import sys

import cirq
import numpy as np
import pytest
import qrisp
from cirq.contrib.qasm_import import circuit_from_qasm
from qiskit import qasm2
from qiskit_aer import AerSimulator

from tests.support import reference
from tests.support.circuits import CASES, case


def text_of(name):
    return (CASES / f"{name}.qasm").read_text()


def in_qiskit(name):
    circuit = qasm2.loads(text_of(name), custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
    counts = AerSimulator().run(circuit, shots=4000, seed_simulator=1).result().get_counts()
    return {key.replace(" ", "")[::-1]: count / 4000 for key, count in counts.items()}


def in_cirq(name):
    circuit = circuit_from_qasm(text_of(name))
    records = cirq.Simulator(seed=1).run(circuit, repetitions=400).records
    bits = np.hstack([records[key][:, -1] for key in sorted(records)])
    rows, counts = np.unique(bits, axis=0, return_counts=True)
    return {"".join(map(str, row)): count / 400 for row, count in zip(rows, counts, strict=True)}


def in_qrisp(name):
    found = qrisp.QuantumCircuit.from_qasm_str(text_of(name)).run(shots=None)
    return {key[::-1]: chance for key, chance in found.items()}


def is_right(run, name):
    return reference.distance(run(name), case(name)[1]["distribution"]) < 0.08


@pytest.mark.parametrize("run", [in_qiskit, in_cirq, in_qrisp])
def test_these_helpers_read_a_sound_program_rightly(run):
    assert is_right(run, "crossed_measurement")


@pytest.mark.xfail(strict=True, reason="an upstream fault; the case's .json describes it")
@pytest.mark.parametrize(
    ("run", "name"),
    [
        (in_qiskit, "user_gate_named_swap"),
        (in_qiskit, "user_gate_named_unitary"),
        (in_qiskit, "if_on_idle_qubit"),
        (in_qiskit, "if_value_too_large"),
        (in_cirq, "barrier_between_gates"),
        (in_cirq, "cu3_negative_angle"),
        (in_cirq, "cu_four_parameters"),
        (in_cirq, "function_of_gate_parameter"),
        (in_cirq, "if_on_unwritten_bit"),
        (in_cirq, "if_value_too_large"),
        (in_cirq, "unary_minus_after_division"),
        (in_qrisp, "bit_measured_twice"),
        (in_qrisp, "csx_interference"),
        (in_qrisp, "cu1_phase_kickback"),
        (in_qrisp, "gate_names_differ_in_case"),
        (in_qrisp, "many_small_amplitudes"),
        (in_qrisp, "reset_after_use_as_control"),
        (in_qrisp, "reset_then_measure"),
        (in_qrisp, "teleportation"),
        (in_qrisp, "unused_register_beside_meas"),
    ],
)
def test_a_framework_runs_the_file_as_written(run, name):
    assert is_right(run, name)


@pytest.mark.xfail(strict=True, reason="Aer takes a user's gate named diagonal for its own")
def test_aer_survives_a_gate_named_diagonal():
    script = (
        "import sys; from qiskit import qasm2; from qiskit_aer import AerSimulator;"
        "AerSimulator().run(qasm2.load(sys.argv[1])).result()"
    )
    path = CASES / "user_gate_named_diagonal.qasm"
    assert subprocess.run([sys.executable, "-c", script, path]).returncode >= 0


@pytest.mark.xfail(strict=True, reason="Qrisp rounds its probabilities, and then rescales them")
def test_qrisp_keeps_small_probabilities():
    circuit = qrisp.QuantumCircuit(1, 1)
    circuit.ry(2e-3, 0)
    circuit.measure(0, 0)
    assert circuit.run(shots=None).get("1", 0) == pytest.approx(1e-6, rel=0.01)
