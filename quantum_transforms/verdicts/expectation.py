"""Checks a row's `test.expected` against a branch's answer."""

import numpy as np

from quantum_transforms.branches.answers import Answer, BranchStatus, Resample
from quantum_transforms.errors import listing
from quantum_transforms.stats.histogram import IMPOSSIBLE, Histogram
from quantum_transforms.verdicts.consensus import DISSENT_ALPHA, agree
from quantum_transforms.verdicts.top_outcome import certain, tops_differ

Expectation = str | Histogram

# People round the probabilities that they type. That is allowed while it is too little for the
# row's shots to notice, since mutants would otherwise be killed for the rounding.
_MOST_DISTANCE = 0.005
_MOST_NONCENTRALITY = 0.25
_MOST_RULED_OUT_SHOTS = 1e-4


def expectation(expected: str | dict[str, float] | None) -> Expectation | None:
    return Histogram.of(expected) if isinstance(expected, dict) else expected


def is_met(expected: Expectation, answer: Answer, shots: int, resample: Resample) -> bool | None:
    """None if there are only samples, and they cannot tell whether an expected outcome leads."""
    if answer.probabilities is None:
        if isinstance(expected, str):
            differs = tops_differ(certain(expected), answer, DISSENT_ALPHA, resample)
            return None if differs is None else not differs
        return agree(Answer("expected", BranchStatus.OK, probabilities=expected), answer, resample)
    if isinstance(expected, str):
        return answer.probabilities.leads(expected)
    if expected.distance(answer.probabilities) > _MOST_DISTANCE:
        return False
    _, wanted, got = expected.beside(answer.probabilities)
    wanted = wanted / wanted.sum()
    allowed = wanted >= IMPOSSIBLE
    noncentrality = shots * np.sum((got - wanted)[allowed] ** 2 / wanted[allowed])
    ruled_out_shots = shots * got[~allowed].sum()
    return bool(noncentrality <= _MOST_NONCENTRALITY and ruled_out_shots <= _MOST_RULED_OUT_SHOTS)


def describe_top(histogram: Histogram) -> str:
    """The most likely outcome, or the tie for it."""
    tops = histogram.top_codes()
    if len(tops) == 1:
        return histogram.top()
    names = [histogram.bitstring(code) for code in tops[:4]]
    return f"a tie of {listing(names + ([f'{len(tops) - 4} more'] if len(tops) > 4 else []), 5)}"


def describe_miss(expected: Expectation, histogram: Histogram) -> str:
    """What was found and what was wanted, to follow "agree on" or "gives"."""
    if isinstance(expected, str):
        alone = " as the single most likely outcome" if len(histogram.top_codes()) > 1 else ""
        return f"{describe_top(histogram)}, but {expected} was expected{alone}"
    shown = ", ".join(
        f"{bits}: {n / histogram.total:.6g}" for bits, n in histogram.likeliest(4).items()
    )
    if len(histogram.codes) > 4:
        shown += ", ..."
    distance = expected.distance(histogram)
    return f"a distribution ({shown}) at distance {distance:.3g} from the expected one"
