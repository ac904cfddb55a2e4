"""Counts that add up, so that any runner may merge them in any order."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.estimates import ASSERTED, estimated_oracle_score, estimated_scores
from quantum_transforms.verdicts.oracles import ORACLES

Tally = dict[str, float]
"""By status, and by the further counters below."""

CONTROLS, GATE, CONFIG = "control", "gate", "config"
"""The kinds of record."""
RUN = "run"
"""The kind of the counters that are about no record."""

AUDITED = "audited"
UNEXPORTED = "unexported"
"""A dimension whose values are sentences, each on a program that could not be exported."""
CURVE = "curve:"
"""With a number of shots: the kills expected there. Alone: out of how many."""


class Group(NamedTuple):
    """What a tally counts: the records of one `kind` that have one `value` in a `dimension`."""

    dimension: str
    kind: str
    value: str = ""

    @property
    def key(self) -> str:
        return "|".join(self)

    @classmethod
    def of(cls, key: str) -> "Group":
        return cls(*key.split("|", 2))


class Facts(NamedTuple):
    """What is counted of one record."""

    status: str
    oracles: tuple[str, ...] = ()
    reason: str | None = None
    asserted: bool = False

    def counters(self) -> list[str]:
        counters = [self.status, *(f"oracle:{name}" for name in self.oracles)]
        counters += [f"reason:{self.reason}"] if self.reason else []
        return counters + [ASSERTED] * (
            self.asserted and self.status in (names.KILLED, names.SURVIVED)
        )


def add(total: Tally, more: Mapping[str, float]) -> Tally:
    """Adds in place."""
    for name, count in more.items():
        total[name] = total.get(name, 0) + count
    return total


def tally_by(
    dimension: str, kind: str, values: Iterable[object], facts: Iterable[Facts]
) -> dict[str, Tally]:
    """A tally for each value, by its group's key. Records whose value is None are left out."""
    tallies: dict[str, Tally] = {}
    for (value, fact), count in Counter(zip(values, facts, strict=False)).items():
        if value is not None:
            tally = tallies.setdefault(Group(dimension, kind, str(value)).key, {})
            add(tally, dict.fromkeys(fact.counters(), count))
    return tallies


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def scores(tally: Mapping[str, float]) -> dict[str, Any]:
    """The counts and rates of a tally of mutants, as the summary has them."""
    statuses = (names.KILLED, names.SURVIVED, names.EQUIVALENT, names.EXCLUDED, names.ERRED)
    killed, survived, equivalent, excluded, errors = (int(tally.get(s, 0)) for s in statuses)
    scored = killed + survived + equivalent
    asserted = tally.get(ASSERTED, 0)
    unknown = int(tally.get(f"reason:{names.UNKNOWN}", 0))
    return {
        "mutants": scored + excluded + errors,
        "killed": killed,
        "survived": survived,
        "equivalent": equivalent,
        "excluded": excluded,
        "errors": errors,
        "survival_rate": ratio(survived + equivalent, scored),
        "mutation_score": ratio(killed, scored),
        "adjusted_score": ratio(killed, killed + survived),
        "expected_score": ratio(tally.get("oracle:expected", 0), asserted),
        "equivalence_unknown": unknown,
        "adjusted_score_is_lower_bound": unknown > 0,
        **estimated_scores(tally),
    }


def scores_by_oracle(tally: Mapping[str, float]) -> dict[str, dict[str, Any]]:
    """What each oracle would have killed, of the mutants that some test could."""
    killable = tally.get(names.KILLED, 0) + tally.get(names.SURVIVED, 0)
    kills = {name: int(tally.get(f"oracle:{name}", 0)) for name in ORACLES}
    return {
        name: {"killed": count, "adjusted_score": ratio(count, killable)}
        | estimated_oracle_score(tally, name)
        for name, count in kills.items()
    }


def scores_by_shots(tally: Mapping[str, float]) -> dict[str, float]:
    """The adjusted score that the distribution oracle can expect at each number of shots."""
    levels = sorted(
        int(name.removeprefix(CURVE)) for name in tally if name.startswith(CURVE) and name != CURVE
    )
    return {
        str(n): round(tally[f"{CURVE}{n}"] / tally[CURVE], 3)
        for n in levels
        if n >= 8 and tally[CURVE]
    }


def survivors_by_reason(tally: Mapping[str, float]) -> dict[str, int]:
    return {
        name.partition(":")[2]: int(n)
        for name, n in sorted(tally.items())
        if name.startswith("reason:")
    }
