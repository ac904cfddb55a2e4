"""A gate controlled on False decomposes wrongly, and UniformSuperpositionGate is made of such."""

import cirq

control, target = cirq.LineQubit.range(2)
operation = cirq.H(target).controlled_by(control, control_values=[False])
result = cirq.Circuit(cirq.decompose(operation)).unitary()
if not cirq.allclose_up_to_global_phase(result, cirq.unitary(operation), atol=1e-6):
    raise SystemExit("WRONG RESULT")
