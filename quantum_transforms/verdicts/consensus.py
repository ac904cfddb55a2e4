"""Who agrees with whom. Exact distributions decide, and luck in a sample never does."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from quantum_transforms.circuit.histogram import SAME, Histogram
from quantum_transforms.engine.standard import counts_fit
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.two_sample import is_outnumbered, samples_differ

Resample = Callable[[Answer], Histogram]
"""A larger, fresh sample from the branch that gave an answer."""

# Together 1e-14 for one comparison, so under 1e-6 for the largest run that the limits allow.
SUSPECT_ALPHA, CONFIRM_ALPHA = 1e-3, 1e-11
_ROUNDING = 1e-3


def refreshed(answer: Answer, resample: Resample) -> Answer:
    return answer if answer.probabilities else answer._replace(counts=resample(answer))


def agree(first: Answer, second: Answer, resample: Resample, *, by_top: bool = False) -> bool:
    """With `by_top`, only the most likely outcomes are compared."""
    if first.histogram.width != second.histogram.width:
        return False
    differ = tops_differ if by_top else distributions_differ
    if first.probabilities and second.probabilities:
        return not differ(first, second, 0)
    if not differ(first, second, SUSPECT_ALPHA):
        return True
    return not differ(refreshed(first, resample), refreshed(second, resample), CONFIRM_ALPHA)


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


def tops_differ(first: Answer, second: Answer, alpha: float) -> bool:
    if first.probabilities and second.probabilities:
        return not np.isin(first.probabilities.top_codes(), second.probabilities.top_codes()).any()
    return _rejects_top(first, second, alpha) and _rejects_top(second, first, alpha)


def _rejects_top(answer: Answer, other: Answer, alpha: float) -> bool:
    top = other.histogram.top()
    if answer.probabilities:
        return int(top, 2) not in answer.probabilities.top_codes()
    return is_outnumbered(answer.histogram, top, alpha)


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
