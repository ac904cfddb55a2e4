"""defer_measurements puts a measurement after a later one with the same key."""

import cirq

a, b = cirq.LineQubit.range(2)
circuit = cirq.Circuit(cirq.X(a), cirq.measure(a, key="m"), cirq.measure(b, key="m"), cirq.X(a))
records = cirq.Simulator().run(cirq.defer_measurements(circuit)).records["m"]
if records.ravel().tolist() != [1, 0]:
    raise SystemExit("WRONG RESULT")
