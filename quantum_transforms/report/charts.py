"""The numbers of the report's charts and cards."""

from collections.abc import Mapping, Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple

from quantum_transforms.branches.answers import AnswerSummary, BranchStatus
from quantum_transforms.records.rates import Totals
from quantum_transforms.records.record import Record
from quantum_transforms.stats.intervals import wilson_interval

MOST_BARS = 40
_CARD_COLUMNS = 24
_CARD_OUTCOMES = 6


class Bar(NamedTuple):
    """Survival, as its two parts, with the 95% interval of their sum."""

    label: str
    total: Totals
    rate: float
    survived: float
    low: float
    high: float


def bars(breakdown: Mapping[str, Totals]) -> list[Bar]:
    """In their own order if they are few, and otherwise those with the most survivors."""
    found = []
    for label, total in breakdown.items():
        if scored := total["killed"] + total["survived"] + total["equivalent"]:
            rate = total.get("estimated_survival_rate") or total["survival_rate"] or 0.0
            low, high = total.get("estimated_survival_rate_interval") or wilson_interval(
                rate, scored
            )
            share = total["survived"] / max(1, total["survived"] + total["equivalent"])
            found.append(Bar(label, total, rate, rate * share, low, high))
    if len(found) > MOST_BARS:
        found.sort(key=lambda bar: -bar.total["survived"])
    return found[:MOST_BARS]


def without_common_folder(by_path: dict[str, Any]) -> dict[str, Any]:
    folders = zip(*(path.split("/")[:-1] for path in by_path), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return {path.split("/", shared)[-1]: value for path, value in by_path.items()}


class CardColumn(NamedTuple):
    branch: AnswerSummary
    state: str
    """`agrees`, `dissents` or `abstains`, or how the branch failed."""
    chances: Mapping[str, float]


class Card(NamedTuple):
    """A control with its branches side by side: for each outcome, each branch's probability."""

    record: Record
    columns: list[CardColumn]
    outcomes: list[str]


def card(record: Record) -> Card:
    dissenters = record.verdict.dissenters
    columns = [
        CardColumn(branch, _state(branch, dissenters), branch.likeliest())
        for branch in record.verdict.branches
    ]
    if len(columns) > _CARD_COLUMNS:
        # A compiler has over a hundred routes, and those that went wrong must be in view.
        wrong = [each for each in columns[1:] if each.state not in ("agrees", "abstains")]
        right = [each for each in columns[1:] if each.state == "agrees" and each.chances]
        columns = [columns[0], *wrong, *right][:_CARD_COLUMNS]
    each = max(2, _CARD_OUTCOMES // (len(dissenters) + 1))
    groups = [column for column in columns if column.state == "dissents"]
    groups += [column for column in columns if column.state == "agrees"][:1]
    outcomes = dict.fromkeys(bits for column in groups for bits in islice(column.chances, each))
    return Card(record, columns, sorted(islice(outcomes, 2 * _CARD_OUTCOMES)))


def _state(branch: AnswerSummary, dissenters: Sequence[str]) -> str:
    if branch.status is BranchStatus.UNSUPPORTED:
        return "abstains"
    if branch.status is not BranchStatus.OK:
        return branch.status
    # Of a dissenting branch's routes, only those that went wrong have a message.
    is_wrong = branch.name in dissenters and (not branch.route or branch.message)
    return "dissents" if is_wrong else "agrees"
