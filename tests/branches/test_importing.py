"""Users' own circuits in flat form, and back."""

import cirq
import pytest
import qrisp
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator

from quantum_transforms.branches.importing import import_circuit
from quantum_transforms.branches.protocol import Branch, ImportedCircuit, UnsupportedError
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.circuit.unitaries import matrix_of
from quantum_transforms.engines.statevector.exact import exact_distribution
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits
from tests.support import reference


@pytest.mark.parametrize("seed", range(8))
def test_random_qiskit_and_cirq_circuits_keep_their_matrices(seed):
    theirs = random_circuit(4, 6, seed=seed)
    native = import_circuit(theirs, Limits())
    assert Operator(theirs).equiv(matrix_of(native.circuit.gates, 4))
    theirs = cirq.testing.random_circuit(cirq.GridQubit.rect(2, 2), 8, 1, random_state=seed)
    a, b, c, _ = cirq.GridQubit.rect(2, 2)
    theirs += [
        cirq.X(a) ** 0.3,
        cirq.FSimGate(1, 2)(a, b),
        cirq.CCZ(a, b, c) ** 0.4,
        cirq.ry(1)(c).controlled_by(a, control_values=[0]),
    ]
    native = import_circuit(theirs, Limits())
    last_qubit_first = theirs.unitary(qubit_order=sorted(theirs.all_qubits(), reverse=True))
    assert Operator(last_qubit_first).equiv(matrix_of(native.circuit.gates, 4), atol=1e-7)


def test_cirq_measurements_keep_their_meaning():
    a, b, c = cirq.LineQubit.range(3)
    theirs = cirq.Circuit(
        cirq.X(a), cirq.measure(a, key="m"), cirq.X(b).with_classical_controls("m"), cirq.reset(a)
    )
    theirs += cirq.measure(c, b, a, key="out", invert_mask=(True,))
    native = import_circuit(theirs, Limits())
    assert exact_distribution(native.circuit).likeliest() == {"1110": 1}


def test_a_qrisp_variable_is_measured_alone():
    first, second = qrisp.QuantumFloat(2), qrisp.QuantumFloat(2)
    first[:] = 3
    qrisp.h(second[0])
    product = first * second
    found = exact_distribution(import_circuit(product, Limits()).circuit)
    width = product.size
    assert reference.distance(found, {"0" * width: 0.5, "11".ljust(width, "0"): 0.5}) < 1e-6


class Flips(list):
    """The circuit of a framework that has only `x`: the qubits that it flips."""


class FlipsBranch(Branch):
    name = "flips"

    def run(self, job):
        raise UnsupportedError("It only reads circuits.")

    def import_circuit(self, given, limits, parameters):
        if not isinstance(given, Flips):
            return None
        gates = [Gate("x", (qubit,)) for qubit in given]
        return ImportedCircuit(self.name, Circuit.build(max(given) + 1, 0, gates), False)


def test_a_plug_in_branch_can_read_its_own_circuits():
    imported = import_circuit(Flips([2, 0]), Limits(), branches=["qiskit", FlipsBranch])
    assert reference.distance(reference.distribution(imported.circuit), {"101": 1}) < 1e-12
    with pytest.raises(ProgramError, match="got a Flips"):
        import_circuit(Flips([0]), Limits())
