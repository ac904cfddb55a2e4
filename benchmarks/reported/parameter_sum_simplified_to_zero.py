"""A sum of two expressions in one parameter becomes zero when their constants cancel."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.circuit.library import RYGate
from qiskit.quantum_info import Operator

angle = Parameter("angle")
circuit = QuantumCircuit(1)
circuit.ry((0.5 + angle) + (-0.5 + angle), 0)
result = circuit.assign_parameters([0.4])
if not Operator(result).equiv(Operator(RYGate(0.8))):
    raise SystemExit("WRONG RESULT")
