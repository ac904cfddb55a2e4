"""eject_phased_paulis folds a flip into a measurement although the qubit is used again."""

import cirq
import numpy as np

a, b = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.Y(a), cirq.measure(a, key="early"), cirq.CNOT(a, b), cirq.measure(b, key="late")
)
result = cirq.eject_phased_paulis(circuit)
before = cirq.Simulator().run(circuit).records["late"]
after = cirq.Simulator().run(result).records["late"]
if not np.array_equal(before, after):
    raise SystemExit("WRONG RESULT")
