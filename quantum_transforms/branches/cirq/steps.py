"""Steps of Cirq's routes.

They import nothing of ours, since they are copied into the scripts that show a fault.
"""

from collections import Counter
from typing import Any

import cirq
import numpy as np
from cirq.contrib.qasm_import import circuit_from_qasm

TIDYING = (
    cirq.merge_single_qubit_gates_to_phased_x_and_z,
    cirq.eject_phased_paulis,
    cirq.eject_z,
    cirq.drop_negligible_operations,
    cirq.align_left,
    cirq.synchronize_terminal_measurements,
    cirq.drop_empty_moments,
)


def load(text: str) -> cirq.Circuit:
    return circuit_from_qasm(text)


def tidy(circuit: cirq.Circuit) -> cirq.Circuit:
    for transformer in TIDYING:
        circuit = transformer(circuit)
    return circuit


def sample(
    circuit: cirq.Circuit, keys: list[Any], shots: int, seed: int, on_tableaus: bool = False
) -> dict[str, Any]:
    """Counts by outcome. `keys` has the key of each bit; a bit that is never measured is 0."""
    bits = np.zeros((shots, len(keys)), np.uint8)
    if circuit.has_measurements():
        generator = np.random.RandomState(np.random.MT19937(seed))
        sampler: cirq.Sampler = cirq.Simulator(dtype=np.complex128, seed=generator)
        if on_tableaus:
            sampler = cirq.StabilizerSampler(seed=generator)
        result = sampler.run(circuit, repetitions=shots)
        for index, key in enumerate(keys):
            if key in result.records:
                bits[:, index] = result.records[key][:, -1, 0]
    return dict(Counter(row.tobytes().decode() for row in bits + np.uint8(ord("0"))))


def solve(circuit: cirq.Circuit, keys: list[Any], shots: int, seed: int) -> dict[str, Any]:
    """Probabilities by outcome, if all measurements come last; and otherwise counts."""
    ends = [
        each for each in circuit.all_operations() if isinstance(each.gate, cirq.MeasurementGate)
    ]
    body = cirq.Circuit(each for each in circuit.all_operations() if each not in ends)
    if not circuit.are_all_measurements_terminal() or not cirq.has_unitary(body):
        return sample(circuit, keys, shots, seed)
    order = sorted(circuit.all_qubits())
    state = cirq.Simulator(dtype=np.complex128).simulate(body, qubit_order=order).final_state_vector
    read = {
        e.gate.key: (order[::-1].index(e.qubits[0]), e.gate.full_invert_mask()[0]) for e in ends
    }
    found: Any = Counter()
    for index in np.flatnonzero(np.abs(state) > 1e-12).tolist():
        bits = (index >> read[key][0] & 1 ^ read[key][1] if key in read else 0 for key in keys)
        found["".join(map(str, bits))] += float(abs(state[index]) ** 2)
    return dict(found)
