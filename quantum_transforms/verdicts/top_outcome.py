"""Compares most likely outcomes, where one side or both can only be sampled."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

from quantum_transforms.branches.answers import Answer, BranchStatus, Resample, refreshed
from quantum_transforms.stats.histogram import Histogram

MOST_ROUNDS = 2

# The chance that an outcome seems to lead clearly, though it does not lead.
_CLEAR = 1e-4


def certain(outcome: str) -> Answer:
    """An expected outcome, as an answer that others can be compared with."""
    return Answer("expected", BranchStatus.OK, probabilities=Histogram.of({outcome: 1.0}))


def tops_differ(
    first: Answer, second: Answer, alpha: float, resample: Resample, rounds: int = MOST_ROUNDS
) -> bool | None:
    """Whether no outcome is a most likely one of both. None if the samples cannot tell.

    It takes larger, fresh samples until it is clear. Each is tested against the leader of the
    sample before it, so that the test need not allow for every outcome that might have led. If the
    two share a most likely outcome, it says otherwise with a chance of at most `alpha`.
    """
    if first.histogram.width != second.histogram.width:
        return True
    if first.probabilities and second.probabilities:
        return not np.isin(first.probabilities.top_codes(), second.probabilities.top_codes()).any()
    latest = (first, second)
    for round_number in range(1, rounds + 1):
        if _share_a_clear_top(*latest):
            return False
        leaders = [answer.histogram.top() for answer in latest]
        latest = (
            refreshed(first, resample, round_number),
            refreshed(second, resample, round_number),
        )
        codes = latest[0].histogram.beside(latest[1].histogram)[0]
        in_first, in_second = (
            _may_be_top(answer, codes, leader, alpha / (2 * rounds))
            for answer, leader in zip(latest, leaders, strict=True)
        )
        if not (in_first & in_second).any():
            return True
    return False if _share_a_clear_top(*latest) else None


def _may_be_top(answer: Answer, codes: NDArray[Any], rival: str, alpha: float) -> NDArray[np.bool_]:
    """For each outcome, whether the answer leaves it open that it is as likely as the `rival`."""
    if answer.probabilities:
        return np.isin(codes, answer.probabilities.top_codes())
    own = answer.histogram.weights_at(codes).astype(np.int64)
    theirs = int(answer.histogram.weight_of(rival))
    return np.asarray((own >= theirs) | (bdtr(own, own + theirs, 0.5) >= alpha))


def _share_a_clear_top(first: Answer, second: Answer) -> bool:
    return bool(np.isin(_clear_tops(first), _clear_tops(second)).any())


def _clear_tops(answer: Answer) -> NDArray[Any]:
    if answer.probabilities:
        return answer.probabilities.top_codes()
    runner_up, most = np.sort(np.r_[0, answer.histogram.weights])[-2:].astype(int).tolist()
    is_clear = bdtr(runner_up, runner_up + most, 0.5) < _CLEAR
    tops = answer.histogram.top_codes()
    return tops[:1] if is_clear else tops[:0]
