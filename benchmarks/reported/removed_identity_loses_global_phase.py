"""RemoveIdentityEquivalent drops a gate equal to minus the identity and loses the sign."""

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator
from qiskit.transpiler.passes import RemoveIdentityEquivalent

circuit = QuantumCircuit(2)
circuit.h(0)
circuit.ryy(2 * np.pi, 0, 1)
result = RemoveIdentityEquivalent()(circuit)
if Operator(result) != Operator(circuit):
    raise SystemExit("WRONG RESULT")
