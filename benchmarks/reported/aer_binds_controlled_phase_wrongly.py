"""Aer gives a wrong state when it binds the angle of a controlled phase gate itself."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator

angle = Parameter("angle")
circuit = QuantumCircuit(2)
circuit.h([0, 1])
circuit.cp(angle, 1, 0)
expected = Statevector(circuit.assign_parameters([2.1]))
circuit.save_statevector()
job = AerSimulator(method="statevector").run(circuit, parameter_binds=[{angle: [2.1]}], shots=1)
state = job.result().get_statevector()
if not Statevector(state).equiv(expected):
    raise SystemExit("WRONG RESULT")
