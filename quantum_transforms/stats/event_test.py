"""The goodness-of-fit test where the outcomes are too many to list.

There are no cells for a G-test, so it counts the other events of `fit.py`, each against Chernoff's
bound: each bit, parities of pairs of bits, and any that the caller adds. They share alpha by
Bonferroni's rule. The events depend on the control alone, and never on the mutant.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.jit import entry, inner
from quantum_transforms.kernels.words import (
    add_words,
    are_equal,
    count_ones,
    hash_of,
    transposed,
)
from quantum_transforms.stats.comparison_kernel import rank
from quantum_transforms.stats.comparisons import KEPT, Comparisons
from quantum_transforms.stats.fit import divergence
from quantum_transforms.stats.power import chance_to_miss, evidence_of

ALONE = -1
"""In place of the second bit of a pair."""

_MOST_PAIRS = 8192
_MOST_OTHER_EVENTS = 16


class EventTest(NamedTuple):
    """A tested bit is a sum of some bits of a shot's line. A pair is two tested bits."""

    term_bounds: Array
    terms: Array
    pairs: Array
    fewest: Array
    most: Array
    """For each pair, the counts of odd shots that pass."""
    limit: float
    """The shots times the divergence at which an event fails."""


def pair_reach(count: int) -> int:
    """Each of `count` bits is paired with this many before it: all, while pairs are few."""
    return count if count * (count - 1) <= 2 * _MOST_PAIRS else max(1, _MOST_PAIRS // count)


def nearby_pairs(count: int) -> Array:
    """By the first bit, and then by how far before it the second is. That starts with none."""
    first, back = np.nonzero(np.tri(count, pair_reach(count) + 1, dtype=bool))
    return np.column_stack([first, np.where(back, first - back, ALONE)])


def event_test(terms: list[Array], chances: Array | float, shots: int, alpha: float) -> EventTest:
    """`terms` has the places that each tested bit sums, and `chances` is by `nearby_pairs`."""
    pairs = nearby_pairs(len(terms))
    limit = log(2 * (len(pairs) + _MOST_OTHER_EVENTS) / alpha)
    distinct, where = np.unique(np.broadcast_to(chances, len(pairs)), return_inverse=True)
    fewest, most = passing_counts(distinct, distinct, shots, limit)
    bounds = np.cumsum([0, *map(len, terms)])
    joined = np.concatenate([np.zeros(0, np.int64), *terms])
    return EventTest(bounds, joined, pairs, fewest[where], most[where], limit)


@entry
def passing_counts(least: Array, greatest: Array, shots: int, limit: float) -> tuple[Array, Array]:
    """The fewest and the most shots that pass, for events whose chances lie in those ranges."""
    fewest, most = np.zeros(len(least), np.int64), np.zeros(len(least), np.int64)
    for event in range(len(least)):
        fewest[event] = shots - _most_passing(1 - least[event], shots, limit)
        most[event] = _most_passing(greatest[event], shots, limit)
    return fewest, most


@inner
def _most_passing(chance: float, shots: int, limit: float) -> int:
    passes, fails = min(shots, int(chance * shots)), shots + 1
    while fails - passes > 1:
        count = (passes + fails) // 2
        if shots * divergence(count / shots, chance) > limit:
            fails = count
        else:
            passes = count
    return passes


@entry
def pairs_fit(test: EventTest, lines: Array) -> bool:
    """`lines` has one for each shot."""
    by_place = transposed(lines)
    # The line after the tested bits stays 0, and is the one that `ALONE` picks.
    tested = np.zeros((len(test.term_bounds), by_place.shape[1]), np.int64)
    for bit in range(len(tested) - 1):
        for term in range(test.term_bounds[bit], test.term_bounds[bit + 1]):
            add_words(by_place[test.terms[term]], tested[bit])
    return _counts_pass(test, tested)


@inner
def _counts_pass(test: EventTest, tested: Array) -> bool:
    for event in range(len(test.pairs)):
        first, second, odd = tested[test.pairs[event, 0]], tested[test.pairs[event, 1]], 0
        for word in range(len(first)):
            odd += count_ones(first[word] ^ second[word])
        if not test.fewest[event] <= odd <= test.most[event]:
            return False
    return True


@entry
def count_commonest(lines: Array, comparisons: Comparisons, row: int) -> int:
    """Fills in the commonest outcomes, as numbers of shots. Returns how many shots are repeats."""
    size = 4
    while size < 4 * len(lines):
        size *= 2
    slots, counts = np.full(size, -1, np.int32), np.zeros(len(lines), np.int32)
    return _count(lines, slots, counts, comparisons.commonest[row], comparisons.counts[row])


@inner
def _count(lines: Array, slots: Array, counts: Array, commonest: Array, kept: Array) -> int:
    repeats, last = 0, len(slots) - 1
    for shot in range(len(lines)):
        slot = hash_of(lines[shot]) & last
        while slots[slot] >= 0 and not are_equal(lines[shot], lines[slots[slot]]):
            slot = slot + 1 & last
        if slots[slot] < 0:
            slots[slot] = shot
        repeats += slots[slot] != shot
        counts[slots[slot]] += 1
    for shot in range(len(lines)):
        if counts[shot] > kept[KEPT - 1]:
            rank(commonest, kept, shot, float(counts[shot]))
    return repeats


@entry
def most_evidence(shares: Array, chances: Array) -> float:
    most = 0.0
    for event in range(len(shares)):
        most = max(most, evidence_of(shares[event], chances[event]))
    return most


@entry
def estimate_event_powers(evidence: float, ruled_out: float, limit: float, powers: Array) -> None:
    """Fills `powers`, whose entry k is for 2**k shots. It goes by one event, and so errs low."""
    for level in range(len(powers)):
        shots = 2.0**level
        missed = chance_to_miss(evidence, limit, shots)
        powers[level] = 1 - missed * exp(shots * log(max(1 - ruled_out, 1e-300)))
