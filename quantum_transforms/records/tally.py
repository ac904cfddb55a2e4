"""Counts that add up, so that any runner may merge them in any order."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from quantum_transforms.verdicts.status import Reason

Tally = dict[str, float]
"""By the name of a counter: a `Status`, a `Counted`, or what one of the functions below gives."""


class Kind(StrEnum):
    """Of a record."""

    CONTROL = "control"
    GATE = "gate"
    CONFIG = "config"
    RUN = "run"
    """For the counters that are about no record."""


class Dimension(StrEnum):
    ALL = "all"
    OPERATOR = "operator"
    GATE = "gate"
    POSITION = "position_interval"
    PROGRAM = "program"
    PARTITION = "partition"
    SHOTS = "shots"
    IDLE = "idle"
    """The operators that made no mutant of a case."""
    STRATUM = "stratum"
    """In a sample, the mutants that one operator makes of one case."""
    FEATURE = "feature"
    """What a program of the differential pipeline uses. Its kinds are `BRANCH/ROUTE`."""
    ROUTE = "route"
    """How the programs ended on a route of the differential pipeline. Its kinds are branches."""


class Counted(StrEnum):
    ASSERTED = "asserted"
    """Killed or surviving mutants whose rows have a `test.expected`."""
    ROWS_SKIPPED = "rows_skipped"
    """Mutants on which some row of their suite did not run."""
    ASSERTIONS_SKIPPED = "assertions_skipped"
    """Those of them that were killed by another oracle than their `test.expected`."""
    POPULATION = "population"
    """How many mutants a stratum has, sampled or not."""
    AUDITED = "audited"
    CASES = "cases"
    REUSED_CASES = "reused_cases"
    REUSED_MUTANTS = "reused_mutants"
    UNEXAMINED = "unexamined"
    """Programs of the differential pipeline that some branch could not be tried on."""
    CURVE_TOTAL = "curve:"
    """Out of how many the kills of `expected_kills_at` are."""


def killed_by_oracle(name: str) -> str:
    return f"oracle:{name}"


def survived_for(reason: Reason) -> str:
    return f"reason:{reason}"


def expected_kills_at(shots: int) -> str:
    return f"curve:{shots}"


def program_name(path: str | None, marked_state: str | None) -> str:
    """The value of `Dimension.PROGRAM`."""
    return path or f"grover {marked_state}"


class Group(NamedTuple):
    """What a tally counts: the records of one `kind` that have one `value` in a `dimension`."""

    dimension: Dimension
    kind: str
    value: str = ""

    @classmethod
    def total(cls, kind: Kind) -> "Group":
        return cls(Dimension.ALL, kind)

    @classmethod
    def stratum(cls, kind: str, operator: str, case_id: str) -> "Group":
        return cls(Dimension.STRATUM, kind, f"{operator}|{case_id}")

    @property
    def key(self) -> str:
        """As a string, which every runner encodes alike."""
        return "|".join(self)

    @classmethod
    def from_key(cls, key: str) -> "Group":
        dimension, kind, value = key.split("|", 2)
        return cls(Dimension(dimension), kind, value)


Tallies = dict[Group, Tally]


def total_of(tallies: Tallies, kind: Kind) -> Tally:
    return tallies.get(Group.total(kind), {})


def add(total: Tally, more: Mapping[str, float]) -> Tally:
    """Adds in place. Names become plain strings, which Beam encodes faster than an enum."""
    for name, count in more.items():
        total[str(name)] = total.get(name, 0) + count
    return total


def tally_record(group: Group, tally: Tally) -> dict[str, object]:
    """As in `schemas/tally.avsc`."""
    return {**group._asdict(), "counters": tally}


def tally_by(
    dimension: Dimension, kind: Kind, values: Iterable[object], counters: Iterable[tuple[str, ...]]
) -> Tallies:
    """From each record's value and its counters. Records whose value is None are left out."""
    tallies: Tallies = {}
    for (value, names), count in Counter(zip(values, counters, strict=True)).items():
        if value is not None:
            tally = tallies.setdefault(Group(dimension, kind, str(value)), {})
            add(tally, dict.fromkeys(names, count))
    return tallies
