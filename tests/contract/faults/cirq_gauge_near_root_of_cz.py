"""SqrtCZGaugeTransformer takes another spelling of the root of CZ for its inverse."""

import cirq
import numpy as np

circuit = cirq.Circuit(cirq.CZ(*cirq.LineQubit.range(2)) ** (-1.5 + 3e-10))
for seed in range(20):
    result = cirq.transformers.SqrtCZGaugeTransformer(circuit, prng=np.random.default_rng(seed))
    if not cirq.allclose_up_to_global_phase(result.unitary(), circuit.unitary(), atol=1e-3):
        raise SystemExit("WRONG RESULT")
