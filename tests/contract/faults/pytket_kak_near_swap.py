"""KAKDecomposition is inexact on a pair of gates close to a special point."""

import numpy as np
from pytket import Circuit, OpType, passes

circuit = Circuit(2).CRx(0.5, 1, 0)
circuit.add_gate(OpType.FSim, [0.5000648311947351, 0], [1, 0]).Rx(1.4936338022763243, 0)
before = circuit.get_unitary()
passes.KAKDecomposition().apply(circuit)
if abs(np.vdot(before, circuit.get_unitary())) < 4 - 1e-4:
    raise SystemExit("WRONG RESULT")
