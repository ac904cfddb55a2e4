"""ThreeQubitDiagonalGate decomposes wrongly where its qubits are not in a row."""

import cirq

a, b, c = cirq.LineQubit.range(3)
circuit = cirq.Circuit(cirq.ThreeQubitDiagonalGate([0, 0, 2, 0, 0, 0, 0, 0]).on(a, c, b))
result = cirq.expand_composite(circuit)
if not cirq.allclose_up_to_global_phase(result.unitary(), circuit.unitary()):
    raise SystemExit("WRONG RESULT")
