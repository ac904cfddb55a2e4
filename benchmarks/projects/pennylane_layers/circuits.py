"""An entangling layer and the swap test, in PennyLane."""

import pennylane as qml


def layer(angles):
    for wire in range(len(angles)):
        qml.RY(angles[wire], wires=wire)
    for wire in range(len(angles) - 1):
        qml.CNOT(wires=[wire, wire + 1])


def swap_test(first, second):
    qml.RY(first, wires=1)
    qml.RY(second, wires=2)
    qml.Hadamard(wires=0)
    qml.CSWAP(wires=[0, 1, 2])
    qml.Hadamard(wires=0)
    return qml.expval(qml.Z(0))


def there_and_back(angles):
    layer(angles)
    qml.adjoint(layer)(angles)
    return qml.probs(wires=range(len(angles)))
