"""Rates for all mutants, estimated from a sample in which the operators took turns.

The mutants of one operator on one case are a stratum. Each stratum gives terms that add up: its
estimated totals, and their variances with the finite-population correction. An interval is
Wilson's, at the number of independent draws that the sample is worth.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypedDict

from quantum_transforms.records.tally import Counted, Dimension, Group, Tally, killed_by_oracle
from quantum_transforms.stats.intervals import wilson_interval
from quantum_transforms.verdicts.oracles.table import EXPECTED, ORACLES
from quantum_transforms.verdicts.status import Status


class Estimates(TypedDict, total=False):
    """Only a sample has these. Each interval is a 95% one, as [low, high]."""

    population: int
    estimated_survival_rate: float | None
    estimated_survival_rate_interval: list[float] | None
    estimated_adjusted_score: float | None
    estimated_adjusted_score_interval: list[float] | None
    estimated_expected_score: float | None
    estimated_expected_score_interval: list[float] | None


_SCORED = (Status.KILLED, Status.SURVIVED, Status.EQUIVALENT)


def stratum_terms(tally: Mapping[str, float]) -> Tally:
    drawn = sum(tally.get(status, 0) for status in _SCORED)
    unviable = tally.get(Status.UNVIABLE, 0)
    if Counted.POPULATION not in tally:
        size = drawn
    else:
        size = tally[Counted.POPULATION] - tally.get(Status.ERROR, 0)
    if not drawn:
        return {"estimate:unsampled": size - unviable} if Counted.POPULATION in tally else {}
    # The unviable share of the sample stands for as large a share of the stratum.
    if Counted.POPULATION in tally:
        size *= drawn / (drawn + unviable)
    counters = (*_SCORED, Counted.ASSERTED, *map(killed_by_oracle, ORACLES))
    terms = {f"estimate:{name}": size * tally.get(name, 0) / drawn for name in counters}
    killed, survived = tally.get(Status.KILLED, 0) / drawn, tally.get(Status.SURVIVED, 0) / drawn
    scale = size * (size - drawn) / max(drawn - 1, 1)
    return terms | {
        "variance:killed": scale * killed * (1 - killed),
        "variance:survived": scale * survived * (1 - survived),
        "covariance": -scale * killed * survived,
        # A small sample is often all of one kind and shows no variance, so its weight counts too.
        "weight:scored": scale,
        "weight:killable": scale * max(killed + survived, 1 / drawn),
        "weight:asserted": scale * tally.get(Counted.ASSERTED, 0) / drawn,
    }


def estimated_rates(tally: Mapping[str, float]) -> Estimates:
    """Empty unless the run was a sample."""
    if not any(name.startswith("estimate:") for name in tally):
        return {}
    terms = defaultdict(float, tally)
    killed, survived, equivalent = (terms[f"estimate:{status}"] for status in _SCORED)
    unsampled = terms["estimate:unsampled"]
    scored, killable = killed + survived + equivalent, killed + survived
    share = killed / killable if killable else 0
    variance_of_share = (
        (1 - share) ** 2 * terms["variance:killed"]
        + share**2 * terms["variance:survived"]
        - 2 * share * (1 - share) * terms["covariance"]
    )
    asserted = 0 if terms[Counted.ASSERTIONS_SKIPPED] else terms[f"estimate:{Counted.ASSERTED}"]

    def estimate(
        part: float, whole: float, variance: float, weight: float
    ) -> tuple[float | None, list[float] | None]:
        if not whole:
            return None, None
        return round(part / whole, 12), _interval(part / whole, whole, variance, weight, unsampled)

    survival, survival_interval = estimate(
        survived + equivalent, scored, terms["variance:killed"], terms["weight:scored"]
    )
    adjusted, adjusted_interval = estimate(
        killed, killable, variance_of_share, terms["weight:killable"]
    )
    expected, expected_interval = estimate(
        terms[f"estimate:{killed_by_oracle(EXPECTED)}"], asserted, 0, terms["weight:asserted"]
    )
    return {
        "population": round(scored + unsampled),
        "estimated_survival_rate": survival,
        "estimated_survival_rate_interval": survival_interval,
        "estimated_adjusted_score": adjusted,
        "estimated_adjusted_score_interval": adjusted_interval,
        "estimated_expected_score": expected,
        "estimated_expected_score_interval": expected_interval,
    }


def estimated_oracle_score(tally: Mapping[str, float], oracle: str) -> float | None:
    """None unless the run was a sample with a mutant that some test could kill."""
    killable = sum(tally.get(f"estimate:{each}", 0) for each in (Status.KILLED, Status.SURVIVED))
    kills = tally.get(f"estimate:{killed_by_oracle(oracle)}", 0)
    return round(kills / killable, 12) if killable else None


def weigh_stratum(group: Group, tally: Tally) -> Iterator[tuple[Group, Tally]]:
    """A whole stratum's terms go to the totals of its kind and of its operator. Others pass."""
    if group.dimension is not Dimension.STRATUM:
        yield group, tally
    elif terms := stratum_terms(tally):
        yield Group(Dimension.ALL, group.kind), terms
        yield Group(Dimension.OPERATOR, group.kind, group.value.partition("|")[0]), terms


def _interval(
    rate: float, whole: float, variance: float, weight: float, unsampled: float
) -> list[float]:
    if 1e-9 < rate < 1 - 1e-9:
        weight = max(weight, variance / (rate * (1 - rate)))
    low, high = wilson_interval(rate, whole**2 / weight) if weight else (rate, rate)
    # Of a stratum that the sample never reached nothing is known, so both extremes are allowed.
    return [round(end / (whole + unsampled), 12) for end in (low * whole, high * whole + unsampled)]
