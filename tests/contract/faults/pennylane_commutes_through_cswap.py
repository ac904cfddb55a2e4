"""commute_controlled moves a gate through a target of a controlled swap."""

import numpy as np
import pennylane as qml

tape = qml.tape.QuantumScript([qml.CSWAP([0, 1, 2]), qml.Hadamard(1)])
(result,), _ = qml.transforms.commute_controlled(tape, direction="left")
before, after = (qml.matrix(each, wire_order=range(4)) for each in (tape, result))
if abs(np.vdot(before, after)) < 15.99:
    raise SystemExit("WRONG RESULT")
