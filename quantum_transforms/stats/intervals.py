"""Confidence intervals."""

from math import sqrt

_Z = 1.959963984540054


def wilson_interval(rate: float, draws: float) -> tuple[float, float]:
    """The 95% interval of a share of independent draws."""
    centre = (rate * draws + _Z**2 / 2) / (draws + _Z**2)
    margin = _Z * sqrt(max(0, rate * (1 - rate)) * draws + _Z**2 / 4) / (draws + _Z**2)
    return max(0.0, centre - margin), min(1.0, centre + margin)
