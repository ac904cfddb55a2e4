"""Runs steps on a matrix product state. A gate on distant sites is applied where they are."""

from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.mps.factoring import squared_norm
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
from quantum_transforms.engines.wide.local import matrix_of, place_among
from quantum_transforms.engines.wide.steps import (
    StepEdits,
    StepList,
    controls_of,
)
from quantum_transforms.kernels.jit import ZERO, allocating, entry, inner

UNCHANGED = 1e-10
"""Two states this near are one, but for rounding."""

_MOST_LEFT_OUT = 1e-8
_DUST = 1e-28
_UNCERTAIN = -1
_WORK_OF_A_STEP = 100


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
            pair = np.empty(2, np.int64)
            pair[0], pair[1] = min(controls[0], target), max(controls[0], target)
            while stop < last and _stays_on(pair, steps, stop):
                stop += 1
            _apply_to_pair(state, pair, steps, step, stop)
        else:
            _apply_controlled(state, controls, target, steps.matrices[step])
        state.status[WORK] += _WORK_OF_A_STEP * (stop - step)
        step = stop
    return is_within(state, budget)


@inner
def _stays_on(pair: Array, steps: StepList, step: int) -> bool:
    stays = place_among(pair, steps.targets[step]) >= 0
    for control in controls_of(steps, step):
        stays = stays and place_among(pair, control) >= 0
    return stays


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
def _apply_to_pair(state: State, pair: Array, steps: StepList, first: int, last: int) -> None:
    """Some steps as one gate: a term for each way in which it takes one site from bit to bit."""
    product = matrix_of(steps, first, last, pair)
    terms = _terms_by(product, ZERO)
    for place in range(2):
        own = _terms_by(product, place) if place else terms
        is_control = len(own) == 2 and own[0, place, 0] == 1
        bit = _certain_bit(state.tensors[pair[place]]) if is_control else _UNCERTAIN
        if bit != _UNCERTAIN:
            other = pair[1 - place]
            state.tensors[other] = turned(state.tensors[other], own[bit, 1 - place])
            return
        terms = own if len(own) < len(terms) else terms
    apply_operator(state, Operator(pair, terms))


@allocating
def _terms_by(product: Array, place: int) -> Array:
    terms, count, other = np.zeros((5, 2, 4), np.complex128), 0, 1 - place
    for index in range(4):
        row, column = index >> 1 << place, (index & 1) << place
        for part in range(4):
            terms[count, other, part] = product[
                row | part >> 1 << other, column | (part & 1) << other
            ]
        if squared_norm(terms[count, other]) > _DUST:
            terms[count, place, index] = 1
            count += 1
    return terms[:count]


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
