"""PennyLane code. It must be scored."""

import numpy as np
import pennylane as qml

from quantum_transforms import mutate


@mutate
def tape():
    return qml.tape.QuantumScript([qml.Hadamard(0), qml.CNOT([0, 1])], [qml.probs()])


def test_tape():
    assert np.allclose(qml.execute([tape()], qml.device("default.qubit"))[0], [0.5, 0, 0, 0.5])


@qml.qnode(qml.device("default.qubit"))
@mutate
def circuit(t):
    qml.RY(t, 0)
    qml.CNOT([0, 1])
    return qml.expval(qml.Z(1))


def test_qnode():
    assert np.isclose(circuit(0.7), np.cos(0.7))
