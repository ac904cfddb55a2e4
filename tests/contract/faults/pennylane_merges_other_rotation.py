"""merge_rotations merges a CRX with a controlled rotation about another axis."""

import numpy as np
import pennylane as qml

tape = qml.tape.QuantumScript([qml.CRX(0.4, [0, 1]), qml.ctrl(qml.RY(0.9, 1), 0, control_values=0)])
(result,), _ = qml.transforms.merge_rotations(tape)
before, after = (qml.matrix(each, wire_order=range(4)) for each in (tape, result))
if abs(np.vdot(before, after)) < 15.99:
    raise SystemExit("WRONG RESULT")
