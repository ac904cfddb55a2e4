"""synchronize_terminal_measurements moves a measurement past a later one with the same key."""

import cirq
import numpy as np

a, b = cirq.LineQubit.range(2)
circuit = cirq.Circuit(cirq.Y(b), cirq.measure(b, key="m"), cirq.measure(a, key="m"), cirq.H(a))
result = cirq.synchronize_terminal_measurements(circuit)
before = cirq.Simulator().run(circuit).records["m"]
after = cirq.Simulator().run(result).records["m"]
if not np.array_equal(before, after):
    raise SystemExit("WRONG RESULT")
