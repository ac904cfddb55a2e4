"""Who agrees with whom. Exact distributions decide, and luck in a sample never does."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from quantum_transforms.branches.answers import Answer, Resample, refreshed
from quantum_transforms.stats.histogram import SAME
from quantum_transforms.stats.reference import counts_fit
from quantum_transforms.stats.two_sample import samples_differ
from quantum_transforms.verdicts.top_outcome import tops_differ

# Together 1e-14 for one comparison, so under 1e-6 for the largest run that the limits allow.
_FIRST_ALPHA, _CONFIRMING_ALPHA = 1e-3, 1e-11
DISSENT_ALPHA = _FIRST_ALPHA * _CONFIRMING_ALPHA
_ROUNDING = 1e-3


def agree(first: Answer, second: Answer, resample: Resample, *, by_top: bool = False) -> bool:
    """With `by_top`, only the most likely outcomes are compared."""
    if first.histogram.width != second.histogram.width:
        return False
    if by_top:
        return not tops_differ(first, second, DISSENT_ALPHA, resample)
    if not distributions_differ(first, second, _FIRST_ALPHA):
        return True
    first, second = refreshed(first, resample), refreshed(second, resample)
    return not distributions_differ(first, second, _CONFIRMING_ALPHA)


def distributions_differ(first: Answer, second: Answer, alpha: float) -> bool:
    if first.probabilities and second.probabilities:
        if first.double_precision and second.double_precision:
            return not first.probabilities.distance(second.probabilities) < SAME
        _, own, other = first.probabilities.beside(second.probabilities)
        return not np.abs(own - other).max() <= _ROUNDING * max(own.max(), other.max())
    if first.probabilities:
        return not counts_fit(first.probabilities, second.histogram, alpha)
    if second.probabilities:
        return not counts_fit(second.probabilities, first.histogram, alpha)
    return samples_differ(first.histogram, second.histogram, alpha)


def majority(answers: Sequence[Answer], resample: Resample, *, by_top: bool) -> list[Answer]:
    """The one largest group of more than half that all agree; empty if there is none."""
    indices = range(len(answers))
    agreeing = {
        (a, b): agree(answers[a], answers[b], resample, by_top=by_top)
        for a, b in combinations(indices, 2)
    }
    for size in range(len(answers), len(answers) // 2, -1):
        groups = [
            group
            for group in combinations(indices, size)
            if all(agreeing[pair] for pair in combinations(group, 2))
        ]
        if groups:
            return [answers[index] for index in groups[0]] if len(groups) == 1 else []
    return []
