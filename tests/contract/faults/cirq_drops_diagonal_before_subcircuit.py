"""drop_diagonal_before_measurement takes a subcircuit that ends in a measurement for one."""

import cirq

qubit = cirq.LineQubit(0)
inner = cirq.FrozenCircuit(cirq.H(qubit), cirq.measure(qubit, key="m"))
circuit = cirq.Circuit(cirq.H(qubit), cirq.Z(qubit), cirq.CircuitOperation(inner))
result = cirq.transformers.drop_diagonal_before_measurement(circuit)
if cirq.Simulator().run(result).measurements["m"][0][0] != 1:
    raise SystemExit("WRONG RESULT")
