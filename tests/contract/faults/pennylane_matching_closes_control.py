"""match_relative_phase_toffoli takes an open control for a closed one."""

import numpy as np
import pennylane as qml

tape = qml.tape.QuantumScript([qml.ctrl(qml.X(3), [0, 1, 2], control_values=[1, 0, 1])])
(result,), _ = qml.transforms.match_relative_phase_toffoli(tape)
before, after = (qml.matrix(each, wire_order=range(4)) for each in (tape, result))
if abs(np.vdot(before, after)) < 15.99:
    raise SystemExit("WRONG RESULT")
