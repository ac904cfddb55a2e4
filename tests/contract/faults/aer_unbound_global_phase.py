"""Aer leaves out a global phase that depends on a parameter which it binds."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator

angle = Parameter("angle")
circuit = QuantumCircuit(1, global_phase=angle / 2)
circuit.rz(angle, 0)
circuit.save_statevector()
result = AerSimulator().run(circuit, parameter_binds=[{angle: [2.0]}], shots=1).result()
if result.get_statevector() != Statevector([1, 0]):
    raise SystemExit("WRONG RESULT")
