import numpy as np
import pennylane as qml
import pytest
from circuits import layer, swap_test, there_and_back


def run(function, *arguments):
    return qml.QNode(function, qml.device("default.qubit", wires=4))(*arguments)


@pytest.mark.parametrize("angles", [[0.3, 1.1], [0.5, 0.7, 2.0]])
def test_each_wire_has_the_parity_of_those_before(angles):
    def measured():
        layer(angles)
        return [qml.expval(qml.Z(wire)) for wire in range(len(angles))]

    assert np.allclose(run(measured), np.cumprod(np.cos(angles)))


@pytest.mark.parametrize(("first", "second"), [(0.0, 0.0), (0.4, 1.5), (2.0, 0.3)])
def test_the_swap_test_gives_the_overlap(first, second):
    assert run(swap_test, first, second) == pytest.approx(np.cos((first - second) / 2) ** 2)


def test_a_layer_is_undone():
    assert run(there_and_back, [0.2, 0.9, 1.4])[0] == pytest.approx(1)
