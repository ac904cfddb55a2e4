"""From a mutant's cells to its outcomes: listed, or else sampled and tested."""

from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.stabilizer.cells import Cells, cells_of, pauli_weights
from quantum_transforms.engines.stabilizer.support import Effects, Support, add_chosen
from quantum_transforms.engines.wide.local import NO_WIRE, place_among
from quantum_transforms.engines.wide.steps import StepEdits, StepList
from quantum_transforms.kernels.jit import allocating, entry, inner
from quantum_transforms.kernels.words import (
    WORD,
    add_words,
    copy_words,
    count_ones,
    first_one,
    flip,
    random_share,
    random_word,
    shared_parity,
)
from quantum_transforms.stats.comparisons import (
    KEPT,
    MISFITS,
    OTHER_TOP,
    SHOWS_RULED_OUT,
    Comparisons,
)
from quantum_transforms.stats.event_test import (
    EventTest,
    count_commonest,
    estimate_event_powers,
    pairs_fit,
)
from quantum_transforms.stats.histogram import IMPOSSIBLE, SAME, TIE
from quantum_transforms.stats.listed_control import Listings
from quantum_transforms.stats.outcomes import COMMONEST, DIFFERING, LIKELIEST, WITNESS
from quantum_transforms.stats.power import evidence_of


class Mutants(NamedTuple):
    steps: StepList
    pool: StepList
    edits: StepEdits
    wires: Array
    effects: Effects
    factors: Array
    """For each edit, the numbers among the `effects` of X and Z on each of its wires."""


class FreeBitsTest(NamedTuple):
    """The test of shots against a control that is uniform on its free bits."""

    events: EventTest
    most_repeats: int
    fingerprints: Array
    """A random word for each free bit. That of a parity is the sum of those of its bits."""
    tested_fingerprints: Array
    """Those of the parities that are events, in rising order."""


@entry
def cells_of_mutant(mutants: Mutants, index: int) -> Cells:
    wires = mutants.wires[index, : place_among(mutants.wires[index], NO_WIRE)]
    weights = pauli_weights(mutants.steps, mutants.pool, mutants.edits, index, wires)
    return cells_of(mutants.effects, mutants.factors[index, : 2 * len(wires)], weights)


@inner
def cell_of(cells: Cells, free: Array) -> int:
    cell = 0
    for parity in range(len(cells.parities)):
        cell |= shared_parity(cells.parities[parity], free) << parity
    return cell


@inner
def _write_outcome(support: Support, offset: Array, free: Array, line: Array) -> None:
    copy_words(support.origin, line)
    add_words(offset, line)
    add_chosen(support.generators, free, line)


@entry
def list_cells(support: Support, cells: Cells, listings: Listings, filled: int) -> int:
    """Adds each outcome to the `listings`, if they fit. Returns how full they then are, or -1."""
    num_free, free = len(support.generators), np.zeros(1, np.int64)
    if filled + (len(cells.offsets) << num_free) > len(listings.weights):
        return -1
    share = cells.weights.shape[1] / (1 << num_free)
    for offset in range(len(cells.offsets)):
        for number in range(1 << num_free):
            free[0] = number
            listings.weights[filled] = share * cells.weights[offset, cell_of(cells, free)]
            if listings.weights[filled] > 0:
                _write_outcome(support, cells.offsets[offset], free, listings.lines[filled])
                filled += 1
    return filled


@entry
def list_mutants(support: Support, mutants: Mutants, first: int, listings: Listings) -> int:
    """Lists mutants from the `first`, until `listings` is full. Returns how many."""
    for number in range(len(mutants.wires) - first):
        cells = cells_of_mutant(mutants, first + number)
        listings.bounds[number + 1] = list_cells(support, cells, listings, listings.bounds[number])
        if listings.bounds[number + 1] < 0:
            return number
    return len(mutants.wires) - first


@inner
def _move_into(cells: Cells, cell: int, free: Array) -> None:
    for parity in range(len(cells.parities) - 1, -1, -1):
        place = first_one(cells.parities[parity])
        is_wrong = shared_parity(cells.parities[parity], free) ^ cell >> parity & 1
        free[place >> 6] ^= is_wrong << (place & 63)


@entry
def draw(support: Support, cells: Cells, shots: int, seed: Any) -> Array:
    """A line for each shot: its free bits, and then a word with the number of its offset."""
    words, weights = support.pivot_sums.shape[1], cells.weights.reshape(-1)
    drawn, spare_bits = np.empty((shots, words + 1), np.int64), -len(support.generators) % WORD
    last_word = ~(-1 << WORD - spare_bits) if spare_bits else -1
    last_word *= len(support.generators) > 0
    running, total = np.empty(len(weights)), 0.0
    for cell in range(len(weights)):
        total += weights[cell]
        running[cell] = total
    for shot in range(shots):
        reached, cell = total * random_share(seed, shot * (words + 1) + words), 0
        for earlier in range(len(weights) - 1):
            cell += running[earlier] <= reached
        for word in range(words):
            drawn[shot, word] = np.int64(random_word(seed, shot * (words + 1) + word))
        drawn[shot, words - 1] &= last_word
        drawn[shot, words] = cell >> len(cells.parities)
        _move_into(cells, cell, drawn[shot, :words])
    return drawn


@entry
def write_shot(support: Support, cells: Cells, shot: Array, line: Array) -> None:
    _write_outcome(support, cells.offsets[shot[-1]], shot[:-1], line)


@entry
def compare_unlisted(
    support: Support,
    mutants: Mutants,
    test: FreeBitsTest,
    shots: int,
    seeds: Array,
    comparisons: Comparisons,
    shown: Array,
) -> None:
    for row in range(len(seeds)):
        cells = cells_of_mutant(mutants, row)
        _compare_exactly(cells, test, comparisons, row)
        _show_outcomes(support, cells, comparisons, row, shown[row])
        drawn = draw(support, cells, shots, seeds[row])
        repeats = count_commonest(drawn, comparisons, row)
        for place in range(KEPT):
            shot = drawn[comparisons.commonest[row, place]]
            write_shot(support, cells, shot, shown[row, COMMONEST + place])
        for number in range(shots):
            if drawn[number, -1]:
                comparisons.flags[row] |= SHOWS_RULED_OUT
                comparisons.witnesses[row] = number
                write_shot(support, cells, drawn[number], shown[row, WITNESS])
                break
        is_due = comparisons.distances[row] >= SAME and comparisons.witnesses[row] < 0
        if is_due and (repeats > test.most_repeats or not pairs_fit(test.events, drawn)):
            comparisons.flags[row] |= MISFITS


@allocating
def _compare_exactly(cells: Cells, test: FreeBitsTest, comparisons: Comparisons, row: int) -> None:
    usual = cells.weights[0]
    distance = inside = top_inside = top = outside = 0.0
    for weight in usual:
        distance += abs(weight - 1 / len(usual)) / 2
        inside, top_inside = inside + weight, max(top_inside, weight)
    for weight in cells.weights[1:].reshape(-1):
        outside, top = outside + weight, max(top, weight)
    comparisons.distances[row] = min(1.0, distance + outside / 2)
    comparisons.flags[row] = OTHER_TOP if top_inside < top * (1 - TIE) else 0
    if comparisons.distances[row] < SAME:
        return
    evidence, fingerprint = 0.0, np.zeros(1, np.int64)
    for mask in range(1, len(usual) if inside else 0):
        fingerprint[0], odd = 0, 0.0
        for parity in range(len(cells.parities)):
            if mask >> parity & 1:
                add_chosen(test.fingerprints, cells.parities[parity], fingerprint)
        for cell in range(len(usual)):
            odd += usual[cell] * (count_ones(mask & cell) & 1)
        if _is_among(test.tested_fingerprints, fingerprint[0]):
            evidence = max(evidence, evidence_of(odd / inside, 0.5))
    estimate_event_powers(evidence, outside, test.events.limit, comparisons.powers[row])


@inner
def _is_among(rising: Array, value: int) -> bool:
    low, high = 0, len(rising)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if rising[middle] <= value else (low, middle)
    return bool(rising[low] == value)


@allocating
def _show_outcomes(
    support: Support, cells: Cells, comparisons: Comparisons, row: int, shown: Array
) -> None:
    """Some of the heaviest cell, and of the one that is farthest from the control's."""
    weights, num_usual = cells.weights.reshape(-1), cells.weights.shape[1]
    heaviest = farthest = 0
    widest_gap = 0.0
    for cell in range(len(weights)):
        heaviest = cell if weights[cell] > weights[heaviest] * (1 + IMPOSSIBLE) else heaviest
        gap = abs(weights[cell] - (cell < num_usual) / num_usual)
        if gap > widest_gap + IMPOSSIBLE:
            farthest, widest_gap = cell, gap
    share = 0.5 ** (len(support.generators) - len(cells.parities))
    if weights[heaviest] * share < IMPOSSIBLE:
        return
    _write_some_of(support, cells, heaviest, shown[LIKELIEST:])
    _write_some_of(support, cells, farthest, shown[DIFFERING:])
    for place in range(KEPT):
        comparisons.likeliest[row, place] = comparisons.differing[row, place] = 0
        comparisons.probabilities[row, place] = weights[heaviest] * share
        comparisons.in_control[row, place] = (farthest < num_usual) / num_usual * share
        comparisons.in_mutant[row, place] = weights[farthest] * share


@allocating
def _write_some_of(support: Support, cells: Cells, cell: int, lines: Array) -> None:
    """A cell has more outcomes than a record keeps."""
    free, place = np.zeros(support.pivot_sums.shape[1], np.int64), 0
    for number in range(KEPT):
        # Moving into the cell would undo the flip of a bit that starts a parity.
        while _starts_a_parity(cells, place):
            place += 1
        flip(free, place)
        place += 1
        _move_into(cells, cell, free)
        _write_outcome(support, cells.offsets[cell >> len(cells.parities)], free, lines[number])


@inner
def _starts_a_parity(cells: Cells, place: int) -> bool:
    starts = False
    for parity in range(len(cells.parities)):
        starts = starts or first_one(cells.parities[parity]) == place
    return starts
