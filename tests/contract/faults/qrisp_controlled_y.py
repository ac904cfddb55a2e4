"""Y under two controls decomposes with a wrong sign."""

import numpy as np
import qrisp

circuit = qrisp.QuantumCircuit(3)
circuit.append(qrisp.YGate().control(2), [0, 1, 2])
right = np.eye(8, dtype=complex)
right[6:, 6:] = [[0, -1j], [1j, 0]]
if abs(np.vdot(right, circuit.transpile().get_unitary())) < 7.9:
    raise SystemExit("WRONG RESULT")
