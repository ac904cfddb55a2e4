"""fuse_adjacents takes an open control beside a swap for a closed one."""

import numpy as np
import qrisp
from qrisp.circuit.pass_management import fuse_adjacents

circuit = qrisp.QuantumCircuit(2)
circuit.append(qrisp.XGate().control(1, ctrl_state="0"), [0, 1])
circuit.swap(1, 0)
if abs(np.vdot(circuit.get_unitary(), fuse_adjacents(circuit.copy()).get_unitary())) < 3.9:
    raise SystemExit("WRONG RESULT")
