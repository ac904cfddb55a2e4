"""A state as a table from basis state to amplitude, and the kernels that run steps on it."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.wide.steps import (
    StepEdits,
    StepList,
    controls_of,
    is_diagonal,
    is_flip,
)
from quantum_transforms.kernels.jit import entry, inner
from quantum_transforms.kernels.words import are_equal, bit_at, copy_words, flip, hash_of
from quantum_transforms.stats.listed_control import Listings

TOO_LARGE = 0
"""In place of the number of basis states."""
WORK, PEAK, DROPPED = range(3)
"""The places in a state's `spent`. Work is in visits of one basis state."""

_DUST = 1e-26
"""Where amplitudes cancel, rounding leaves a weight under this."""
_MOST_DROPPED = 1e-9
_WORK_OF_MIXING = 8
_NONE = -1


class State(NamedTuple):
    """The caller keeps the count of the entries that are in use."""

    lines: Array
    amplitudes: Array
    spent: Array
    chosen: Array
    slots: Array

    @classmethod
    def sized(cls, capacity: int, words: int) -> "State":
        return cls(
            np.empty((capacity, words), np.int64),
            np.empty(capacity, complex),
            np.zeros(3),
            np.empty(capacity, np.int32),
            np.empty(4 * capacity, np.int32),
        )


@inner
def _start(state: State) -> int:
    state.lines[0, :], state.amplitudes[0], state.spent[:] = 0, 1, 0
    return 1


@inner
def _run(state: State, count: int, steps: StepList, first: int, last: int, most_work: float) -> int:
    """Returns the new count, or `TOO_LARGE`."""
    lines, amplitudes, work = state.lines, state.amplitudes, state.spent[WORK]
    for step in range(first, last):
        matrix, target, controls = (
            steps.matrices[step],
            steps.targets[step],
            controls_of(steps, step),
        )
        flips = is_flip(matrix)
        mixes, has_phases = not (flips or is_diagonal(matrix)), matrix[1] != 1 or matrix[2] != 1
        num_chosen = 0
        for index in range(count):
            line, fires = lines[index], 1
            for control in controls:
                fires &= bit_at(line, control)
            if mixes:
                state.chosen[num_chosen] = index
                num_chosen += fires
                continue
            if has_phases and fires:
                value = bit_at(line, target)
                amplitudes[index] *= matrix[2 - value if flips else 3 * value]
            line[target >> 6] ^= (fires & flips) << (target & 63)
        work += count + _WORK_OF_MIXING * num_chosen
        if work > most_work or count + num_chosen > len(lines):
            return TOO_LARGE
        if num_chosen:
            count = _mix(state, count, state.chosen[:num_chosen], target, matrix)
    state.spent[WORK] = work
    return count if state.spent[DROPPED] < _MOST_DROPPED else TOO_LARGE


@inner
def _mix(state: State, count: int, chosen: Array, target: int, matrix: Array) -> int:
    """Pairs each chosen basis state with the one that differs in `target`, which may be new."""
    lines, amplitudes = state.lines, state.amplitudes
    num_ones = 0
    for index in chosen:
        num_ones += bit_at(lines[index], target)
    size = 2
    while size < 2 * (len(chosen) - num_ones):
        size *= 2
    slots = state.slots[:size]
    may_pair = 0 < num_ones < len(chosen)
    if may_pair:
        slots[:] = _NONE
        for number in range(len(chosen)):
            if not bit_at(lines[chosen[number]], target):
                slots[_slot_of(lines, chosen, slots, lines[chosen[number]])] = number
    # Those with a 1 go first, and mark their partners as done by negating the number in `chosen`.
    for value in (1, 0):
        for number in range(len(chosen)):
            index = chosen[number]
            if index < 0 or bit_at(lines[index], target) != value:
                continue
            copy_words(lines[index], lines[count])
            flip(lines[count], target)
            found = _NONE
            if value and may_pair:
                found = slots[_slot_of(lines, chosen, slots, lines[count])]
            if found == _NONE:
                partner, amplitudes[count] = count, 0
                count += 1
            else:
                partner, chosen[found] = chosen[found], ~chosen[found]
            zero, one = (partner, index) if value else (index, partner)
            x, y = amplitudes[zero], amplitudes[one]
            amplitudes[zero] = matrix[0] * x + matrix[1] * y
            amplitudes[one] = matrix[2] * x + matrix[3] * y
    state.spent[PEAK] = max(state.spent[PEAK], count)
    return _without_dust(state, count)


@inner
def _slot_of(lines: Array, chosen: Array, slots: Array, line: Array) -> int:
    """The one that holds `line`, or else the free one where it would go."""
    slot = hash_of(line) & len(slots) - 1
    while slots[slot] != _NONE:
        index = chosen[slots[slot]]
        if index >= 0 and are_equal(lines[index], line):
            break
        slot = slot + 1 & len(slots) - 1
    return slot


@inner
def _without_dust(state: State, count: int) -> int:
    kept, dropped = 0, 0.0
    for index in range(count):
        amplitude = state.amplitudes[index]
        weight = amplitude.real**2 + amplitude.imag**2
        if weight < _DUST:
            dropped += weight
            continue
        if kept < index:
            copy_words(state.lines[index], state.lines[kept])
            state.amplitudes[kept] = amplitude
        kept += 1
    state.spent[DROPPED] += sqrt(dropped)
    return kept


@entry
def list_mutants(
    steps: StepList,
    pool: StepList,
    edits: StepEdits,
    states: tuple[State, State],
    most_work: float,
    read: Array,
    listings: Listings,
) -> int:
    """Lists mutants, sorted by their start, until `listings` may be full. Returns how many.

    One that is too large gets no outcomes. `read` has the bits of the wires that are measured.
    """
    walker, mutant = states
    walked, shared, filled = 0, _start(walker), 0
    for edit in range(len(edits.start)):
        if filled + len(mutant.lines) > len(listings.weights):
            return edit
        shared = _run(walker, shared, steps, walked, edits.start[edit], most_work)
        walked, mutant.spent[:] = edits.start[edit], 0
        for index in range(shared):
            copy_words(walker.lines[index], mutant.lines[index])
            mutant.amplitudes[index] = walker.amplitudes[index]
        count = _run(mutant, shared, pool, edits.first[edit], edits.last[edit], most_work)
        count = _run(mutant, count, steps, edits.resume[edit], len(steps.targets), most_work)
        for index in range(count):
            for word in range(len(read)):
                listings.lines[filled, word] = mutant.lines[index, word] & read[word]
            amplitude = mutant.amplitudes[index]
            listings.weights[filled] = amplitude.real**2 + amplitude.imag**2
            filled += 1
        listings.bounds[edit + 1] = filled
    return len(edits.start)
