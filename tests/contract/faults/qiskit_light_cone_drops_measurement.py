"""LightCone drops a measurement in mid-circuit."""

from qiskit import QuantumCircuit
from qiskit.transpiler.passes import LightCone

circuit = QuantumCircuit(1, 1)
circuit.x(0)
circuit.measure(0, 0)
circuit.x(0)
if "measure" not in LightCone()(circuit).count_ops():
    raise SystemExit("WRONG RESULT")
