"""UniformSuperpositionGate decomposes in full with unequal phases."""

import cirq

circuit = cirq.Circuit(cirq.UniformSuperpositionGate(3, 2).on(*cirq.LineQubit.range(2)))
state = cirq.expand_composite(circuit).final_state_vector()
if not cirq.allclose_up_to_global_phase(state, circuit.final_state_vector(), atol=1e-6):
    raise SystemExit("WRONG RESULT")
