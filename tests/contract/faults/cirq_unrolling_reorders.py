"""unroll_circuit_op_greedy_earliest moves a gate ahead of a subcircuit on its qubit."""

import cirq

a, b = cirq.LineQubit.range(2)
block = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.X(b), cirq.X(b), cirq.CNOT(a, b)))
circuit = cirq.Circuit(block, cirq.X(a))
result = cirq.unroll_circuit_op_greedy_earliest(circuit, tags_to_check=None)
if not cirq.allclose_up_to_global_phase(result.unitary(), circuit.unitary()):
    raise SystemExit("WRONG RESULT")
