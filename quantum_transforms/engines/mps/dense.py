"""Holds a mutant against its control where so few wires are measured that all outcomes fit."""

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.mps.distribution import ChainDistribution
from quantum_transforms.engines.mps.reading import all_weights
from quantum_transforms.kernels.simd import LANES, aligned_zeros
from quantum_transforms.stats.comparison_kernel import Workspace, compare_weights
from quantum_transforms.stats.comparisons import ComparisonOptions, Comparisons
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.stats.reference import build_reference


class DenseControl:
    """An outcome's index is its line."""

    def __init__(self, control: ChainDistribution, options: ComparisonOptions) -> None:
        weights = aligned_zeros(max(LANES, 2**control.outcomes.size), np.float64)
        all_weights(control.chain, weights)
        weights /= weights.sum()

        def spread(histogram: Histogram) -> Array:
            lines, fit = control.outcomes.lines(histogram.bits())
            return np.bincount(lines[fit, 0], histogram.weights[fit], len(weights))

        self._reference = build_reference(weights, np.zeros(0, np.int32), options, spread)
        self._work = Workspace.sized(self._reference, options.shots)

    def compare(
        self, mutant: ChainDistribution, seed: int, needs_powers: bool
    ) -> tuple[Comparisons, Array]:
        """One row, and the lines that it refers to."""
        found = Comparisons.empty(1)
        all_weights(mutant.chain, self._work.weights)
        compare_weights(self._work, np.uint64(seed), self._reference, found, 0, needs_powers)
        shown = np.column_stack(
            [found.witnesses, found.likeliest, found.differing, found.commonest]
        )
        return found.close(), shown[..., None]
