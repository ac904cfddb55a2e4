"""JSON drops the exponent of a PauliInteractionGate."""

import cirq

gate = cirq.PauliInteractionGate(cirq.X, False, cirq.Y, False, exponent=0.5)
loaded = cirq.read_json(json_text=cirq.to_json(gate))
if not cirq.allclose_up_to_global_phase(cirq.unitary(loaded), cirq.unitary(gate)):
    raise SystemExit("WRONG RESULT")
