"""What one branch said about one circuit."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.verdicts.names import OK


class Answer(NamedTuple):
    """With the status `ok` it has counts, and probabilities unless the branch could only sample."""

    name: str
    status: str
    message: str = ""
    engine: str = ""
    counts: Histogram | None = None
    probabilities: Histogram | None = None
    double_precision: bool = True
    route: str | None = None

    @property
    def histogram(self) -> Histogram:
        best = self.probabilities or self.counts
        assert best is not None
        return best

    def as_record(self, kept: int) -> dict[str, Any]:
        return {
            "name": self.name,
            "route": self.route,
            "engine": self.engine,
            "status": self.status,
            "message": self.message,
            "counts": self.counts.likeliest(kept) if self.counts else {},
            "probabilities": self.probabilities.likeliest(kept) if self.probabilities else None,
        }


Resample = Callable[[Answer, int], Histogram]
"""A fresh sample from the branch that gave an answer. Round 1 is larger, and round 2 larger yet."""


def refreshed(answer: Answer, resample: Resample, round_number: int = 1) -> Answer:
    if answer.probabilities:
        return answer
    return answer._replace(counts=resample(answer, round_number))


def voters(answers: Iterable[Answer]) -> list[Answer]:
    return [answer for answer in answers if answer.status == OK]


def most_precise(answers: Iterable[Answer]) -> Answer:
    return min(answers, key=lambda each: (each.probabilities is None, not each.double_precision))
