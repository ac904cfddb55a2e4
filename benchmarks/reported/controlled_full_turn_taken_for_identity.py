"""The transpiler cancels gates across crx(2*pi) as if that gate were the identity."""

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.quantum_info import Operator

circuit = QuantumCircuit(2)
circuit.h(0)
circuit.crx(2 * np.pi, 0, 1)
circuit.h(0)
result = transpile(circuit, optimization_level=2, seed_transpiler=1)
if not Operator(result).equiv(Operator(circuit)):
    raise SystemExit("WRONG RESULT")
