"""The outcomes of a Clifford circuit, and what a Pauli put into it does to them.

Some bits of the outcome are free: uniformly random, and independent. Each other bit is a sum of
those. All Paulis here have been carried back to the start, where the state is all zeros.
"""

from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.stabilizer.tableau import Paulis
from quantum_transforms.kernels.jit import entry, inner
from quantum_transforms.kernels.words import (
    WORD,
    add_words,
    bit_at,
    copy_words,
    count_words,
    first_one,
    flip,
    lowest_one,
    shared_parity,
    transposed,
)


class Support(NamedTuple):
    """A line of outcome has a bit for each measurement, and a line of free bits one for each."""

    origin: Array
    """The outcome in which all free bits are 0."""
    generators: Array
    """For each free bit, the bits of the outcome that flip with it."""
    free_places: Array
    pivots: Paulis
    """Products of the free bits' measurements, whose X parts are in echelon form."""
    pivot_wires: Array
    pivot_sums: Array
    """The free bits of each."""
    flipped_by_x: Array
    flipped_by_z: Array
    """For each wire, the bits of the outcome that this Pauli flips if it comes first."""


class Effects(NamedTuple):
    """What each of some Paulis does."""

    offsets: Array
    """What it flips of the outcome, beyond what follows from its flips of free bits."""
    shifts: Array
    """The free bits that it flips."""
    sums: Array
    """The free bits whose measurements undo as much of it as measurements can."""
    rests: Paulis
    """The product of those measurements with it. Without an X part, that only gives a phase."""


def support_of(measured: Paulis) -> Support:
    count, words = measured.x.shape
    most_free = min(count, WORD * words)
    x, z = np.zeros((2, most_free + 1, words), np.int64)
    pivots = Paulis(x, z, np.zeros(most_free + 1, np.int64))
    sums = np.zeros((most_free + 1, count_words(most_free)), np.int64)
    wires, places = np.zeros((2, most_free + 1), np.int64)
    origin, terms = (
        np.zeros(count_words(count), np.int64),
        np.zeros((count, sums.shape[1]), np.int64),
    )
    rank = _eliminate(measured, pivots, wires, sums, places, origin, terms)
    return Support(
        origin,
        transposed(terms)[:rank].copy(),
        places[:rank],
        Paulis._make(each[:rank] for each in pivots),
        wires[:rank],
        sums[:rank, : count_words(rank)].copy(),
        transposed(measured.z),
        transposed(measured.x),
    )


@inner
def multiply_from_left(factors: Paulis, factor: int, products: Paulis, product: int) -> None:
    swaps = shared_parity(factors.z[factor], products.x[product])
    products.phases[product] += factors.phases[factor] + 2 * swaps
    add_words(factors.x[factor], products.x[product])
    add_words(factors.z[factor], products.z[product])


@inner
def _reduce(
    pivots: Paulis, wires: Array, pivot_sums: Array, paulis: Paulis, index: int, sums: Array
) -> None:
    for pivot in range(len(wires)):
        if bit_at(paulis.x[index], wires[pivot]):
            multiply_from_left(pivots, pivot, paulis, index)
            add_words(pivot_sums[pivot], sums)


@entry
def _eliminate(
    measured: Paulis,
    pivots: Paulis,
    wires: Array,
    sums: Array,
    places: Array,
    origin: Array,
    terms: Array,
) -> int:
    """Fills `terms` with the free bits that each bit is the sum of. Returns how many are free."""
    rank = 0
    for place in range(len(terms)):
        copy_words(measured.x[place], pivots.x[rank])
        copy_words(measured.z[place], pivots.z[rank])
        pivots.phases[rank], sums[rank, :] = measured.phases[place], 0
        _reduce(pivots, wires[:rank], sums, pivots, rank, sums[rank])
        wires[rank] = first_one(pivots.x[rank])
        if wires[rank] < 0:
            copy_words(sums[rank], terms[place])
            if pivots.phases[rank] & 2:
                flip(origin, place)
            continue
        flip(sums[rank], rank)
        flip(terms[place], rank)
        places[rank] = place
        rank += 1
    return rank


@inner
def add_chosen(lines: Array, chosen: Array, total: Array) -> None:
    """Adds the lines whose numbers are the places of the ones in `chosen`."""
    for index in range(len(chosen)):
        word = chosen[index]
        while word:
            add_words(lines[index * WORD + lowest_one(word)], total)
            word &= word - 1


@entry
def split_outcome(support: Support, line: Array, free: Array) -> None:
    """Moves the free bits of a `line` to `free`, and leaves in it what they do not explain."""
    for bit in range(len(support.free_places)):
        if bit_at(line, support.free_places[bit]):
            flip(free, bit)
    add_chosen(support.generators, free, line)


@entry
def effects_of(support: Support, paulis: Paulis) -> Effects:
    """It overwrites the `paulis`."""
    count, free_words = len(paulis.phases), support.pivot_sums.shape[1]
    offsets = np.zeros((count, len(support.origin)), np.int64)
    shifts, sums = np.zeros((count, free_words), np.int64), np.zeros((count, free_words), np.int64)
    for index in range(count):
        add_chosen(support.flipped_by_x, paulis.x[index], offsets[index])
        add_chosen(support.flipped_by_z, paulis.z[index], offsets[index])
        split_outcome(support, offsets[index], shifts[index])
        _reduce(support.pivots, support.pivot_wires, support.pivot_sums, paulis, index, sums[index])
    return Effects(offsets, shifts, sums, paulis)
