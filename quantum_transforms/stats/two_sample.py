"""Compares two samples, for circuits that have no exact distribution."""

from itertools import chain, combinations, pairwise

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
    events = _events(Histogram(first.width, codes, pooled))
    # Unlike a product of matrices, this makes no wider copy of the events.
    hits, totals = (np.einsum("eo,o->e", events, counts) for counts in (own, pooled))
    among = pooled.sum(), totals, own.sum()
    tails = np.minimum(hypergeom.cdf(hits, *among), hypergeom.sf(hits - 1, *among))
    return bool(2 * len(events) * tails.min() < alpha)


def _events(pooled: Histogram) -> NDArray[np.bool_]:
    """For each event, the outcomes in it: common ones alone, rare ones together, bits, parities."""
    common = np.argsort(-pooled.weights, kind="stable")[:_MOST_SINGLE_OUTCOMES]
    events = [np.arange(len(pooled.codes)) == outcome for outcome in common]
    events += [pooled.weights <= most for most in (1, 4, 16)]
    bits = [bit for bit in pooled.bits().T[::-1].astype(bool) if bit.any() and not bit.all()]
    pairs = chain(
        combinations(bits[:_MOST_BITS_IN_PAIRS], 2), pairwise(bits[_MOST_BITS_IN_PAIRS - 1 :])
    )
    return np.array(events + bits + [a ^ b for a, b in pairs])
