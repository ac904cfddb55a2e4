"""Runs steps on a matrix product state. A gate on distant sites is applied where they are."""

from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.mps.factoring import add_multiple, squared_norm
from quantum_transforms.engines.mps.state import (
    BOND,
    LEFT_OUT,
    WORK,
    Operator,
    State,
    apply_operator,
    copied,
    distance_of_states,
    move_centre,
    turned,
)
from quantum_transforms.engines.wide.steps import (
    StepEdits,
    StepList,
    controls_of,
    is_diagonal,
    is_flip,
)
from quantum_transforms.kernels.jit import allocating, entry, inner

UNCHANGED = 1e-10
"""Two states this near are one, but for rounding."""

_MOST_LEFT_OUT = 1e-8
_DUST = 1e-28
_UNCERTAIN = -1
_WORK_OF_A_STEP, _WORK_OF_A_SITE = 100, 30


class Budget(NamedTuple):
    bond: int
    work: float


@entry
def is_within(state: State, budget: Budget) -> bool:
    status = state.status
    is_small = status[BOND] <= budget.bond and status[WORK] <= budget.work
    return bool(is_small and status[LEFT_OUT] <= _MOST_LEFT_OUT)


@entry
def run_steps(state: State, steps: StepList, first: int, last: int, budget: Budget) -> bool:
    """Says whether the state has stayed within the budget. If not, it is left half done."""
    step = first
    while step < last and is_within(state, budget):
        controls, target, stop = controls_of(steps, step), steps.targets[step], step + 1
        if len(controls) == 1:
            hub, stop = controls[0], _end_of_fan(steps, step, last, controls[0])
            if _end_of_fan(steps, step, last, target) > stop:
                hub, stop = target, _end_of_fan(steps, step, last, target)
            _apply_fan(state, steps, step, stop, hub)
        else:
            _apply_controlled(state, controls, target, steps.matrices[step])
        state.status[WORK] += _WORK_OF_A_STEP * (stop - step)
        step = stop
    return is_within(state, budget)


@inner
def _end_of_fan(steps: StepList, first: int, last: int, hub: int) -> int:
    """In a fan, every gate of two sites goes by the bit of the hub, and no gate mixes that bit.

    So a whole fan is two terms, and takes one sweep where each of its gates would take one.
    """
    stop = first
    for step in range(first, last):
        controls, matrix = controls_of(steps, step), steps.matrices[step]
        if len(controls) > 1:
            break
        if steps.targets[step] == hub:
            if not (is_diagonal(matrix) or (is_flip(matrix) and not len(controls))):
                break
        elif len(controls) and controls[0] != hub:
            break
        stop = step + 1 if len(controls) else stop
    return stop


@inner
def _certain_bit(tensor: Array) -> int:
    zeros = ones = 0.0
    for left in range(len(tensor)):
        zeros, ones = zeros + squared_norm(tensor[left, 0]), ones + squared_norm(tensor[left, 1])
    return 0 if ones < _DUST else 1 if zeros < _DUST else _UNCERTAIN


@allocating
def _apply_controlled(state: State, controls: Array, target: int, matrix: Array) -> None:
    """As the identity, plus the rest where the controls are 1. A certain control is left out."""
    sites, count = np.full(len(controls) + 1, target), 1
    for control in controls:
        bit = _certain_bit(state.tensors[control])
        if bit == 0:
            return
        if bit == _UNCERTAIN:
            place = count
            while place and sites[place - 1] > control:
                sites[place], place = sites[place - 1], place - 1
            sites[place], count = control, count + 1
    if count == 1:
        state.tensors[target] = turned(state.tensors[target], matrix)
        return
    terms = np.zeros((2, count, 4), np.complex128)
    for place in range(count):
        terms[0, place, 0] = terms[0, place, 3] = terms[1, place, 3] = 1
        for index in range(4 if sites[place] == target else 0):
            terms[1, place, index] = matrix[index] - terms[0, place, index]
    apply_operator(state, Operator(sites[:count], terms))


@allocating
def _apply_fan(state: State, steps: StepList, first: int, last: int, hub: int) -> None:
    """The term for each bit of the hub has a matrix for each site of the fan's span."""
    low = high = hub
    for step in range(first, last):
        for control in controls_of(steps, step):
            low, high = (
                min(low, control, steps.targets[step]),
                max(high, control, steps.targets[step]),
            )
    terms = np.zeros((2, high - low + 1, 4), np.complex128)
    state.status[WORK] += _WORK_OF_A_SITE * (high - low)
    for place in range(high - low + 1):
        for bit in range(2):
            terms[bit, place, 0] = place != hub - low or bit == 0
            terms[bit, place, 3] = place != hub - low or bit == 1
    for step in range(first, last):
        target = steps.targets[step]
        if low <= target <= high:
            _add_to_fan(terms, low, hub, steps, step)
        else:
            state.tensors[target] = turned(state.tensors[target], steps.matrices[step])
    _apply_terms(state, terms, low, hub)


@inner
def _add_to_fan(terms: Array, low: int, hub: int, steps: StepList, step: int) -> None:
    controls, target = controls_of(steps, step), steps.targets[step]
    a, b, c, d = steps.matrices[step]
    for term in range(2):
        is_one = terms[term, hub - low, 2] != 0 or terms[term, hub - low, 3] != 0
        if len(controls) and target == hub:
            own, phase = terms[term, controls[0] - low], d if is_one else a
            own[2], own[3] = phase * own[2], phase * own[3]
        elif is_one or not len(controls):
            own = terms[term, target - low]
            own[0], own[2] = a * own[0] + b * own[2], c * own[0] + d * own[2]
            own[1], own[3] = a * own[1] + b * own[3], c * own[1] + d * own[3]


@allocating
def _apply_terms(state: State, terms: Array, low: int, hub: int) -> None:
    """A site on which the terms agree, or whose bit is certain, needs no sweep."""
    hub_bit, count = _certain_bit(state.tensors[hub]), 0
    sites, phases = np.empty(terms.shape[1], np.int64), np.ones(2, np.complex128)
    for place in range(terms.shape[1]):
        site, zero, one = low + place, terms[0, place], terms[1, place]
        bit = _UNCERTAIN
        if site != hub and is_diagonal(zero) and is_diagonal(one):
            if zero[0] == 1 and zero[3] == 1 and one[0] == 1 and one[3] == 1:
                continue
            bit = _certain_bit(state.tensors[site])
        if bit != _UNCERTAIN:
            phases[0], phases[1] = phases[0] * zero[3 * bit], phases[1] * one[3 * bit]
        elif site != hub and (hub_bit != _UNCERTAIN or _are_alike(zero, one)):
            state.tensors[site] = turned(state.tensors[site], one if hub_bit == 1 else zero)
        else:
            sites[count], count = site, count + 1
    kept = np.empty((2, count, 4), np.complex128)
    for number in range(count):
        for term in range(2):
            for index in range(4):
                phase = phases[term] if sites[number] == hub else 1
                kept[term, number, index] = phase * terms[term, sites[number] - low, index]
    if count > 1:
        apply_operator(state, Operator(sites[:count], kept))
    else:
        add_multiple(1 + 0j, kept[1, 0], kept[0, 0])
        state.tensors[hub] = turned(state.tensors[hub], kept[0, 0])


@inner
def _are_alike(first: Array, second: Array) -> bool:
    are_alike = True
    for index in range(len(first)):
        are_alike = are_alike and first[index] == second[index]
    return are_alike


@entry
def run_mutant(
    walker: State, steps: StepList, pool: StepList, edits: StepEdits, edit: int, budget: Budget
) -> tuple[State, float]:
    """From a `walker` that is at the edit's start. Also gives how far the edit moves the state.

    The state is the final one, unless that distance is `UNCHANGED` or it is not `is_within`.
    """
    start, resume = edits.start[edit], edits.resume[edit]
    first, last = edits.first[edit], edits.last[edit]
    move_centre(walker, pool.targets[first] if first < last else steps.targets[start])
    mutant, unedited = copied(walker), copied(walker)
    mutant.status[WORK] = unedited.status[WORK] = 0
    run_steps(unedited, steps, start, resume, budget)
    if not run_steps(mutant, pool, first, last, budget):
        return mutant, 1.0
    moved = distance_of_states(unedited, mutant)
    if moved > UNCHANGED:
        run_steps(mutant, steps, resume, len(steps.targets), budget)
    return mutant, moved
