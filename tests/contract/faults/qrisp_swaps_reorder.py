"""commute_swaps exchanges two measurements into one bit."""

import qrisp
from qrisp.circuit.pass_management import commute_swaps

circuit = qrisp.QuantumCircuit(2, 1)
circuit.x(0)
circuit.measure(0, circuit.clbits[0])
circuit.measure(1, circuit.clbits[0])
circuit.swap(1, 0)
result = commute_swaps(circuit)
# The swap comes first now, so the last measurement should read qubit 0.
last = [each for each in result.data if each.op.name == "measure"][-1]
if result.data[0].op.name == "swap" and last.qubits != result.qubits[:1]:
    raise SystemExit("WRONG RESULT")
