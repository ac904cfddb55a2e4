"""CPhaseGaugeTransformerMM drops a subcircuit that shares a moment with a CZ."""

import cirq

a, b, c = cirq.LineQubit.range(3)
circuit = cirq.Circuit(cirq.CZ(a, b), cirq.CircuitOperation(cirq.FrozenCircuit(cirq.X(c))))
result = cirq.transformers.CPhaseGaugeTransformerMM()(circuit, rng_or_seed=1)
if not cirq.allclose_up_to_global_phase(result.unitary([a, b, c]), circuit.unitary()):
    raise SystemExit("WRONG RESULT")
