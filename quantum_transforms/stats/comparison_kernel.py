"""Holds one distribution against its control: the distance, the shots, and every oracle at once.

Outcomes are indices into arrays whose length is a power of two, and at least 16.
"""

from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.jit import ZERO, entry, inner
from quantum_transforms.kernels.simd import (
    LANES,
    aligned_zeros,
    any_above,
    lane_max,
    lane_reaching,
    lane_sum,
    load,
    maximum,
    splat,
    where_above,
    widen,
)
from quantum_transforms.kernels.words import GOLDEN, random_word, scramble
from quantum_transforms.stats.comparisons import (
    FAILS_ASSERTION,
    KEPT,
    MISFITS,
    NEAR_A_TIE,
    NO_OUTCOME,
    OTHER_TOP,
    SHOWS_RULED_OUT,
    Comparisons,
)
from quantum_transforms.stats.fit import FITS, RULED_OUT, FitTest, check_fit
from quantum_transforms.stats.histogram import SAME, TIE
from quantum_transforms.stats.power import STRIPES, estimate_powers

_MOST_ROWS_TO_FLATTEN = 128
_MOST_BUCKETS, _FEWEST_GUIDED = 4096, 16
_DUST = 1e-24
# Many outcomes often have one gap, and their rounding errors need not be ranked.
_BEYOND_ROUNDING = 1.0001


class Reference(NamedTuple):
    """What a mutant is held against."""

    control: Array
    top_floor: float
    fit: FitTest
    expected_outcome: int
    """The outcome that the user asserts, or `NO_OUTCOME`."""
    asserts_distribution: bool
    expected_fit: FitTest


class Workspace(NamedTuple):
    """`weights` holds the distribution being compared, which need not sum to 1."""

    weights: Array
    cumulative: Array
    rows: Array
    """The first outcome of each row that has weight."""
    outcomes: Array
    """If those rows are few, each outcome that has weight."""
    search: Array
    """The length of `cumulative`, and whether it runs over `rows` and not over `outcomes`."""
    uniforms: Array
    drawn: Array
    seen: Array
    counts: Array
    tally: Array
    sums: Array
    guide: Array

    @classmethod
    def sized(cls, reference: Reference, shots: int) -> "Workspace":
        size = len(reference.control)
        tallies = max(
            len(fit.cells) + len(fit.tails) for fit in (reference.fit, reference.expected_fit)
        )
        return cls(
            aligned_zeros(size, reference.control.dtype),
            np.zeros(max(size // LANES, _MOST_ROWS_TO_FLATTEN * LANES) + 1),
            np.zeros(size // LANES + 1, np.uint32),
            np.zeros(_MOST_ROWS_TO_FLATTEN * LANES + 1, np.uint32),
            np.zeros(2, np.int64),
            np.zeros(shots),
            np.zeros(shots, np.uint32),
            np.zeros(min(shots, size) + 1, np.uint32),
            np.zeros(size, np.int32),
            np.zeros(tallies + 1, np.int64),
            np.zeros(STRIPES * (tallies + 1)),
            np.zeros(_MOST_BUCKETS + 2, np.uint32),
        )


@inner
def rank(outcomes: Array, weights: Array, outcome: int, weight: float) -> None:
    """Puts an outcome into a list of the heaviest, whose last it outweighs."""
    place = KEPT - 1
    while place and weight > weights[place - 1]:
        outcomes[place], weights[place] = outcomes[place - 1], weights[place - 1]
        place -= 1
    outcomes[place], weights[place] = outcome, weight


@inner
def compare_exact(
    work: Workspace, total: float, reference: Reference, comparisons: Comparisons, row: int
) -> None:
    """Fills in all that the exact distribution decides, and prepares `work` for sampling."""
    weights, control, cumulative = work.weights, reference.control, work.cumulative
    likeliest, probabilities = comparisons.likeliest[row], comparisons.probabilities[row]
    # Until the outcomes that differ most are known, the place for their weights holds their gaps.
    differing, gaps = comparisons.differing[row], comparisons.in_mutant[row]
    scale, top_floor = splat(weights, 1 / total), splat(weights, reference.top_floor)
    on_top = to_beat = gap_to_beat = splat(weights, 0.0)
    apart, running = widen(on_top), 0.0
    filled, dust, share = np.uint64(0), total * _DUST, 1 / total
    for start in range(0, len(weights), LANES):
        own, theirs = load(weights, start), load(control, start)
        scaled = own * scale
        gap = maximum(scaled - theirs, theirs - scaled)
        apart = apart + widen(gap)
        if any_above(gap, gap_to_beat):
            for outcome in range(start, start + LANES):
                size = abs(weights[outcome] * share - control[outcome])
                if size > gaps[KEPT - 1]:
                    rank(differing, gaps, outcome, size)
            gap_to_beat = splat(weights, gaps[KEPT - 1] * _BEYOND_ROUNDING)
        on_top = maximum(on_top, where_above(theirs, top_floor, own))
        if any_above(own, to_beat):
            for outcome in range(start, start + LANES):
                if weights[outcome] > probabilities[KEPT - 1]:
                    rank(likeliest, probabilities, outcome, weights[outcome])
            to_beat = splat(weights, probabilities[KEPT - 1])
        # Rows without weight are left out of the search for each shot.
        mass = lane_sum(widen(own))
        running += mass if mass > dust else 0.0
        cumulative[filled], work.rows[filled] = running, start
        filled += np.uint64(mass > dust)
    work.search[0], work.search[1] = filled, filled > _MOST_ROWS_TO_FLATTEN
    if filled <= _MOST_ROWS_TO_FLATTEN:
        _flatten_search(work, dust)
    comparisons.distances[row] = min(1.0, lane_sum(apart) / 2)
    shared, second = lane_max(on_top) / probabilities[0], probabilities[1] / probabilities[0]
    flags = OTHER_TOP if shared < 1 - TIE else 0
    if reference.expected_outcome != NO_OUTCOME and (
        likeliest[0] != reference.expected_outcome or second >= 1 - TIE
    ):
        flags |= FAILS_ASSERTION
    if abs(shared - (1 - TIE)) < TIE / 4 or (
        reference.expected_outcome != NO_OUTCOME and abs(second - (1 - TIE)) < TIE / 4
    ):
        flags |= NEAR_A_TIE
    comparisons.flags[row] = flags
    for place in range(KEPT):
        probabilities[place] /= total
        if differing[place] != NO_OUTCOME:
            comparisons.in_control[row, place] = control[differing[place]]
            comparisons.in_mutant[row, place] = weights[differing[place]] * share


@inner
def _flatten_search(work: Workspace, dust: float) -> None:
    filled, running = np.uint64(0), 0.0
    for start in work.rows[: work.search[0]]:
        for lane in range(LANES):
            outcome = np.uint32(start + lane)
            running += work.weights[outcome]
            work.cumulative[filled], work.outcomes[filled] = running, outcome
            filled += np.uint64(work.weights[outcome] > dust)
    work.search[0] = filled


@inner
def _search_by_halves(work: Workspace) -> None:
    """All shots go in step: there is no branch to mispredict, and the loads overlap."""
    uniforms, drawn, remaining = work.uniforms, work.drawn, work.search[0]
    while remaining > 1:
        half = np.uint32(remaining // 2)
        upper = work.cumulative[half - 1 :]
        for shot in range(len(drawn)):
            drawn[shot] += half * np.uint32(upper[drawn[shot]] <= uniforms[shot])
        remaining -= half


@inner
def _search_with_guide(work: Workspace) -> None:
    """A guide says where to start for each equal share of the whole (Chen and Asau)."""
    cumulative, uniforms, guide, last = (
        work.cumulative,
        work.uniforms,
        work.guide,
        work.search[0] - 1,
    )
    num_buckets = min(_MOST_BUCKETS, work.search[0] + 768)
    scale, start = num_buckets / cumulative[last], np.uint32(0)
    guide[: num_buckets + 2] = 0
    for index in range(last):
        guide[np.uint64(np.uint32(cumulative[index] * scale) + 1)] = index + 1
    for bucket in range(num_buckets + 1):
        start = guide[bucket] = max(start, guide[bucket])
    whole, cumulative[last] = cumulative[last], np.inf
    for shot in range(len(uniforms)):
        found = np.uint64(guide[np.uint32(uniforms[shot] * scale)])
        for _ in range(2):
            found += np.uint64(cumulative[found] <= uniforms[shot])
        while cumulative[found] <= uniforms[shot]:
            found += np.uint64(1)
        work.drawn[shot] = found
    cumulative[last] = whole


@inner
def _draw(work: Workspace, seed: Any) -> None:
    weights, cumulative, uniforms, drawn = work.weights, work.cumulative, work.uniforms, work.drawn
    remaining = work.search[0]
    unit = cumulative[remaining - 1] * 2.0**-53
    for shot in range(len(drawn)):
        bits = random_word(seed, shot) >> np.uint64(11)
        uniforms[shot], drawn[shot] = np.int64(bits) * unit, 0
    if _FEWEST_GUIDED < remaining <= min(_MOST_BUCKETS // 2, 2 * len(drawn)):
        _search_with_guide(work)
    else:
        _search_by_halves(work)
    if not work.search[1]:
        for shot in range(len(drawn)):
            drawn[shot] = work.outcomes[drawn[shot]]
        return
    for shot in range(len(drawn)):
        row = drawn[shot]
        start = work.rows[row]
        lanes = widen(load(weights, start))
        rest = uniforms[shot] - (cumulative[np.uint32(row - 1)] if row else 0.0)
        drawn[shot] = start + lane_reaching(lanes, splat(lanes, rest))


@inner
def _count(work: Workspace, shots: int) -> int:
    """Puts the first shots in `counts`, for the caller to clear, and says how many were `seen`."""
    distinct = 0
    for outcome in work.drawn[:shots]:
        work.seen[np.uint64(distinct)] = outcome
        distinct += work.counts[outcome] == 0
        work.counts[outcome] += 1
    return distinct


@inner
def sample_and_test(
    work: Workspace,
    seed: Any,
    reference: Reference,
    comparisons: Comparisons,
    row: int,
) -> None:
    """Samples what `compare_exact` has prepared and, if it differs, tests the shots."""
    _draw(work, seed)
    counts, seen = work.counts, work.seen[: _count(work, len(work.drawn))]
    if comparisons.distances[row] >= SAME:
        fit = check_fit(reference.fit, work.drawn, seen, counts, work.tally)
        if fit != FITS:
            comparisons.flags[row] |= SHOWS_RULED_OUT if fit == RULED_OUT else MISFITS
        for outcome in seen[: len(seen) if fit == RULED_OUT else 0]:
            if reference.fit.cell_of[outcome] < 0:
                comparisons.witnesses[row] = outcome
                break
        # The expected distribution may be rounded, and shots that fit the control's do not fail it.
        if (
            reference.asserts_distribution
            and fit != FITS
            and check_fit(reference.expected_fit, work.drawn, seen, counts, work.tally) != FITS
        ):
            comparisons.flags[row] |= FAILS_ASSERTION
    commonest, kept, to_beat = comparisons.commonest[row], comparisons.counts[row], 0
    for outcome in seen:
        if counts[outcome] > to_beat:
            rank(commonest, kept, ZERO + outcome, float(counts[outcome]))
            to_beat = int(kept[KEPT - 1])
        counts[outcome] = 0


@inner
def estimate_power(
    work: Workspace,
    total: float,
    reference: Reference,
    comparisons: Comparisons,
    row: int,
    always: bool,
) -> None:
    """Estimates the chance of a kill at other numbers of shots, if these shots missed it."""
    flags = comparisons.flags[row]
    missed = not flags & (SHOWS_RULED_OUT | MISFITS) or (
        reference.asserts_distribution and not flags & FAILS_ASSERTION
    )
    if comparisons.distances[row] < SAME or not (always or missed):
        return
    powers, level, killed = comparisons.powers[row], 0, False
    # For fewer shots there is no need to estimate: the first of those drawn are tested.
    while 2 << level <= len(work.drawn):
        if not killed:
            seen = work.seen[: _count(work, 1 << level)]
            killed = (
                check_fit(reference.fit, work.drawn[: 1 << level], seen, work.counts, work.tally)
                != FITS
            )
            for outcome in seen:
                work.counts[outcome] = 0
        powers[level], level = killed, level + 1
    estimate_powers(work.weights, total, reference.control, reference.fit, work.sums, powers, level)


@entry
def compare_weights(
    work: Workspace,
    seed: Any,
    reference: Reference,
    comparisons: Comparisons,
    row: int,
    needs_powers: bool,
) -> None:
    """The whole comparison of `work.weights`, into one row of `comparisons`."""
    sums = widen(splat(work.weights, 0.0))
    for start in range(0, len(work.weights), LANES):
        sums = sums + widen(load(work.weights, start))
    total = lane_sum(sums)
    compare_exact(work, total, reference, comparisons, row)
    sample_and_test(work, seed, reference, comparisons, row)
    estimate_power(work, total, reference, comparisons, row, needs_powers)


@entry
def check_counts(test: FitTest, work: Workspace, seen: Array) -> int:
    """Tests shots that were drawn elsewhere, given as `work.counts`. `test` must have bits."""
    return check_fit(test, work.drawn, seen, work.counts, work.tally)


@entry
def mutant_seeds(seed: Any, keys: Array) -> Array:
    seeds = np.zeros(len(keys), np.uint64)
    for index in range(len(keys)):
        seeds[index] = scramble(seed ^ scramble(np.uint64(keys[index]) + GOLDEN))
    return seeds
