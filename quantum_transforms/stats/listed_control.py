"""Holds many mutants against one control, where the outcomes are wide but few enough to list.

The control's outcomes are numbered, and a mutant's others get the numbers after those. Then the
comparison is the very one that narrow programs get.
"""

from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.jit import entry, inner
from quantum_transforms.kernels.simd import LANES
from quantum_transforms.kernels.words import are_equal, copy_words, hash_of
from quantum_transforms.stats.comparison_kernel import (
    Reference,
    Workspace,
    compare_weights,
    mutant_seeds,
)
from quantum_transforms.stats.comparisons import (
    KEPT,
    NO_OUTCOME,
    ComparisonOptions,
    Comparisons,
    is_sampled_for_powers,
)
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.stats.outcomes import (
    COMMONEST,
    DIFFERING,
    LIKELIEST,
    NUM_SHOWN,
    WITNESS,
    Outcomes,
)
from quantum_transforms.stats.reference import reference_over, widened


class Listings(NamedTuple):
    """The distributions of some mutants, end to end. An outcome may come more than once in one."""

    lines: Array
    weights: Array
    bounds: Array

    def histogram(self, index: int, outcomes: Outcomes) -> Histogram:
        own = slice(self.bounds[index], self.bounds[index + 1])
        return outcomes.histogram(self.lines[own], self.weights[own])


class _Numbering(NamedTuple):
    """A hash table with linear probing, from a line to its number."""

    lines: Array
    slots: Array
    slot_of: Array


class ListedControl:
    def __init__(self, control: Histogram, outcomes: Outcomes, options: ComparisonOptions) -> None:
        self._outcomes, self._options = outcomes, options
        self._lines = outcomes.lines(control.bits())[0]
        self._reference = reference_over(control.codes, control, options)
        self._make_room(0)

    def _make_room(self, most_listed: int) -> None:
        size = max(LANES, 1 << (len(self._lines) + most_listed).bit_length())
        self._reference = widened(self._reference, size)
        self._work = Workspace.sized(self._reference, self._options.shots)
        self._numbering = _Numbering(
            self._outcomes.blank_lines(size),
            np.full(2 * size, NO_OUTCOME, np.int32),
            np.zeros(size, np.int32),
        )
        _enter(self._numbering, self._lines)

    def compare(self, listings: Listings, keys: Array) -> tuple[Comparisons, Array]:
        """One row for each of the `keys`, and the lines of the outcomes that it refers to."""
        most_listed = int(np.diff(listings.bounds).max())
        if len(self._lines) + most_listed > len(self._numbering.lines):
            self._make_room(most_listed)
        comparisons = Comparisons.empty(len(keys))
        shown = self._outcomes.blank_lines(len(keys), NUM_SHOWN)
        _compare(
            listings,
            mutant_seeds(np.uint64(self._options.seed), keys),
            is_sampled_for_powers(keys) | self._options.exhaustive,
            self._numbering,
            len(self._lines),
            self._work,
            self._reference,
            comparisons,
            shown,
        )
        return comparisons.close(), shown


@inner
def _number_of(numbering: _Numbering, line: Array, unused: int) -> int:
    """A new line gets the number `unused`."""
    last = len(numbering.slots) - 1
    slot = hash_of(line) & last
    while numbering.slots[slot] != NO_OUTCOME:
        if are_equal(line, numbering.lines[numbering.slots[slot]]):
            return int(numbering.slots[slot])
        slot = slot + 1 & last
    copy_words(line, numbering.lines[unused])
    numbering.slots[slot], numbering.slot_of[unused] = unused, slot
    return unused


@entry
def _enter(numbering: _Numbering, lines: Array) -> None:
    for number in range(len(lines)):
        _number_of(numbering, lines[number], number)


@entry
def _compare(
    listings: Listings,
    seeds: Array,
    needs_powers: Array,
    numbering: _Numbering,
    of_control: int,
    work: Workspace,
    reference: Reference,
    comparisons: Comparisons,
    shown: Array,
) -> None:
    for row in range(len(seeds)):
        count = of_control
        for index in range(listings.bounds[row], listings.bounds[row + 1]):
            number = _number_of(numbering, listings.lines[index], count)
            count += number == count
            work.weights[number] += listings.weights[index]
        weights = work.weights[: count + -count % LANES]
        in_use = Workspace(weights, *work[1:])
        compare_weights(in_use, seeds[row], reference, comparisons, row, needs_powers[row])
        weights[:] = 0
        _show(numbering, comparisons, row, shown[row])
        for number in range(of_control, count):
            numbering.slots[numbering.slot_of[number]] = NO_OUTCOME


@inner
def _show(numbering: _Numbering, comparisons: Comparisons, row: int, shown: Array) -> None:
    lines = numbering.lines
    copy_words(lines[comparisons.witnesses[row]], shown[WITNESS])
    for place in range(KEPT):
        copy_words(lines[comparisons.likeliest[row, place]], shown[LIKELIEST + place])
        copy_words(lines[comparisons.differing[row, place]], shown[DIFFERING + place])
        copy_words(lines[comparisons.commonest[row, place]], shown[COMMONEST + place])
