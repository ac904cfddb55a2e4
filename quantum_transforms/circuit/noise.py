"""Noise models, and the channel that each stands for in every branch."""

from math import exp
from typing import NamedTuple

from quantum_transforms.circuit.gates import Matrix
from quantum_transforms.circuit.model import (
    Channel,
    Circuit,
    Gate,
    Measure,
    Operation,
    Reset,
    qubits_of,
)


class Noise(NamedTuple):
    """A model with its rates. Times share any one unit; the defaults are in microseconds."""

    model: str = "none"
    error_1q: float = 0.001
    error_2q: float = 0.01
    readout_error: float = 0.01
    t1: float = 100.0
    t2: float = 80.0
    time_1q: float = 0.05
    time_2q: float = 0.3

    def around(self, operation: Operation) -> list[Operation]:
        """`operation` with its noise: a channel on each operand, under the same condition."""
        if self.model == "readout" and isinstance(operation, Measure):
            return [operation._replace(flip=self.readout_error)]
        if self.model in ("none", "readout") or not isinstance(operation, Gate):
            return [operation]
        wide = len(operation.qubits) > 1
        params: tuple[float, ...] = (self.error_2q if wide else self.error_1q,)
        if self.model == "thermal_relaxation":
            params = (self.t1, self.t2, self.time_2q if wide else self.time_1q)
        channels = (Channel(self.model, q, params, operation.condition) for q in operation.qubits)
        return [operation, *channels]

    def apply(self, circuit: Circuit) -> Circuit:
        if self.model == "none":
            return circuit
        return circuit.with_operations(
            noisy for operation in circuit.operations for noisy in self.around(operation)
        )


NOISELESS = Noise()

RATES_OF_MODEL = {
    "none": (),
    "depolarizing": ("error_1q", "error_2q"),
    "bit_flip": ("error_1q", "error_2q"),
    "amplitude_damping": ("error_1q", "error_2q"),
    "thermal_relaxation": ("t1", "t2", "time_1q", "time_2q"),
    "readout": ("readout_error",),
}


def with_explicit_readout(circuit: Circuit) -> Circuit:
    """Readout errors as bit flips, on a spare qubit where the measured one is used again."""
    spare, operations = circuit.num_qubits, list[Operation]()
    final = circuit.operations[circuit.body_length :]
    last_use = {qubits_of(each)[0]: index for index, each in enumerate(final, circuit.body_length)}
    for index, operation in enumerate(circuit.operations):
        if not isinstance(operation, Measure) or not operation.flip:
            operations.append(operation)
            continue
        qubit = operation.qubit if last_use.get(operation.qubit) == index else spare
        if qubit == spare:
            operations += [
                Reset(spare),
                Gate("cx", (operation.qubit, spare), (), operation.condition),
            ]
        operations.append(Channel("bit_flip", qubit, (operation.flip,)))
        operations.append(operation._replace(qubit=qubit, flip=0.0))
    return Circuit(spare + (Reset(spare) in operations), circuit.num_clbits, tuple(operations))


def transfer_matrices(channel: Channel) -> tuple[Matrix, Matrix]:
    """How `channel` maps the density matrix's pairs (ρ00, ρ11) and (ρ01, ρ10)."""
    p = channel.params[0]
    match channel.kind:
        case "depolarizing":
            return (1 - p / 2, p / 2, p / 2, 1 - p / 2), (1 - p, 0, 0, 1 - p)
        case "bit_flip":
            return (1 - p, p, p, 1 - p), (1 - p, p, p, 1 - p)
        case "amplitude_damping":
            decay, coherence = p, (1 - p) ** 0.5
        case "thermal_relaxation":
            t1, t2, time = channel.params
            decay, coherence = 1 - exp(-time / t1), exp(-time / t2)
        case _:
            raise ValueError(f"unknown noise channel {channel.kind!r}")
    return (1, decay, 0, 1 - decay), (coherence, 0, 0, coherence)
