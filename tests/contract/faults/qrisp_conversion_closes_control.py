"""convert_to_cz closes an open control."""

import qrisp
from qrisp.circuit.pass_management import convert_to_cz

circuit = qrisp.QuantumCircuit(2)
circuit.append(qrisp.XGate().control(1, ctrl_state="0"), [0, 1])
if abs(convert_to_cz()(circuit).statevector_array()[1]) < 0.9:
    raise SystemExit("WRONG RESULT")
