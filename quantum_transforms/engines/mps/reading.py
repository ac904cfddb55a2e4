"""What a chain gives: shots, likelihoods, its heaviest outcomes, all of them, and parities."""

from math import inf, log, sqrt
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.mps.chain import (
    ENTRY,
    UNREAD,
    Blocks,
    Chain,
    blocks_for,
    extend_block,
    extended,
    mirrored,
    row_size,
)
from quantum_transforms.engines.mps.factoring import squared_norm
from quantum_transforms.kernels.jit import entry, inner
from quantum_transforms.kernels.simd import LANES, load, splat, store, where_above
from quantum_transforms.kernels.words import copy_words, flip, random_share
from quantum_transforms.stats.histogram import IMPOSSIBLE

_DUST = 1e-24
# In so many sites, no weight that is possible can fall out of the range of a float.
_SITES_BETWEEN_SCALINGS = 16


@entry
def follow(chain: Chain, lines: Array, draws: bool, seed: Any) -> Array:
    """The logarithm of each line's probability. If it `draws`, it first fills the zeroed lines.

    An outcome is ruled out, and gets minus infinity, if one of its bits is impossible given those
    before it. The lines must come in whole blocks.
    """
    places, logs, blocks = chain.bit_of_site, np.zeros(len(lines)), blocks_for(chain)
    # By site and lane: a random share if it draws, and in the end the bit.
    choices, scales = np.zeros((len(places), LANES)), np.zeros(LANES)
    for first in range(0, len(lines), LANES):
        own = lines[first : first + LANES]
        if draws:
            _fill_at_random(choices.reshape(-1), seed, first * len(places))
        else:
            _unpack(own, places, choices)
        _follow_block(chain, choices, draws, blocks, scales, logs[first : first + LANES])
        if draws:
            _pack(choices, places, own)
    return logs


@inner
def _fill_at_random(shares: Array, seed: Any, first: int) -> None:
    for index in range(len(shares)):
        shares[index] = random_share(seed, first + index)


@inner
def _unpack(lines: Array, places: Array, bits: Array) -> None:
    for site in range(len(places)):
        word, shift = np.uint64(places[site] >> 6), places[site] & 63
        for lane in range(0 if places[site] == UNREAD else LANES):
            bits[site, lane] = lines[lane, word] >> shift & 1


@inner
def _pack(bits: Array, places: Array, lines: Array) -> None:
    for site in range(len(places)):
        word, shift = np.uint64(places[site] >> 6), places[site] & 63
        for lane in range(0 if places[site] == UNREAD else LANES):
            lines[lane, word] |= np.int64(bits[site, lane]) << shift


@inner
def _follow_block(
    chain: Chain, choices: Array, draws: bool, blocks: Blocks, scales: Array, logs: Array
) -> None:
    parents, children, ones = blocks.parents, blocks.children, splat(choices, 1.0)
    parents[:LANES], parents[LANES:ENTRY] = 1, 0
    for site in range(len(choices)):
        extend_block(chain, site, blocks)
        zero, one = load(blocks.weights, 0), load(blocks.weights, LANES)
        of_one = load(choices, site * LANES)
        if draws:
            of_one = where_above(one, of_one * (zero + one), ones)
            store(choices, site * LANES, of_one)
        of_zero = ones - of_one
        weight = of_zero * zero + of_one * one
        scale = where_above(weight, splat(ones, IMPOSSIBLE) * (zero + one), ones)
        if (
            site % _SITES_BETWEEN_SCALINGS == _SITES_BETWEEN_SCALINGS - 1
            or site == len(choices) - 1
        ):
            store(scales, 0, scale * weight)
            _take_logs(chain, scales, logs)
            scale = load(scales, 0)
        of_zero, of_one = of_zero * scale, of_one * scale
        for at in range(0, row_size(chain, site + 1) * ENTRY, LANES):
            store(parents, at, of_zero * load(children[0], at) + of_one * load(children[1], at))


@inner
def _take_logs(chain: Chain, weights: Array, logs: Array) -> None:
    """Adds them to `logs`, and leaves in place of each weight the scale that makes it 1."""
    for lane in range(LANES):
        weight = weights[lane]
        logs[lane] += log(weight) if weight > 0 else -inf
        weights[lane] = 1 / (weight if chain.is_mixed else sqrt(weight)) if weight > 0 else 0.0


class Heaviest(NamedTuple):
    """Some outcomes, in no order."""

    lines: Array
    weights: Array
    bound: float
    """No other outcome is likelier."""
    missing: float
    """The chance of all the others."""


@entry
def heaviest(chain: Chain, words: int, width: int, gives_up: bool) -> Heaviest:
    """Keeps at most `width` beginnings of outcomes, or `gives_up` where more are due."""
    rows, lines = np.ones((1, 1), np.complex128), np.zeros((1, words), np.int64)
    weights, floor, bound, missing = np.ones(1), _DUST, 0.0, 0.0
    for site in range(len(chain.bit_of_site)):
        children, by_bit = extended(chain, site, rows)
        floor, bound = max(_DUST, floor / 4), bound * _most_chance(chain, site)
        while _count_above(by_bit, floor) > width:
            if gives_up:
                return Heaviest(lines[:0], weights[:0], 1.0, 1.0)
            floor *= 1.5
        count, parents, kept = _count_above(by_bit, floor), lines, 0
        rows, weights = np.empty((count, children.shape[2]), np.complex128), np.empty(count)
        lines = np.empty((count, words), np.int64)
        for row in range(len(parents)):
            for bit in range(2):
                if not by_bit[bit, row] > floor:
                    bound, missing = max(bound, by_bit[bit, row]), missing + by_bit[bit, row]
                    continue
                copy_words(children[bit, row], rows[kept])
                copy_words(parents[row], lines[kept])
                if bit:
                    flip(lines[kept], chain.bit_of_site[site])
                weights[kept], kept = by_bit[bit, row], kept + 1
    return Heaviest(lines, weights, bound, missing)


@inner
def _most_chance(chain: Chain, site: int) -> float:
    """At least the chance of either bit at a site, whatever came before."""
    start, stop = chain.starts[site], chain.starts[site + 1]
    middle = (start + stop) // 2
    most = max(squared_norm(chain.entries[start:middle]), squared_norm(chain.entries[middle:stop]))
    return 1.0 if chain.bit_of_site[site] == UNREAD else min(1.0, most)


@inner
def _count_above(weights: Array, floor: float) -> int:
    count = 0
    for row in range(weights.shape[1]):
        count += int(weights[0, row] > floor) + int(weights[1, row] > floor)
    return count


@entry
def _all_rows(chain: Chain, cut: int) -> Array:
    """For each setting of the bits before the `cut`. The latest bit is the most significant."""
    rows = np.ones((1, 1), np.complex128)
    for site in range(cut):
        children = extended(chain, site, rows)[0]
        kept = len(rows) * (1 if chain.bit_of_site[site] == UNREAD else 2)
        rows = children.reshape(2 * len(rows), -1)[:kept]
    return rows


def all_weights(chain: Chain, weights: Array) -> None:
    """Puts each outcome's weight at the index that is its line. The halves meet in the middle."""
    read_before = np.r_[0, np.cumsum(chain.bit_of_site != UNREAD)]
    count = int(read_before[-1])
    cut = int(np.argmin(np.where(read_before == count // 2, chain.bonds, inf)))
    left, right = _all_rows(chain, cut), _all_rows(mirrored(chain), len(chain.bit_of_site) - cut)
    # From the far end the bits came in the other order.
    right = right[np.arange(len(right)).reshape((2,) * (count - count // 2)).T.ravel()]
    table, parts = weights[: 2**count].reshape(len(right), len(left)), left.view(float).T
    np.matmul(right.conj().view(float), parts, out=table)
    if chain.is_mixed:
        np.maximum(table, 0, out=table)
    else:
        table *= table
        table += np.square((1j * right.conj()).view(float) @ parts)


@entry
def odd_chances(chain: Chain, reach: int) -> Array:
    """For each of the `nearby_pairs` of the bits, in their order, the chance that it is odd."""
    mixed = Chain(chain.entries, chain.starts, chain.bonds, chain.bit_of_site, reach >= 0)
    chances, filled = np.zeros(len(chain.bit_of_site) * (reach + 1)), 0
    # Row k, but for the first, has its sign flipped where the bit k before this one is 1.
    rows = np.ones((1, 1), np.complex128)
    for site in range(len(chain.bit_of_site)):
        children, weights = extended(mixed, site, rows)
        if chain.bit_of_site[site] == UNREAD:
            rows = children[0]
            continue
        for row in range(len(rows)):
            chances[filled] = min(1.0, max(0.0, (1 - weights[0, row] + weights[1, row]) / 2))
            filled += 1
        rows = np.empty((min(len(rows), reach) + 1, children.shape[2]), np.complex128)
        for row in range(len(rows)):
            parent, sign = max(row - 1, 0), -1 if row == 1 else 1
            for index in range(rows.shape[1]):
                rows[row, index] = children[0, parent, index] + sign * children[1, parent, index]
    return chances[:filled]
