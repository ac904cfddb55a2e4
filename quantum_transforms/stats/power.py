"""How likely the goodness-of-fit test is to kill a mutant, at more shots than it was given.

It is an estimate from the exact distributions: the chance of a ruled-out outcome, and the normal
approximation to a noncentral chi-square. It leaves out the test's events, and so errs low.
"""

from math import erfc, exp, log, sqrt

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.jit import inner
from quantum_transforms.stats.fit import FitTest, chi_square_limit

_CERTAIN = 0.9999


@inner
def estimate_powers(
    weights: Array, total: float, control: Array, test: FitTest, sums: Array, powers: Array
) -> None:
    """Fills `powers`, whose entry k is for 2**k shots. `sums` is scratch space."""
    num_cells = len(test.cells)
    by_cell, by_level = sums[:num_cells], sums[num_cells : num_cells + len(test.resolved)]
    by_cell[:], by_level[:], ruled_out = 0, 0, 0.0
    for outcome in range(len(weights)):
        own, theirs = weights[outcome] / total, control[outcome]
        if test.cell_of[outcome] < 0:
            ruled_out += own
            continue
        by_cell[np.uint64(test.cell_of[outcome])] += own
        # Never more than the outcome's part of the divergence, and cheaper than a logarithm.
        by_level[np.uint64(test.level_of[outcome])] += (own - theirs) ** 2 / (2 * max(own, theirs))
    pooled = 0.0
    for cell in range(num_cells):
        share, chance = by_cell[cell], test.cells[cell]
        pooled += (share * log(share / chance) if share > 0 else 0.0) - share + chance
    powers[:], resolved = 1, 0.0
    for level in range(len(powers)):
        shots = 2.0**level
        resolved += by_level[level]
        freedom = max(test.resolved[level] - 1, num_cells - 1, 1.0)
        noncentrality = 2 * shots * max(pooled, resolved)
        limit = chi_square_limit(freedom, test.deviate)
        mean = freedom + noncentrality
        spread = 2 * (freedom + 2 * noncentrality) / (9 * mean**2)
        missed = erfc((1 - spread - (limit / mean) ** (1 / 3)) / sqrt(2 * spread)) / 2
        powers[level] = 1 - missed * exp(shots * log(max(1 - ruled_out, 1e-300)))
        if powers[level] > _CERTAIN:
            break
