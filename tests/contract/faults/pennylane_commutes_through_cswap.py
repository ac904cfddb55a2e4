"""commute_controlled moves a gate through a target of a controlled swap."""

import numpy as np
import pennylane as qml

tape = qml.tape.QuantumScript([qml.CSWAP([0, 1, 2]), qml.Hadamard(1)])
# The transform reorders the tape that it is given too.
before = qml.matrix(tape, wire_order=range(4))
(result,), _ = qml.transforms.commute_controlled(tape, direction="left")
after = qml.matrix(result, wire_order=range(4))
if abs(np.vdot(before, after)) < 15.99:
    raise SystemExit("WRONG RESULT")
