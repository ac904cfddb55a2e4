"""compile is wrong on two controlled gates that share only some of their controls."""

import numpy as np
import pennylane as qml

tape = qml.tape.QuantumScript([qml.ctrl(qml.H(1), [0, 2]), qml.ctrl(qml.H(1), 0)])
(result,), _ = qml.transforms.compile(tape)
before, after = (qml.matrix(each, wire_order=range(4)) for each in (tape, result))
if abs(np.vdot(before, after)) < 15.99:
    raise SystemExit("WRONG RESULT")
