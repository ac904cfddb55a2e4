"""The goodness-of-fit test: could these shots have come from that distribution?

Chi-square alone is invalid where expected counts are small. So outcomes are pooled into cells that
each expect ten shots or more, for a G-test. What pooling would hide is tested by counting events,
each against Chernoff's bound, which holds for any number of shots:

- each bit, and the parity of each pair of bits;
- the rarest outcomes, at several depths;
- shots that repeat an earlier outcome.

The tests share alpha by Bonferroni's rule.
"""

from math import log, log2, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.jit import entry, inner
from quantum_transforms.stats.comparisons import SHOT_LEVELS
from quantum_transforms.stats.histogram import IMPOSSIBLE

FITS, RULED_OUT, MISFIT = 0, 1, 2

_LEAST_EXPECTED = 10.0
_MOST_POOLED_CELLS = 64
_MOST_CELLS = 30_000
_MOST_BITS = 31
_TAIL_MASSES = np.array([0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-9])
# The G-test's threshold is asymptotic, so it is not given all that it could have.
_G_SHARE_ALONE, _G_SHARE_WITH_EVENTS = 0.8, 0.5
_EVENT_SHARE = 0.4


class FitTest(NamedTuple):
    """A test against one distribution, at one number of shots. Outcomes are array indices."""

    cell_of: Array
    """-1 where the outcome is ruled out."""
    depth_of: Array
    """How many of the `tails` hold the outcome."""
    bits_of: Array
    """Empty where an outcome's bits are its index."""
    cells: Array
    tails: Array
    pairs: Array
    """Two bits, or a bit and the bit 31, which is never set."""
    parities: Array
    repeat_chance: float
    g_limit: float
    event_limit: float
    by_level: Array
    level_ends: Array
    """The outcomes `by_level[: level_ends[k]]` have cells of their own at 2**k shots."""
    resolved: Array
    """About how many cells there are at each level."""
    deviate: float
    """The normal deviate of the G-test's share of alpha."""
    shots: int
    pooled: bool


def fit_test(probabilities: Array, shots: int, alpha: float, bits_of: Array) -> FitTest:
    """`probabilities` sum to 1. Give empty `bits_of` where an outcome's bits are its index."""
    # Sorted by rough size, so that equal outcomes keep their order despite rounding.
    sizes = (np.log2(np.maximum(probabilities, 1e-30)) * -8 + 0.37).astype(np.int16)
    order = np.argsort(sizes, kind="stable")
    cell_of, depth_of, cells, tails, repeat_chance = _pool(probabilities, order, shots)
    pooled = len(cells) < np.count_nonzero(cell_of >= 0)
    spanned = int(np.bitwise_or.reduce(bits_of)) if len(bits_of) else len(probabilities) - 1
    bits = [
        bit
        for bit in range(spanned.bit_length() if pooled or len(cells) > 4 else 0)
        if spanned >> bit & 1
    ]
    pairs = np.array([(a, b) for a in bits for b in (*bits, _MOST_BITS) if a < b], np.int32)
    pairs = pairs.reshape(-1, 2)
    labels = bits_of if len(bits_of) else np.arange(len(probabilities), dtype=np.int32)
    g_share = _G_SHARE_WITH_EVENTS if pooled else _G_SHARE_ALONE
    g_limit = np.inf
    if len(cells) > 1:
        williams = 1 + (np.sum(1 / cells) - 1) / (6 * shots * (len(cells) - 1))
        g_limit = float(chdtri(len(cells) - 1, alpha * g_share) * williams)
    sides = 2 * (len(pairs) + len(tails)) + 1
    event_limit = log(sides / (alpha * (_EVENT_SHARE if len(cells) > 1 else 1)))
    by_level, level_ends, resolved = _levels(probabilities, sizes, cell_of >= 0)
    return FitTest(
        cell_of=cell_of,
        depth_of=depth_of,
        bits_of=bits_of,
        cells=cells,
        tails=tails,
        pairs=pairs,
        parities=_parities(probabilities, labels, pairs),
        repeat_chance=repeat_chance,
        g_limit=g_limit,
        event_limit=event_limit,
        by_level=by_level,
        level_ends=level_ends,
        resolved=resolved,
        deviate=float(-ndtri(alpha * g_share)),
        shots=shots,
        pooled=bool(pooled),
    )


def _levels(probabilities: Array, sizes: Array, possible: Array) -> tuple[Array, Array, Array]:
    """`sizes` are eight times the binary logarithm of 1 over each probability."""
    levels = ((sizes + round(8 * log2(_LEAST_EXPECTED)) + 7) // 8).astype(np.int8)
    levels[sizes > 8 * log2(_MOST_CELLS)] = SHOT_LEVELS
    own = np.cumsum(np.bincount(levels[possible], minlength=SHOT_LEVELS + 1))
    rest = 1 - np.cumsum(np.bincount(levels, probabilities, SHOT_LEVELS + 1))
    pools = np.minimum(
        rest * 2.0 ** np.arange(SHOT_LEVELS + 1) / _LEAST_EXPECTED, _MOST_POOLED_CELLS
    )
    listed = np.flatnonzero(possible & (levels < SHOT_LEVELS))
    by_level = listed[np.argsort(levels[listed], kind="stable")].astype(np.uint32)
    return by_level, own, own + np.minimum(own[-1] - own, pools)


def varying_bits(codes: Array) -> Array:
    """The first 31 bits in which the outcomes `codes` differ, packed, for `fit_test`."""
    varying = int(np.bitwise_or.reduce(codes ^ codes[0]))
    places = [place for place in range(varying.bit_length()) if varying >> place & 1]
    packed = np.zeros(len(codes), np.int32)
    for bit, place in enumerate(places[:_MOST_BITS]):
        packed |= (codes >> place & 1).astype(np.int32) << bit
    return packed


@entry
def _pool(
    probabilities: Array, order: Array, shots: int
) -> tuple[Array, Array, Array, Array, float]:
    cell_of = np.full(len(order), -1, np.int16)
    depth_of = np.zeros(len(order), np.int8)
    cells, tails = np.zeros(_MOST_CELLS + _MOST_POOLED_CELLS + 2), np.zeros(len(_TAIL_MASSES))
    enough = max(_LEAST_EXPECTED / shots, 1 / _MOST_CELLS)
    cell, depth, remaining, pool_size = 0, 0, 1.0, 0.0
    heaviest, repeat_chance, rank = 0.0, 0.0, 0
    largest = probabilities.max()
    for outcome in order:
        probability = probabilities[outcome]
        if probability < IMPOSSIBLE:
            continue
        if probability < enough and pool_size == 0:
            pool_size = max(enough, remaining / _MOST_POOLED_CELLS)
        if cells[cell] >= max(enough, pool_size) and remaining >= enough:
            cell += 1
        cells[cell] += probability
        cell_of[outcome] = cell
        while depth < len(tails) and remaining < _TAIL_MASSES[depth] * 1.001:
            depth += 1
        depth_of[outcome] = depth
        for tail in range(depth):
            tails[tail] += probability
        remaining -= probability
        # A shot repeats with at most the mass of as many of the heaviest outcomes as came before.
        # The order is rough, which the factor makes up for.
        rank += 1
        if rank < shots:
            heaviest += min(probability * 1.1, largest)
            repeat_chance += min(heaviest, 1.0)
    repeat_chance += max(0, shots - 1 - rank)
    return cell_of, depth_of, cells[: cell + 1].copy(), tails[:depth].copy(), repeat_chance / shots


@entry
def _parities(probabilities: Array, labels: Array, pairs: Array) -> Array:
    chances = np.zeros(len(pairs))
    partial = np.zeros(64)
    for index in range(len(pairs)):
        a, b = pairs[index, 0], pairs[index, 1]
        partial[:] = 0
        # Sixty-four running sums, so that the compiler may vectorise without reordering any.
        for start in range(0, len(labels), 64):
            weights, some = probabilities[start : start + 64], labels[start : start + 64]
            for lane in range(len(some)):
                partial[lane] += weights[lane] * ((some[lane] >> a ^ some[lane] >> b) & 1)
        chances[index] = partial.sum()
    return chances


@inner
def divergence(share: float, chance: float) -> float:
    """Kullback-Leibler, of an event's observed share from its chance."""
    chance = min(max(chance, IMPOSSIBLE), 1 - IMPOSSIBLE)
    total = share * log(share / chance) if share > 0 else 0.0
    return total + ((1 - share) * log((1 - share) / (1 - chance)) if share < 1 else 0.0)


@inner
def _is_too_far(share: float, chance: float, limit: float) -> bool:
    """The divergence is at most chi-square, which as a rule spares the logarithms."""
    return (share - chance) ** 2 > limit * chance * (1 - chance) and divergence(
        share, chance
    ) > limit


@inner
def chi_square_limit(freedom: float, deviate: float) -> float:
    """By Wilson and Hilferty's cube root."""
    spread = 2 / (9 * freedom)
    return freedom * (1 - spread + deviate * sqrt(spread)) ** 3


@inner
def _cells_misfit(test: FitTest, tally: Array, shots: int) -> bool:
    enough = _LEAST_EXPECTED / shots if shots < test.shots else 0.0
    g, freedom, count, chance, remaining = 0.0, -1, 0, 0.0, 1.0
    for cell in range(len(test.cells)):
        count, chance = count + tally[cell], chance + test.cells[cell]
        remaining -= test.cells[cell]
        if not enough or min(chance, remaining) >= enough or cell == len(test.cells) - 1:
            g += 2 * count * log(count / (shots * chance)) if count else 0.0
            freedom, count, chance = freedom + 1, 0, 0.0
    return freedom > 0 and g > (chi_square_limit(freedom, test.deviate) if enough else test.g_limit)


@inner
def check_fit(test: FitTest, drawn: Array, seen: Array, counts: Array, tally: Array) -> int:
    """`drawn` has each shot's outcome, `seen` each outcome once, and `counts` is by outcome.

    `tally` is scratch space, as long as the cells and tails together, and one more. Given fewer
    shots than the test was made for, it merges cells: close to the test for so many shots.
    """
    shots, num_cells = len(drawn), len(test.cells)
    tally[: num_cells + len(test.tails) + 1] = 0
    for outcome in seen:
        if test.cell_of[outcome] < 0:
            return RULED_OUT
        tally[np.uint64(test.cell_of[outcome])] += counts[outcome]
        tally[np.uint64(num_cells + test.depth_of[outcome])] += counts[outcome]
    if _cells_misfit(test, tally, shots):
        return MISFIT
    if not test.pooled and (shots == test.shots or shots * test.cells[-1] >= _LEAST_EXPECTED):
        return FITS
    limit, deeper = test.event_limit / shots, 0
    for tail in range(len(test.tails) - 1, -1, -1):
        deeper += tally[num_cells + tail + 1]
        if _is_too_far(deeper / shots, test.tails[tail], limit):
            return MISFIT
    repeats = 1 - len(seen) / shots
    if repeats > test.repeat_chance and divergence(repeats, test.repeat_chance) > limit:
        return MISFIT
    for index in range(len(test.pairs)):
        a, b, odd = test.pairs[index, 0], test.pairs[index, 1], 0
        if len(test.bits_of):
            for outcome in seen:
                odd += counts[outcome] * (
                    (test.bits_of[outcome] >> a ^ test.bits_of[outcome] >> b) & 1
                )
        else:
            mask = np.uint32(1 << a | 1 << b)
            for shot in range(shots):
                under = np.uint32(drawn[shot] & mask)
                odd += (under != 0) & (under != mask)
        if _is_too_far(odd / shots, test.parities[index], limit):
            return MISFIT
    return FITS
