"""A QPY round trip turns an inverted state preparation into the forward one."""

import io

from qiskit import QuantumCircuit, qpy
from qiskit.circuit.library import StatePreparation
from qiskit.quantum_info import Operator

circuit = QuantumCircuit(1)
circuit.append(StatePreparation([0.6, 0.8j]).inverse(), [0])
buffer = io.BytesIO()
qpy.dump(circuit, buffer)
result = qpy.load(io.BytesIO(buffer.getvalue()))[0]
if not Operator(result).equiv(Operator(circuit)):
    raise SystemExit("WRONG RESULT")
