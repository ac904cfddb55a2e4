import cirq
import numpy as np
import pytest
from circuits import correct, encode, search

QUBITS = cirq.LineQubit.range(5)


@pytest.mark.parametrize("flipped", [None, 0, 1, 2])
def test_one_flip_is_corrected(flipped):
    data, checks = QUBITS[:3], QUBITS[3:]
    error = [] if flipped is None else [cirq.X(data[flipped])]
    circuit = cirq.Circuit(cirq.ry(1)(data[0]), encode(data), error, correct(data, checks))
    chances = abs(circuit.final_state_vector(qubit_order=QUBITS).reshape(8, 4)) ** 2
    assert np.allclose(chances.sum(axis=1)[[0, 7]], [np.cos(0.5) ** 2, np.sin(0.5) ** 2])


@pytest.mark.parametrize("marked", [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_the_marked_state_is_found(marked):
    result = cirq.Simulator(seed=1).run(search(QUBITS[:2], marked), repetitions=20)
    assert (result.measurements["found"] == marked).all()
