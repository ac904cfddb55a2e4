import pytest
from circuits import hidden_string, superdense
from qiskit import transpile
from qiskit_aer import AerSimulator


def counts_of(circuit):
    simulator = AerSimulator(seed_simulator=1)
    return simulator.run(transpile(circuit, simulator), shots=200).result().get_counts()


@pytest.mark.parametrize("secret", ["1", "110", "01011"])
def test_the_secret_is_found(secret):
    assert counts_of(hidden_string(secret)) == {secret: 200}


@pytest.mark.parametrize("bits", ["00", "01", "10", "11"])
def test_two_bits_arrive(bits):
    assert counts_of(superdense(*map(int, bits))) == {bits: 200}
