"""How likely the goodness-of-fit test is to kill a mutant, at more shots than it was given.

It is an estimate from the exact distributions: the chance of a ruled-out outcome, and the normal
approximation to a noncentral chi-square. Of the test's events it has only the rarest outcomes, and
so errs low.
"""

from math import asin, erfc, exp, log, sqrt

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.jit import inner
from quantum_transforms.stats.fit import FitTest, chi_square_limit, divergence

STRIPES = 4

_CERTAIN = 0.9999


@inner
def estimate_powers(
    weights: Array,
    total: float,
    control: Array,
    test: FitTest,
    sums: Array,
    powers: Array,
    first_level: int,
) -> None:
    """Fills `powers` from that level on. Entry k is for 2**k shots. `sums` is scratch space."""
    num_cells, scale = len(test.cells), 1 / total
    # Neighbours often share a cell, and would wait for each other's sums without the stripes.
    sums[: STRIPES * (num_cells + 1)] = 0
    for first in range(0, len(weights), STRIPES):
        for stripe in range(STRIPES):
            outcome = np.uint64(first + stripe)
            sums[np.uint64(STRIPES * (test.cell_of[outcome] + 1) + stripe)] += weights[outcome]
    ruled_out = pooled = 0.0
    for cell in range(-1, num_cells):
        share = 0.0
        for stripe in range(STRIPES):
            share += scale * sums[STRIPES * (cell + 1) + stripe]
        if cell < 0:
            ruled_out = share
            continue
        chance = test.cells[cell]
        pooled += (share * log(share / chance) if share > 0 else 0.0) - share + chance
    powers[first_level:], resolved, done = 1, 0.0, 0
    for level in range(first_level, len(powers)):
        shots = 2.0**level
        for outcome in test.by_level[done : test.level_ends[level]]:
            own, theirs = scale * weights[outcome], control[outcome]
            # Never more than the outcome's part of the divergence, and cheaper than a logarithm.
            resolved += (own - theirs) ** 2 / (2 * max(own, theirs))
        done = test.level_ends[level]
        freedom = max(test.resolved[level] - 1, num_cells - 1, 1.0)
        noncentrality = 2 * shots * max(pooled, resolved)
        limit = chi_square_limit(freedom, test.deviate)
        mean = freedom + noncentrality
        spread = 2 * (freedom + 2 * noncentrality) / (9 * mean**2)
        missed = erfc((1 - spread - (limit / mean) ** (1 / 3)) / sqrt(2 * spread)) / 2
        powers[level] = 1 - missed * exp(shots * log(max(1 - ruled_out, 1e-300)))
        if powers[level] > _CERTAIN:
            return
    evidence = _evidence_of_rarest(weights, scale, test, sums)
    for level in range(first_level, len(powers) if evidence else 0):
        missed = chance_to_miss(evidence, test.event_limit, 2.0**level)
        powers[level] = max(powers[level], 1 - missed)


@inner
def _evidence_of_rarest(weights: Array, scale: float, test: FitTest, sums: Array) -> float:
    """Some outcomes are too rare for a cell at any number of shots. Only the tails show those."""
    sums[: len(test.tails) + 1], possible = 0, 0
    for outcome in range(len(weights)):
        sums[test.depth_of[outcome]] += scale * weights[outcome]
        possible += test.cell_of[outcome] >= 0
    most = share = 0.0
    for tail in range(len(test.tails) - 1 if possible > len(test.by_level) else -1, -1, -1):
        share += sums[tail + 1]
        most = max(most, evidence_of(share, test.tails[tail]))
    return most


@inner
def chance_to_miss(evidence: float, limit: float, shots: float) -> float:
    """That of the test of one event."""
    return erfc(sqrt(shots * evidence) - sqrt(limit)) / 2


@inner
def evidence_of(share: float, chance: float) -> float:
    """What one shot adds, on average, against an event's `chance` where it really has `share`.

    For a rare event the divergence overstates how soon it shows, and the angle does not.
    """
    angle = asin(sqrt(min(max(share, 0.0), 1.0))) - asin(sqrt(min(max(chance, 0.0), 1.0)))
    return max(0.0, min(divergence(share, chance), 2 * angle**2))
