"""What is gathered about a suite over all its slices, and the review that comes of it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from quantum_transforms.mutation.target import MutationTarget


class Candidate(NamedTuple):
    """A row that might be suggested. `binding` counts among the parameter values that are tried."""

    letters: str
    binding: int = 0


class SuiteKills(NamedTuple):
    """These add up over a suite's slices. A set of rows or of candidates is a mask of bits."""

    target: MutationTarget
    killers: Counter[int]
    """Killed mutants, by the set of rows that kill them."""
    remedies: Counter[int]
    """Survivors, by the set of usual candidates that would kill them."""
    special: Counter[tuple[Candidate, int]]
    """The other survivors, by the candidate and the shots that would."""
    ran_all: bool
    """Whether every row ran on every mutant."""


def merge_suite_kills(parts: Iterable[SuiteKills]) -> SuiteKills:
    listed = list(parts)
    ran_all = all(part.ran_all for part in listed)
    total = SuiteKills(listed[0].target, Counter(), Counter(), Counter(), ran_all)
    for part in listed:
        total.killers.update(part.killers)
        total.remedies.update(part.remedies)
        total.special.update(part.special)
    return total


class RowKills(TypedDict):
    case_id: str
    kills: int | None
    own_kills: int | None


class SuiteFigures(TypedDict):
    case_id: str
    program: str
    tests: list[RowKills]
    smallest_subset: list[str]
    survivors: int
    survivors_with_suggestion: int


class SuiteReview(SuiteFigures):
    """As in `schemas/suite.avsc`, which documents each field."""

    suggested_rows: list[str]
