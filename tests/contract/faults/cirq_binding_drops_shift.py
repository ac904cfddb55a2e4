"""Binding a PhasedISwapPowGate drops its global shift."""

import cirq
import numpy as np
import sympy

gate = cirq.PhasedISwapPowGate(exponent=sympy.Symbol("t"), global_shift=0.25)
right = cirq.PhasedISwapPowGate(exponent=1, global_shift=0.25)
if not np.allclose(cirq.unitary(cirq.resolve_parameters(gate, {"t": 1})), cirq.unitary(right)):
    raise SystemExit("WRONG RESULT")
