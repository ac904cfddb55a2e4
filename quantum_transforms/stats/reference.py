"""Builds what mutants are held against, and compares distributions that are given whole."""

from collections.abc import Callable
from typing import Any

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.simd import LANES, aligned_zeros
from quantum_transforms.stats.comparison_kernel import (
    Reference,
    Workspace,
    check_counts,
    compare_weights,
    mutant_seeds,
)
from quantum_transforms.stats.comparisons import NO_OUTCOME, ComparisonOptions, Comparisons
from quantum_transforms.stats.fit import FITS, FitTest, fit_test, varying_bits
from quantum_transforms.stats.histogram import TIE, Histogram

_BY_OUTCOME = ("depth_of", "bits_of")


def build_reference(
    control: Array, bits_of: Array, options: ComparisonOptions, spread: Callable[[Histogram], Array]
) -> Reference:
    """`spread` lays a histogram out as `control` is."""
    fit = expected_fit = fit_test(control, options.shots, options.alpha, bits_of)
    outcome = NO_OUTCOME
    if isinstance(options.expected, str):
        outcome = int(spread(Histogram.of({options.expected: 1.0})).argmax())
    elif options.expected is not None:
        expected = spread(options.expected)
        expected_fit = fit_test(expected / expected.sum(), options.shots, options.alpha, bits_of)
    top_floor = float(control.max()) * (1 - TIE)
    return Reference(control, top_floor, fit, outcome, expected_fit is not fit, expected_fit)


def _padded(values: Array, dtype: type = np.float64) -> Array:
    padded = aligned_zeros(max(LANES, 1 << (len(values) - 1).bit_length()), dtype)
    padded[: len(values)] = values
    return padded


def reference_over(codes: Array, control: Histogram, options: ComparisonOptions) -> Reference:
    def spread(histogram: Histogram) -> Array:
        return _padded(histogram.weights_at(codes) / histogram.total)

    return build_reference(spread(control), _padded(varying_bits(codes), np.int32), options, spread)


def widened(reference: Reference, size: int) -> Reference:
    """With room for more outcomes, all of which it rules out."""

    def longer(values: Array, filler: int = 0) -> Array:
        return np.pad(values, (0, size - len(values)), constant_values=filler)

    def wider(fit: FitTest) -> FitTest:
        by_outcome: dict[str, Any] = {name: longer(getattr(fit, name)) for name in _BY_OUTCOME}
        return fit._replace(cell_of=longer(fit.cell_of, -1), **by_outcome)

    return reference._replace(
        control=longer(reference.control),
        fit=wider(reference.fit),
        expected_fit=wider(reference.expected_fit),
    )


def compare_distribution(
    control: Histogram, mutant: Histogram, options: ComparisonOptions, key: int
) -> tuple[Comparisons, Array]:
    """One row of results, and the code of each outcome that it refers to. Widths must be equal."""
    codes, _, weights = control.beside(mutant)
    reference = reference_over(codes, control, options)
    work, comparisons = Workspace.sized(reference, options.shots), Comparisons.empty(1)
    work.weights[: len(weights)] = weights
    seed = mutant_seeds(np.uint64(options.seed), np.array([key]))[0]
    compare_weights(work, seed, reference, comparisons, 0, True)
    return comparisons.close(), codes


def counts_fit(distribution: Histogram, counts: Histogram, alpha: float) -> bool:
    """Whether `counts` pass the goodness-of-fit test against `distribution`."""
    if distribution.width != counts.width:
        return False
    codes, _, observed = distribution.beside(counts)
    shots = int(counts.total)
    reference = reference_over(codes, distribution, ComparisonOptions(shots, alpha, seed=0))
    work = Workspace.sized(reference, shots)
    work.counts[: len(observed)] = observed
    return check_counts(reference.fit, work, np.flatnonzero(observed).astype(np.uint32)) == FITS
