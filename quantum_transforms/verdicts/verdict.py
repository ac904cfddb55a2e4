"""What was decided about one control or one mutant."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from quantum_transforms.branches.answers import AnswerSummary, BranchStatus
from quantum_transforms.verdicts.status import Reason, Status, VerdictKind


class Verdict(NamedTuple):
    """A record without its labels, so that it holds under any case id. It can be JSON."""

    kind: VerdictKind
    status: Status
    message: str
    majority: str | None = None
    """The most likely outcome of the branches that agree."""
    dissenters: tuple[str, ...] = ()
    branches: Sequence[AnswerSummary] = ()
    distance: float | None = None
    oracles: tuple[str, ...] = ()
    """Every oracle that would kill it."""
    reason: Reason | None = None
    shots_needed: int | None = None
    differences: Mapping[str, Sequence[float]] = {}
    """For the outcomes that differ most, the control's probability and the mutant's."""
    suggested_test: str | None = None
    """The columns of a row that would kill this survivor, as JSON."""

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "Verdict":
        plain = cls(*fields)
        branches = map(AnswerSummary._make, plain.branches)
        return plain._replace(
            kind=VerdictKind(plain.kind),
            status=Status(plain.status),
            dissenters=tuple(plain.dissenters),
            branches=[each._replace(status=BranchStatus(each.status)) for each in branches],
            oracles=tuple(plain.oracles),
            reason=plain.reason and Reason(plain.reason),
        )


def error_verdict(message: str, branches: Sequence[AnswerSummary] = ()) -> Verdict:
    return Verdict(VerdictKind.ERROR, Status.ERROR, message, branches=branches)


def excluded_by(control: Verdict) -> Verdict:
    """A mutant whose control did not pass has that control's verdict, and no score."""
    message = f"Not scored, since its control did not pass. {control.message}"
    return Verdict(control.kind, Status.EXCLUDED, message, control.majority, control.dissenters)
