"""RZZ under two controls, one of them open, decomposes wrongly."""

import numpy as np
import qrisp

circuit = qrisp.QuantumCircuit(4)
circuit.append(qrisp.RZZGate(np.pi).control(2, ctrl_state="10"), [0, 1, 2, 3])
right = np.ones(16, dtype=complex)
right[8:12] = [-1j, 1j, 1j, -1j]
if abs(np.vdot(np.diag(right), circuit.transpile().get_unitary())) < 15.9:
    raise SystemExit("WRONG RESULT")
