"""insertion_sort_transformer exchanges two measurements that share a key."""

import cirq
import numpy as np

low, high = cirq.LineQubit.range(2)
circuit = cirq.Circuit(cirq.Y(high), cirq.measure(high, key="m"), cirq.measure(low, key="m"))
result = cirq.transformers.insertion_sort_transformer(circuit)
before = cirq.Simulator().run(circuit).records["m"]
after = cirq.Simulator().run(result).records["m"]
if not np.array_equal(before, after):
    raise SystemExit("WRONG RESULT")
