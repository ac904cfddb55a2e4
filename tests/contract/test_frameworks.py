"""What the adapters assume of Qiskit, Aer, Cirq and Qrisp. An upgrade should fail here first."""

import re
from pathlib import Path

import cirq
import numpy as np
import pytest
import qrisp
from qiskit import QuantumCircuit, qasm2
from qiskit_aer import AerSimulator, noise

from quantum_transforms.branches.qrisp.branch import _THRESHOLD_USERS
from tests.support.circuits import HEADER


def test_qiskit_needs_its_legacy_instructions_for_gates_that_it_writes():
    with pytest.raises(qasm2.QASM2ParseError, match=r"<input>:3,\d+: 'swap'"):
        qasm2.loads(HEADER + "qreg q[2]; swap q[0],q[1];")


def test_qiskit_opens_definitions_lazily():
    gate = qasm2.loads(HEADER + "gate g a { x a; } qreg q[1]; g q[0];").data[0].operation
    assert gate._definition is None
    assert gate.definition.count_ops() == {"x": 1}


def test_aer_has_the_first_qubit_and_the_first_bit_lowest():
    circuit = QuantumCircuit(3, 3)
    circuit.x(0)
    circuit.save_probabilities()
    circuit.measure(0, 1)
    data = AerSimulator().run(circuit, shots=1).result().data(0)
    assert (data["probabilities"].argmax(), data["counts"]) == (1, {"0x2": 1})


def test_aer_reports_a_failure_without_raising():
    circuit = QuantumCircuit(1)
    circuit.initialize([0, 1])
    circuit.save_density_matrix()
    assert not AerSimulator(method="stabilizer").run(circuit).result().success


def test_depolarizing_conventions_differ_by_three_quarters():
    theirs = noise.depolarizing_error(0.4, 1).to_quantumchannel().data
    assert np.allclose(theirs, cirq.kraus_to_superoperator(cirq.kraus(cirq.depolarize(0.3))))


def test_cirq_is_in_single_precision_by_default_and_has_the_first_qubit_highest():
    first, second = cirq.LineQubit.range(2)
    state = (
        cirq.Simulator().simulate(cirq.Circuit(cirq.X(first), cirq.I(second))).final_state_vector
    )
    assert (state.dtype, np.abs(state).argmax()) == (np.complex64, 2)


def test_qrisp_is_in_single_precision_and_has_the_first_qubit_highest():
    circuit = qrisp.QuantumCircuit(3)
    circuit.x(0)
    state = circuit.statevector_array()
    assert (state.dtype, np.abs(state).argmax()) == (np.complex64, 4)


def test_qrisp_keeps_its_thresholds_where_the_adapter_sets_them():
    simulator = Path(qrisp.__file__).parent / "simulator"
    users = {
        path.stem
        for path in simulator.rglob("*.py")
        if re.search("cutoff_ratio|float_thresh", path.read_text())
    }
    assert users - {"numerics_config"} == {
        module.__name__.rpartition(".")[2] for module in _THRESHOLD_USERS
    }


def test_qrisp_tags_a_bitstring_reversed():
    variable = qrisp.QuantumVariable(2)
    qrisp.h(variable)
    qrisp.grover.tag_state({variable: "10"}, binary_values=True)
    qrisp.grover.diffuser(variable)
    assert variable.get_measurement() == {"01": 1}
