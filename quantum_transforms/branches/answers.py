"""What one branch said about one circuit."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from quantum_transforms.stats.histogram import Histogram

KEPT_OF_CONTROL = 4096
"""How many outcomes of each answer a control's record keeps."""


class BranchStatus(StrEnum):
    OK = "ok"
    UNSUPPORTED = "unsupported"
    FAILED = "error"
    TIMED_OUT = "timeout"

    @property
    def is_failure(self) -> bool:
        return self in (BranchStatus.FAILED, BranchStatus.TIMED_OUT)


class AnswerSummary(NamedTuple):
    """An answer as a record has it, with only its likeliest outcomes."""

    name: str
    route: str | None
    engine: str
    status: BranchStatus
    message: str
    counts: Mapping[str, int]
    probabilities: Mapping[str, float] | None


class Answer(NamedTuple):
    """With the status `ok` it has counts, and probabilities unless the branch could only sample."""

    name: str
    status: BranchStatus
    message: str = ""
    engine: str = ""
    counts: Histogram | None = None
    probabilities: Histogram | None = None
    double_precision: bool = True
    route: str | None = None
    spilled_as: str | None = None
    """Names its outcomes, if they were too many to travel with it."""

    @property
    def histogram(self) -> Histogram:
        best = self.probabilities or self.counts
        assert best is not None
        return best

    def summary(self, kept: int) -> AnswerSummary:
        return AnswerSummary(
            name=self.name,
            route=self.route,
            engine=self.engine,
            status=self.status,
            message=self.message,
            counts=self.counts.likeliest(kept) if self.counts else {},
            probabilities=self.probabilities.likeliest(kept) if self.probabilities else None,
        )


Resample = Callable[[Answer, int], Histogram]
"""A fresh sample from the branch that gave an answer. Round 1 is larger, and round 2 larger yet."""


def confirmation_shots(shots: int, round_number: int = 1) -> int:
    return max(shots, 256) * int(4**round_number)


def refreshed(answer: Answer, resample: Resample, round_number: int = 1) -> Answer:
    if answer.probabilities:
        return answer
    return answer._replace(counts=resample(answer, round_number))


def voters(answers: Iterable[Answer]) -> list[Answer]:
    return [answer for answer in answers if answer.status == BranchStatus.OK]


def most_precise(answers: Iterable[Answer]) -> Answer:
    return min(answers, key=lambda each: (each.probabilities is None, not each.double_precision))
