"""The counts and rates of a tally, as the summary has them."""

from collections.abc import Mapping
from typing import NotRequired, TypedDict

from quantum_transforms.records.estimates import Estimates, estimated_oracle_score, estimated_rates
from quantum_transforms.records.tally import (
    Counted,
    expected_kills_at,
    killed_by_oracle,
    survived_for,
)
from quantum_transforms.stats.comparisons import SHOT_LEVELS
from quantum_transforms.verdicts.oracles.table import EXPECTED, ORACLES
from quantum_transforms.verdicts.status import Reason, Status


class Totals(Estimates):
    """docs/concepts.md defines the rates. One is None when there is nothing to divide by."""

    mutants: int
    killed: int
    survived: int
    equivalent: int
    unviable: NotRequired[int]
    """Runs of format 1 do not have it."""
    excluded: int
    errors: int
    survival_rate: float | None
    mutation_score: float | None
    adjusted_score: float | None
    expected_score: float | None
    equivalence_unknown: int
    adjusted_score_is_lower_bound: bool


class OracleTotals(TypedDict):
    killed: int
    adjusted_score: float | None
    estimated_adjusted_score: NotRequired[float]


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def totals(tally: Mapping[str, float]) -> Totals:
    """Of a tally of mutants."""
    counts = {status: int(tally.get(status, 0)) for status in Status}
    killed, survived = counts[Status.KILLED], counts[Status.SURVIVED]
    equivalent = counts[Status.EQUIVALENT]
    scored = killed + survived + equivalent
    unknown = int(tally.get(survived_for(Reason.UNKNOWN), 0))
    asserted = 0 if tally.get(Counted.ASSERTIONS_SKIPPED) else tally.get(Counted.ASSERTED, 0)
    return {
        "mutants": scored
        + counts[Status.UNVIABLE]
        + counts[Status.EXCLUDED]
        + counts[Status.ERROR],
        "killed": killed,
        "survived": survived,
        "equivalent": equivalent,
        "unviable": counts[Status.UNVIABLE],
        "excluded": counts[Status.EXCLUDED],
        "errors": counts[Status.ERROR],
        "survival_rate": ratio(survived + equivalent, scored),
        "mutation_score": ratio(killed, scored),
        "adjusted_score": ratio(killed, killed + survived),
        "expected_score": ratio(tally.get(killed_by_oracle(EXPECTED), 0), asserted),
        "equivalence_unknown": unknown,
        "adjusted_score_is_lower_bound": unknown > 0,
        **estimated_rates(tally),
    }


def totals_by_oracle(tally: Mapping[str, float]) -> dict[str, OracleTotals]:
    """What each oracle would have killed, of the mutants that some test could."""
    killable = tally.get(Status.KILLED, 0) + tally.get(Status.SURVIVED, 0)
    found: dict[str, OracleTotals] = {}
    for name in ORACLES:
        kills = int(tally.get(killed_by_oracle(name), 0))
        found[name] = {"killed": kills, "adjusted_score": ratio(kills, killable)}
        if (estimate := estimated_oracle_score(tally, name)) is not None:
            found[name]["estimated_adjusted_score"] = estimate
    return found


def scores_by_shots(tally: Mapping[str, float]) -> dict[str, float]:
    """The adjusted score that the distribution oracle can expect at each number of shots."""
    if not (whole := tally.get(Counted.CURVE_TOTAL)):
        return {}
    levels = (2**level for level in range(3, SHOT_LEVELS))
    return {str(shots): round(tally[expected_kills_at(shots)] / whole, 3) for shots in levels}


def survivors_by_reason(tally: Mapping[str, float]) -> dict[str, int]:
    counts = {reason.value: int(tally.get(survived_for(reason), 0)) for reason in sorted(Reason)}
    return {reason: count for reason, count in counts.items() if count}
