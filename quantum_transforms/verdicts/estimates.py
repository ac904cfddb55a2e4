"""Rates for all mutants, estimated from a sample in which the operators took turns.

The mutants of one operator on one case are a stratum. Each stratum gives terms that add up: its
estimated totals, and their variances with the finite-population correction.
"""

from collections.abc import Mapping
from math import sqrt
from typing import Any

from quantum_transforms.verdicts.names import EQUIVALENT, ERRED, KILLED, SURVIVED

POPULATION = "population"
"""In a stratum's tally: how many mutants it has, sampled or not."""

_Z = 1.959963984540054


def stratum_terms(tally: Mapping[str, float]) -> dict[str, float]:
    counts = {status: tally.get(status, 0) for status in (KILLED, SURVIVED, EQUIVALENT)}
    drawn = sum(counts.values())
    size = tally.get(POPULATION, drawn) - tally.get(ERRED, 0) * (POPULATION in tally)
    if not drawn:
        return {"estimate:unsampled": size} if POPULATION in tally else {}
    terms = {f"estimate:{status}": size * count / drawn for status, count in counts.items()}
    # A small sample is often all of one kind. Half a count keeps its variance from being zero.
    killed, survived = ((counts[status] + 0.5) / (drawn + 1.5) for status in (KILLED, SURVIVED))
    scale = size * (size - drawn) / max(drawn - 1, 1)
    return terms | {
        "variance:killed": scale * killed * (1 - killed),
        "variance:survived": scale * survived * (1 - survived),
        "covariance": -scale * killed * survived,
    }


def estimated_scores(tally: Mapping[str, float]) -> dict[str, Any]:
    """Empty unless the run was a sample. Each interval is a 95% one, as [low, high]."""
    if not any(name.startswith("estimate:") for name in tally):
        return {}
    killed, survived, equivalent, unsampled = (
        tally.get(f"estimate:{name}", 0) for name in (KILLED, SURVIVED, EQUIVALENT, "unsampled")
    )
    of_killed, of_survived, both = (
        tally.get(name, 0) for name in ("variance:killed", "variance:survived", "covariance")
    )
    share = killed / (killed + survived) if killed + survived else 0
    of_ratio = (
        (1 - share) ** 2 * of_killed + share**2 * of_survived - 2 * share * (1 - share) * both
    )
    # At a share of 0 or 1 that formula forgets the smoothing, and the larger variance restores it.
    of_ratio = max(of_ratio, (1 - share) * of_killed, share * of_survived)
    scored = killed + survived + equivalent
    survival = _estimate(survived + equivalent, scored, of_killed, unsampled)
    adjusted = _estimate(killed, killed + survived, of_ratio, unsampled)
    return {
        "population": round(scored + unsampled),
        "estimated_survival_rate": survival[0],
        "estimated_survival_rate_interval": survival[1],
        "estimated_adjusted_score": adjusted[0],
        "estimated_adjusted_score_interval": adjusted[1],
    }


def _estimate(
    part: float, whole: float, variance: float, unsampled: float
) -> tuple[float | None, list[float] | None]:
    if not whole:
        return None, None
    rate = part / whole
    margin = _Z * sqrt(max(variance, 0)) / whole
    low, high = max(0.0, rate - margin), min(1.0, rate + margin)
    # Of a stratum that the sample never reached nothing is known, so both extremes are allowed.
    ends = (low * whole, high * whole + unsampled)
    return round(rate, 12), [round(end / (whole + unsampled), 12) for end in ends]


def wilson_interval(part: int, whole: int) -> list[float] | None:
    """The 95% interval of a share of independent draws."""
    if not whole:
        return None
    centre = (part + _Z**2 / 2) / (whole + _Z**2)
    margin = _Z * sqrt(part * (whole - part) / whole + _Z**2 / 4) / (whole + _Z**2)
    return [max(0.0, centre - margin), min(1.0, centre + margin)]
