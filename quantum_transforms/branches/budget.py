"""How many shots a branch can afford where it has to sample.

Times are guesses from the circuit alone, so that a branch abstains alike on every machine.
"""

from math import inf
from typing import NamedTuple

from quantum_transforms.branches.protocol import Job

_USUAL_SECONDS, _SECONDS_IF_OPTIONAL = 2.0, 15.0
_SECONDS_FOR_ALL_SHOTS = 300.0


class Effort(NamedTuple):
    seconds_to_start: float
    seconds_per_shot: float

    def seconds(self, shots: int) -> float:
        return self.seconds_to_start + shots * self.seconds_per_shot

    def shots(self, job: Job, patience: float) -> int:
        """All the job's if they are quick, and else fewer if that will do. 0 is for too slow.

        `patience` is the most seconds for the fewest shots.
        """
        if job.fewest_shots is None:
            return job.shots if self.seconds(job.shots) <= _SECONDS_FOR_ALL_SHOTS else 0
        fewest = min(job.shots, job.fewest_shots)
        if self.seconds(fewest) > min(patience, _SECONDS_IF_OPTIONAL if job.is_optional else inf):
            return 0
        usual = max(_USUAL_SECONDS, self.seconds_to_start) / self.seconds_per_shot
        return max(fewest, min(job.shots, int(usual)))


def why_too_wide(job: Job, methods: str) -> str:
    """`methods` says what else the framework has."""
    size = job.circuit.num_qubits
    if job.circuit.is_noisy:
        return f"It has noise on {size} qubits, and {job.dense_qubits} fit."
    return (
        f"The whole state of its {size} qubits would take too much time or memory, and {methods}."
    )
