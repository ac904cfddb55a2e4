"""A matrix product state: a tensor for each site, indexed by left bond, bit and right bond.

The tensors on each side of the centre are isometries, so what a factorisation leaves out bounds
the error of the whole state. A tensor is never changed, and so copies of a state share them.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.typed import List

from quantum_transforms.arrays import Array
from quantum_transforms.engines.mps.factoring import add_multiple, distance_of_rays, factor
from quantum_transforms.kernels.jit import ONE, allocating, entry

CENTRE, LEFT_OUT, WORK, BOND = range(4)
"""The places in a state's `status`. Work is in products of two numbers; the bond is the largest."""

_WORK_OF_A_CALL = 400


class State(NamedTuple):
    tensors: Any
    status: Array


class Operator(NamedTuple):
    """A sum of terms, each with a 2x2 matrix for each of the `sites`, which are in rising order."""

    sites: Array
    terms: Array


@entry
def zero_state(size: int) -> State:
    zero, tensors, status = np.zeros((1, 2, 1), np.complex128), List(), np.zeros(4)
    zero[0, 0, 0] = status[BOND] = 1
    for _ in range(size):
        tensors.append(zero)
    return State(tensors, status)


@allocating
def copied(state: State) -> State:
    tensors = List()
    for tensor in state.tensors:
        tensors.append(tensor)
    return State(tensors, state.status.copy())


@allocating
def turned(tensor: Array, matrix: Array) -> Array:
    """With a 2x2 matrix, given as its four entries, applied to its bit."""
    result = np.empty(tensor.shape, np.complex128)
    for left in range(tensor.shape[0]):
        for right in range(tensor.shape[2]):
            x, y = tensor[left, 0, right], tensor[left, 1, right]
            result[left, 0, right] = matrix[0] * x + matrix[1] * y
            result[left, 1, right] = matrix[2] * x + matrix[3] * y
    return result


@allocating
def _identities(count: int, size: int) -> Array:
    """One below the other."""
    stacked = np.zeros((count * size, size), np.complex128)
    for row in range(count * size):
        stacked[row, row % size] = 1
    return stacked


@allocating
def _absorb(carried: Array, tensor: Array, rows: Array) -> None:
    """Adds to the row of each right bond the carried rows of the left bonds, once for each bit."""
    size = carried.shape[1]
    for left in range(tensor.shape[0]):
        for bit in range(2):
            for right in range(tensor.shape[2]):
                if tensor[left, bit, right] != 0:
                    part = rows[right, bit * size : (bit + 1) * size]
                    add_multiple(tensor[left, bit, right], carried[left], part)


@allocating
def _as_tensor(rows: Array) -> Array:
    size = rows.shape[1] // 2
    tensor = np.empty((size, 2, len(rows)), np.complex128)
    for left in range(size):
        for bit in range(2):
            for right in range(len(rows)):
                tensor[left, bit, right] = rows[right, bit * size + left]
    return tensor


@allocating
def _factor_for(state: State, rows: Array) -> tuple[Array, Array]:
    weights, basis, left_out = factor(rows)
    state.status[LEFT_OUT] += left_out
    state.status[WORK] += _WORK_OF_A_CALL + 4 * rows.size * len(basis)
    return weights, basis


@allocating
def _sweep_right(state: State, first: int, last: int, operator: Operator) -> None:
    """Applies an operator within those sites, and leaves the centre at the last."""
    tensors, num_terms, done = state.tensors, len(operator.terms), 0
    carried = _identities(num_terms, len(tensors[first]))
    for site in range(first, last + 1):
        tensor = tensors[site]
        left, _, right = tensor.shape
        acts = done < len(operator.sites) and operator.sites[done] == site
        kept_apart = num_terms if site < last else 1
        rows = np.zeros((kept_apart * right, 2 * carried.shape[1]), np.complex128)
        for term in range(num_terms):
            own = turned(tensor, operator.terms[term, done]) if acts else tensor
            _absorb(carried[term * left :], own, rows[term % kept_apart * right :])
        done += acts
        if site < last:
            carried, rows = _factor_for(state, rows)
        tensors[site] = _as_tensor(rows)
    state.status[CENTRE] = last


@entry
def move_centre(state: State, site: int) -> None:
    tensors, centre = state.tensors, int(state.status[CENTRE])
    if centre < site:
        nothing = Operator(np.zeros(0, np.int64), np.zeros((1, 0, 4), np.complex128))
        _sweep_right(state, centre, site, nothing)
    for later in range(centre, site, -1):
        tensor, before = tensors[later], tensors[later - 1]
        weights, basis = _factor_for(state, tensor.copy().reshape(len(tensor), -1))
        tensors[later] = basis.reshape(len(basis), 2, -1)
        joined = np.zeros((len(before), 2, len(basis)), np.complex128)
        for left in range(len(before)):
            for bit in range(2):
                for bond in range(len(weights)):
                    add_multiple(before[left, bit, bond], weights[bond], joined[left, bit])
        tensors[later - 1] = joined
        state.status[BOND] = max(state.status[BOND], len(basis))
    state.status[CENTRE] = site


@allocating
def apply_operator(state: State, operator: Operator) -> None:
    """The way back cuts each bond down to the rank that the state has there."""
    first, last = operator.sites[0], operator.sites[-1]
    move_centre(state, min(max(int(state.status[CENTRE]), first), last))
    _sweep_right(state, first, last, operator)
    move_centre(state, first)


@entry
def distance_of_states(first: State, second: State) -> float:
    """The norm of their difference after the best phase, or a little more.

    Only the sites count from the first to the last that they do not share, or that is a centre.
    """
    start = int(min(first.status[CENTRE], second.status[CENTRE]))
    stop = int(max(first.status[CENTRE], second.status[CENTRE]))
    for site in range(len(first.tensors)):
        if first.tensors[site].ctypes.data != second.tensors[site].ctypes.data:
            start, stop = min(start, site), max(stop, site)
    rows, left_out = _identities(ONE + ONE, len(first.tensors[start])), 0.0
    for site in range(start, stop + 1):
        if site > start:
            rows, _, more = factor(rows)
            left_out += more
        own, other, carried = first.tensors[site], second.tensors[site], rows
        rows = np.zeros((own.shape[2] + other.shape[2], 2 * carried.shape[1]), np.complex128)
        _absorb(carried, own, rows)
        _absorb(carried[len(own) :], other, rows[own.shape[2] :])
    both = rows.reshape(2, -1)
    return distance_of_rays(both[0], both[1]) + 2 * left_out
