"""The distance of two distributions that cannot be listed: exact where it can be, or bounded."""

from math import inf, log, nan, sqrt

import numpy as np
from scipy.special import rel_entr

from quantum_transforms.arrays import Array
from quantum_transforms.engines.mps.chain import UNREAD, Chain, extended
from quantum_transforms.engines.mps.factoring import add_multiple, distance_of_rays
from quantum_transforms.kernels.jit import entry, inner
from quantum_transforms.stats.histogram import SAME, TIE

_MOST_CLASSES = 256
_ROUNDING = 1e-11
_DUST = 1e-14
_MOST_ENTRIES_OF_A_BOUND = 600
_CERTAIN = 33
"""A claim that is wrong with a chance of e to the minus this counts as proved."""


@entry
def exact_distance(control: Chain, mutant: Chain) -> tuple[float, bool]:
    """Also says whether they share a most likely outcome. The distance is NaN if it is too hard.

    Beginnings of outcomes are one class if they leave the same two states, with the same ratio of
    weights. Where an edit has only local effects, the classes stay few.
    """
    rows = np.ones((1, 1), np.complex128), np.ones((1, 1), np.complex128)
    # By class and side: its whole weight, and the logarithm of that of its heaviest member.
    masses, peaks = np.ones((1, 2)), np.zeros((1, 2))
    for site in range(len(control.bit_of_site)):
        own, own_weights = extended(control, site, rows[0])
        other, other_weights = extended(mutant, site, rows[1])
        size, count, old_masses, old_peaks = 2 * len(masses), 0, masses, peaks
        firsts = np.empty((size, own.shape[2]), np.complex128)
        seconds = np.empty((size, other.shape[2]), np.complex128)
        masses, peaks = np.empty((size, 2)), np.empty((size, 2))
        for row in range(len(old_masses)):
            for bit in range(2):
                first = _normalise(control, own[bit, row], own_weights[bit, row], firsts[count])
                second = _normalise(
                    mutant, other[bit, row], other_weights[bit, row], seconds[count]
                )
                for side, chance in enumerate((first, second)):
                    masses[count, side] = old_masses[row, side] * chance
                    peaks[count, side] = old_peaks[row, side] + log(chance) if chance else -inf
                if first or second:
                    count += not _join_a_class(firsts, seconds, masses, peaks, count)
                if count > _MOST_CLASSES:
                    return nan, False
        # Where no two of many beginnings are alike, the state is too rich for more to be.
        if count == size > _MOST_CLASSES // 4:
            return nan, False
        rows, masses, peaks = (firsts[:count], seconds[:count]), masses[:count], peaks[:count]
    distance, top, other_top, shares_a_top = 0.0, -inf, -inf, False
    for row in range(len(masses)):
        distance += abs(masses[row, 0] - masses[row, 1]) / 2
        top, other_top = max(top, peaks[row, 0]), max(other_top, peaks[row, 1])
    for row in range(len(masses)):
        shares_a_top |= min(peaks[row, 0] - top, peaks[row, 1] - other_top) >= log(1 - TIE)
    return min(1.0, distance), shares_a_top


@inner
def _normalise(chain: Chain, child: Array, weight: float, row: Array) -> float:
    """Returns the weight, or 0 if that is only rounding."""
    row[:] = 0
    if weight < _DUST:
        return 0.0
    add_multiple(complex(1 / (weight if chain.is_mixed else sqrt(weight))), child, row)
    return weight


@inner
def _join_a_class(firsts: Array, seconds: Array, masses: Array, peaks: Array, new: int) -> bool:
    ratio = peaks[new, 0] - peaks[new, 1]
    for old in range(new):
        old_ratio = peaks[old, 0] - peaks[old, 1]
        if (
            (old_ratio == ratio or abs(old_ratio - ratio) < _ROUNDING)
            and distance_of_rays(firsts[old], firsts[new]) < _ROUNDING
            and distance_of_rays(seconds[old], seconds[new]) < _ROUNDING
        ):
            for side in range(2):
                masses[old, side] += masses[new, side]
                peaks[old, side] = max(peaks[old, side], peaks[new, side])
            return True
    return False


def distance_bound(control: Chain, mutant: Chain, chances_of_one: Array) -> float:
    """At least the distance. It is tight if the bits are nearly independent, with those chances.

    For any distribution r, the sum of |p - q| is at most the root of the sum of (p - q)²/r. If r is
    a product, that is the norm of a chain, which is taken by factoring so that no digits cancel.
    """
    chains = control._replace(is_mixed=True), mutant._replace(is_mixed=True)
    if (control.bonds**2 + mutant.bonds**2).max() > _MOST_ENTRIES_OF_A_BOUND:
        return inf
    rows, ones = np.ones((1, 2), complex), np.clip(chances_of_one, SAME, 1 - SAME)
    for site, place in enumerate(control.bit_of_site.tolist()):
        halves = map(np.ascontiguousarray, np.hsplit(rows, [control.bonds[site] ** 2]))
        children = np.dstack([extended(c, site, h)[0] for c, h in zip(chains, halves, strict=True)])
        if place == UNREAD:
            rows = children[0]
        else:
            scaled = children / np.sqrt([1 - ones[place], ones[place]])[:, None, None]
            rows = np.asarray(np.linalg.qr(np.vstack(scaled), mode="r"))
        if np.abs(rows).max() > 1 / _DUST:
            return inf
    rounding = _DUST * float(np.linalg.norm(rows))
    return float(np.linalg.norm(rows[:, 0] - rows[:, 1])) / 2 + rounding


def shots_prove_a_difference(control_logs: Array, own_logs: Array) -> bool:
    """Whether the distance is at least `SAME`, given both likelihoods of a mutant's shots.

    The distance is the mean of a shot's gap, 1 - p/q where that is positive. Under `SAME`, a gap of
    g has a chance under `SAME`/g, and Chernoff's bound says how many such shots there can be.
    """
    gaps = -np.expm1(np.minimum(control_logs - own_logs, 0)[np.isfinite(own_logs)])
    if not len(gaps := np.sort(gaps[gaps > SAME])[::-1]):
        return False
    shares, chances = np.arange(1, len(gaps) + 1) / len(own_logs), SAME / gaps
    divergences = rel_entr(shares, chances) + rel_entr(1 - shares, 1 - chances)
    return bool(
        ((shares > chances) & (len(own_logs) * divergences > _CERTAIN + log(len(gaps)))).any()
    )
