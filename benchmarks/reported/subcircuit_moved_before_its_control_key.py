"""align_left moves a subcircuit ahead of the measurement that one of its gates reads."""

import cirq
import numpy as np

a, b = cirq.LineQubit.range(2)
body = cirq.FrozenCircuit(cirq.X(b).with_classical_controls("m"), cirq.measure(b, key="m"))
block = cirq.CircuitOperation(body, repetitions=1, repetition_ids=["r"], use_repetition_ids=True)
steps = [cirq.measure(a, key="m"), cirq.Y(a), cirq.measure(a, key="m"), block]
circuit = cirq.Circuit.from_moments(*steps, cirq.measure(b, key="end"))
result = cirq.align_left(circuit)
before = cirq.Simulator().run(circuit).records["end"]
after = cirq.Simulator().run(result).records["end"]
if not np.array_equal(before, after):
    raise SystemExit("WRONG RESULT")
