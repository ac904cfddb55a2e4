"""Compares two samples, for circuits that have no exact distribution."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quantum_transforms.stats.histogram import Histogram

_MOST_SINGLE_OUTCOMES = 64
_MOST_BITS_IN_PAIRS = 32


def samples_differ(first: Histogram, second: Histogram, alpha: float) -> bool:
    """Fisher's exact test on many events, with Bonferroni's correction.

    The events are chosen from both samples together, which keeps the test exact.
    """
    # A second to import, and most runs never need it.
    from scipy.stats import hypergeom

    if first.width != second.width:
        return True
    codes, own, other = first.beside(second)
    pooled = own + other
    events = _events(codes, pooled, first.width)
    hits, among = events @ own, (pooled.sum(), events @ pooled, own.sum())
    tails = np.minimum(hypergeom.cdf(hits, *among), hypergeom.sf(hits - 1, *among))
    return bool(2 * len(events) * tails.min() < alpha)


def _events(codes: NDArray[Any], pooled: NDArray[Any], width: int) -> NDArray[np.bool_]:
    """For each event, the outcomes in it: common ones alone, rare ones together, bits, parities."""
    common = np.argsort(-pooled, kind="stable")[:_MOST_SINGLE_OUTCOMES]
    events = [np.arange(len(codes)) == outcome for outcome in common]
    events += [pooled <= most for most in (1, 4, 16)]
    bits = [(codes >> place & 1).astype(bool) for place in range(width)]
    bits = [bit for bit in bits if bit.any() and not bit.all()]
    return np.array(events + bits + [a ^ b for a, b in combinations(bits[:_MOST_BITS_IN_PAIRS], 2)])
