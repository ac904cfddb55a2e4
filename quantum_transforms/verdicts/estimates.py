"""Rates for all mutants, estimated from a sample in which the operators took turns.

The mutants of one operator on one case are a stratum. Each stratum gives terms that add up: its
estimated totals, and their variances with the finite-population correction. An interval is
Wilson's, at the number of independent draws that the sample is worth.
"""

from collections import defaultdict
from collections.abc import Mapping
from math import sqrt
from typing import Any

from quantum_transforms.verdicts.names import EQUIVALENT, ERRED, KILLED, SURVIVED

POPULATION = "population"
"""In a stratum's tally: how many mutants it has, sampled or not."""

ASSERTED = "asserted"
"""Killed or surviving mutants whose rows have a `test.expected`."""

_Z = 1.959963984540054


def stratum_terms(tally: Mapping[str, float]) -> dict[str, float]:
    counts = {status: tally.get(status, 0) for status in (KILLED, SURVIVED, EQUIVALENT)}
    drawn = sum(counts.values())
    size = tally.get(POPULATION, drawn) - tally.get(ERRED, 0) * (POPULATION in tally)
    if not drawn:
        return {"estimate:unsampled": size} if POPULATION in tally else {}
    judged = {name: n for name, n in tally.items() if name.startswith(("oracle:", ASSERTED))}
    terms = {f"estimate:{name}": size * n / drawn for name, n in (counts | judged).items()}
    killed, survived = counts[KILLED] / drawn, counts[SURVIVED] / drawn
    scale = size * (size - drawn) / max(drawn - 1, 1)
    return terms | {
        "variance:killed": scale * killed * (1 - killed),
        "variance:survived": scale * survived * (1 - survived),
        "covariance": -scale * killed * survived,
        # A small sample is often all of one kind and shows no variance, so its weight counts too.
        "weight:scored": scale,
        "weight:killable": scale * max(killed + survived, 1 / drawn),
        "weight:asserted": scale * tally.get(ASSERTED, 0) / drawn,
    }


def estimated_scores(tally: Mapping[str, float]) -> dict[str, Any]:
    """Empty unless the run was a sample. Each interval is a 95% one, as [low, high]."""
    if not any(name.startswith("estimate:") for name in tally):
        return {}
    terms = defaultdict(float, tally)
    killed, survived, equivalent, unsampled = (
        terms[f"estimate:{name}"] for name in (KILLED, SURVIVED, EQUIVALENT, "unsampled")
    )
    scored, killable = killed + survived + equivalent, killed + survived
    share = killed / killable if killable else 0
    of_ratio = (
        (1 - share) ** 2 * terms["variance:killed"]
        + share**2 * terms["variance:survived"]
        - 2 * share * (1 - share) * terms["covariance"]
    )
    rates = {
        "survival_rate": (
            survived + equivalent,
            scored,
            terms["variance:killed"],
            terms["weight:scored"],
        ),
        "adjusted_score": (killed, killable, of_ratio, terms["weight:killable"]),
        "expected_score": (
            terms["estimate:oracle:expected"],
            terms[f"estimate:{ASSERTED}"],
            0,
            terms["weight:asserted"],
        ),
    }
    found: dict[str, Any] = {"population": round(scored + unsampled)}
    for name, (part, whole, variance, weight) in rates.items():
        found[f"estimated_{name}"] = round(part / whole, 12) if whole else None
        interval = _interval(part / whole, whole, variance, weight, unsampled) if whole else None
        found[f"estimated_{name}_interval"] = interval
    return found


def estimated_oracle_score(tally: Mapping[str, float], oracle: str) -> dict[str, float]:
    """Empty unless the run was a sample with a mutant that some test could kill."""
    killable = sum(tally.get(f"estimate:{status}", 0) for status in (KILLED, SURVIVED))
    kills = tally.get(f"estimate:oracle:{oracle}", 0)
    return {"estimated_adjusted_score": round(kills / killable, 12)} if killable else {}


def _interval(
    rate: float, whole: float, variance: float, weight: float, unsampled: float
) -> list[float]:
    if 1e-9 < rate < 1 - 1e-9:
        weight = max(weight, variance / (rate * (1 - rate)))
    low, high = wilson_interval(rate, whole**2 / weight) if weight else (rate, rate)
    # Of a stratum that the sample never reached nothing is known, so both extremes are allowed.
    return [round(end / (whole + unsampled), 12) for end in (low * whole, high * whole + unsampled)]


def wilson_interval(rate: float, draws: float) -> tuple[float, float]:
    """The 95% interval of a share of independent draws."""
    centre = (rate * draws + _Z**2 / 2) / (draws + _Z**2)
    margin = _Z * sqrt(max(0, rate * (1 - rate)) * draws + _Z**2 / 4) / (draws + _Z**2)
    return max(0.0, centre - margin), min(1.0, centre + margin)
