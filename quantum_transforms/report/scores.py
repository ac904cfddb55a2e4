"""Adjusted scores in the order in which every report gives them: the worst first."""

from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import NamedTuple

from quantum_transforms.records.rates import Totals
from quantum_transforms.records.summary import Summary, estimates_by_shots, score_of
from quantum_transforms.stats.intervals import wilson_interval
from quantum_transforms.verdicts.oracles.table import DEFAULT_ORACLE, EXPECTED


class Scored(NamedTuple):
    name: str
    total: Totals

    @property
    def score(self) -> float | None:
        return score_of(self.total)

    @property
    def interval(self) -> Iterable[float]:
        """The 95% one of its score, if it has a score."""
        estimated = self.total.get("estimated_adjusted_score_interval")
        killable = self.total["killed"] + self.total["survived"]
        return estimated or wilson_interval(self.score or 0, killable)


def in_order(breakdown: Mapping[str, Totals]) -> list[Scored]:
    return [Scored(*each) for each in breakdown.items()]


def worst_first(breakdown: Mapping[str, Totals]) -> list[Scored]:
    """Those without a score come last."""

    def order(each: Scored) -> tuple[bool, float, int]:
        return each.score is None, each.score or 0, -each.total["survived"]

    return sorted(in_order(breakdown), key=order)


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """Each path, without the folders that all have in common."""
    listed = list(paths)
    folders = zip(*(path.split("/")[:-1] for path in listed), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return {path: path.split("/", shared)[-1] for path in listed}


def by_oracle(summary: Summary) -> dict[str, float | None]:
    """`expected` is scored on the programs that have a `test.expected`, if there are any."""
    scores = {name: score_of(total) for name, total in summary["by_oracle"].items()}
    top = summary["mutation"]
    if scores:
        scores[EXPECTED] = top.get("estimated_expected_score", top["expected_score"])
    return dict(sorted(scores.items(), key=lambda item: (item[1] is None, item[1])))


class AtShots(NamedTuple):
    shots: int
    score: float
    is_measured: bool


def by_shots(summary: Summary) -> list[AtShots]:
    """Every other level that is estimated, with the score that was measured among them."""
    levels = list(estimates_by_shots(summary).items())[1::2]
    found = {int(shots): AtShots(int(shots), score, False) for shots, score in levels}
    if found and len(own := summary["mutation"]["shots"]) == 1:
        found[own[0]] = AtShots(own[0], score_of(summary["by_oracle"][DEFAULT_ORACLE]) or 0, True)
    return sorted(found.values())
