"""The test passes on the circuit as written, and fails by rounding on a flattened copy."""

import cirq
import numpy as np

from quantum_transforms import mutate

q = cirq.LineQubit.range(7)


@mutate
def flips():
    return cirq.Circuit([cirq.ControlledOperation(q[:6], cirq.Z(q[6]))] * 8)


def test_identity():
    state = flips().final_state_vector(initial_state=127, dtype=np.complex64)
    np.testing.assert_allclose(state, np.eye(128)[127], atol=1e-6)
