"""Builds what mutants are held against, and tries distributions that came from elsewhere."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from quantum_transforms.circuit.histogram import TIE, Histogram
from quantum_transforms.engine.fit import FITS, fit_test, varying_bits
from quantum_transforms.engine.lanes import LANES, aligned_zeros
from quantum_transforms.engine.results import NO_OUTCOME, Array, Trials
from quantum_transforms.engine.trial import (
    Standard,
    Workspace,
    judge_counts,
    mutant_seeds,
    try_weights,
)


class Terms(NamedTuple):
    """How mutants are tried. `expected` is the user's outcome or distribution, if any.

    `alpha` is this row's share of the chance that a mutant is killed by luck.
    """

    shots: int
    alpha: float
    seed: int
    expected: str | Histogram | None = None
    exhaustive: bool = False
    """Whether to work in double precision throughout, and estimate every mutant's powers."""

    def seeds(self, keys: Array) -> Array:
        return mutant_seeds(np.uint64(self.seed), keys)


def build_standard(
    control: Array, bits_of: Array, terms: Terms, spread: Callable[[Histogram], Array]
) -> Standard:
    """`spread` lays a histogram out as `control` is."""
    fit = expected_fit = fit_test(control, terms.shots, terms.alpha, bits_of)
    outcome = NO_OUTCOME
    if isinstance(terms.expected, str):
        outcome = int(spread(Histogram.of({terms.expected: 1.0})).argmax())
    elif terms.expected is not None:
        expected = spread(terms.expected)
        expected_fit = fit_test(expected / expected.sum(), terms.shots, terms.alpha, bits_of)
    top_floor = float(control.max()) * (1 - TIE)
    return Standard(control, top_floor, fit, outcome, expected_fit is not fit, expected_fit)


def _padded(values: Array, dtype: type = np.float64) -> Array:
    padded = aligned_zeros(max(LANES, 1 << (len(values) - 1).bit_length()), dtype)
    padded[: len(values)] = values
    return padded


def _standard_over(codes: Array, control: Histogram, terms: Terms) -> Standard:
    def spread(histogram: Histogram) -> Array:
        return _padded(histogram.weights_at(codes) / histogram.total)

    return build_standard(spread(control), _padded(varying_bits(codes), np.int32), terms, spread)


def try_distribution(
    control: Histogram, mutant: Histogram, terms: Terms, key: int
) -> tuple[Trials, Array]:
    """One row of results, and the code of each outcome that it refers to. Widths must be equal."""
    codes, _, weights = control.beside(mutant)
    standard = _standard_over(codes, control, terms)
    work, trials = Workspace.sized(standard, terms.shots), Trials.empty(1)
    work.weights[: len(weights)] = weights
    try_weights(work, terms.seeds(np.array([key]))[0], standard, trials)
    return trials.close(), codes


def counts_fit(distribution: Histogram, counts: Histogram, alpha: float) -> bool:
    """Whether `counts` pass the goodness-of-fit test against `distribution`."""
    if distribution.width != counts.width:
        return False
    codes, _, observed = distribution.beside(counts)
    shots = int(counts.total)
    standard = _standard_over(codes, distribution, Terms(shots, alpha, seed=0))
    work = Workspace.sized(standard, shots)
    work.counts[: len(observed)] = observed
    return judge_counts(standard.fit, work, np.flatnonzero(observed).astype(np.uint32)) == FITS
