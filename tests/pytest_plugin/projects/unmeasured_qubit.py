"""The test looks at a qubit that is not measured. Removing either correction must be killed."""

import cirq
import numpy as np

from quantum_transforms import mutate


@mutate
def send():
    m, a, b = cirq.LineQubit.range(3)
    return cirq.Circuit(
        cirq.ry(1.0)(m),
        cirq.H(a),
        cirq.CNOT(a, b),
        cirq.CNOT(m, a),
        cirq.H(m),
        cirq.measure(m, key="m"),
        cirq.measure(a, key="a"),
        cirq.X(b).with_classical_controls("a"),
        cirq.Z(b).with_classical_controls("m"),
    )


def test_bob_has_the_state():
    for seed in range(12):
        state = cirq.Simulator(seed=seed).simulate(send()).final_state_vector
        got = cirq.bloch_vector_from_state_vector(state, 2)
        assert np.allclose(got, [np.sin(1), 0, np.cos(1)], atol=1e-5)
