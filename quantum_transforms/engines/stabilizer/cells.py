"""The exact distribution of a Clifford circuit with any edit of up to three wires.

The edit is a sum of Paulis. Each term moves the control's outcomes by an offset. Two terms
interfere only if their product acts on the state as some parity of the free bits does. So the
mutant is uniform within each cell: an offset, with a value for each of those parities.
"""

from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.stabilizer.support import Effects, add_chosen, multiply_from_left
from quantum_transforms.engines.stabilizer.tableau import Paulis
from quantum_transforms.engines.wide.local import matrix_of, place_among
from quantum_transforms.engines.wide.steps import StepEdits, StepList
from quantum_transforms.kernels.jit import ZERO, allocating, inner
from quantum_transforms.kernels.words import (
    add_words,
    bit_at,
    copy_words,
    count_ones,
    first_one,
    shared_parity,
)

MOST_EDITED_WIRES = 3
MOST_CELLS = 4**MOST_EDITED_WIRES

_DUST = 1e-15
_Z_PLACES = 0b101010
"""A term is a mask of its factors: X and then Z, for each wire in turn."""


class Cells(NamedTuple):
    """Of one mutant. The first offset is none, and bit j of a cell's column is parity j."""

    offsets: Array
    parities: Array
    """In echelon form: the first free bit of each is in none of the later ones."""
    weights: Array


@allocating
def pauli_weights(
    steps: StepList, pool: StepList, edits: StepEdits, edit: int, wires: Array
) -> Array:
    """By term, of the gate that makes the edit if it is put before the steps that it replaces."""
    old = matrix_of(steps, edits.start[edit], edits.resume[edit], wires)
    new, size = matrix_of(pool, edits.first[edit], edits.last[edit], wires), len(old)
    matrix, weights = np.zeros((size, size), np.complex128), np.zeros(size * size, np.complex128)
    for middle in range(size):
        for row in range(size):
            for column in range(size if old[middle, row] != 0 else 0):
                matrix[row, column] += old[middle, row].conjugate() * new[middle, column]
    for term in range(size * size):
        x, z = _every_other(term), _every_other(term >> 1)
        for column in range(size):
            weights[term] += matrix[column ^ x, column] * (_sign(z & column) / size)
    return weights


@inner
def _every_other(bits: int) -> int:
    return bits & 1 | bits >> 1 & 2 | bits >> 2 & 4


@inner
def _sign(bits: int) -> int:
    return int(1 - 2 * (count_ones(bits) & 1))


@allocating
def _sums_by_term(lines: Array, factors: Array, terms: Array) -> Array:
    own = np.empty((len(factors), lines.shape[1]), np.int64)
    for number in range(len(factors)):
        copy_words(lines[factors[number]], own[number])
    sums = np.zeros((len(terms), lines.shape[1]), np.int64)
    for number in range(len(terms)):
        add_chosen(own, terms[number : number + 1], sums[number])
    return sums


@allocating
def _coordinates(lines: Array) -> tuple[Array, int]:
    """Puts a basis of the lines first among them. Gives each one's mask of it, and its size."""
    masks, firsts, rank = np.zeros(len(lines), np.int64), np.zeros(len(lines), np.int64), 0
    for index in range(len(lines)):
        for basis in range(rank):
            if bit_at(lines[index], firsts[basis]):
                add_words(lines[basis], lines[index])
                masks[index] |= 1 << basis
        firsts[rank] = first_one(lines[index])
        if firsts[rank] >= 0:
            copy_words(lines[index], lines[rank])
            masks[index] |= 1 << rank
            rank += 1
    return masks, rank


@allocating
def _phase_of(effects: Effects, factors: Array, term: int) -> complex:
    """Of the state, under a term and then the measurements of its free bits. 0 if it changes."""
    words = effects.rests.x.shape[1]
    product = Paulis(
        np.zeros((1, words), np.int64), np.zeros((1, words), np.int64), np.zeros(1, np.int64)
    )
    for number in range(len(factors) - 1, -1, -1):
        if term >> number & 1:
            multiply_from_left(effects.rests, factors[number], product, ZERO)
            # The later factors' measurements must pass this one to come first.
            for later in range(number + 1, len(factors)):
                swaps = shared_parity(effects.shifts[factors[number]], effects.sums[factors[later]])
                product.phases[0] += 2 * (swaps & term >> later)
    if first_one(product.x[0]) >= 0:
        return 0j
    return complex((1 + 0j, 1j, -1 + 0j, -1j)[product.phases[0] & 3])


@allocating
def cells_of(effects: Effects, factors: Array, pauli_weights: Array) -> Cells:
    """`factors` has the number among the `effects` of each factor that a term may have."""
    terms, count = np.zeros(MOST_CELLS + 1, np.int64), 1
    for term in range(1, len(pauli_weights)):
        terms[count] = term
        count += abs(pauli_weights[term].real) + abs(pauli_weights[term].imag) > _DUST
    terms = terms[:count]
    products, phases = _interfering(effects, factors, terms)
    parities = _sums_by_term(effects.sums, factors, products)
    shifts, sums = _sums_by_term(effects.shifts, factors, terms), parities.copy()
    masks, num_parities = _coordinates(parities)
    offsets = _sums_by_term(effects.offsets, factors, terms)
    offset_masks, num_offsets = _coordinates(offsets.copy())[0], 0
    weights = np.zeros((len(terms), 1 << num_parities))
    for number in range(len(terms)):
        term, row = terms[number], place_among(offset_masks[:num_offsets], offset_masks[number])
        if row < 0:
            row, offset_masks[num_offsets] = num_offsets, offset_masks[number]
            copy_words(offsets[number], offsets[row])
            num_offsets += 1
        for index in range(len(products)):
            product = products[index]
            weight = pauli_weights[term].conjugate() * pauli_weights[term ^ product] * phases[index]
            sign = _sign(term & product << 1 & _Z_PLACES)
            sign *= 1 - 2 * shared_parity(sums[index], shifts[number])
            for cell in range(weights.shape[1]):
                weights[row, cell] += weight.real * sign * _sign(masks[index] & cell)
    for row in range(num_offsets):
        for cell in range(weights.shape[1]):
            is_dust = weights[row, cell] < _DUST
            weights[row, cell] = 0 if is_dust else weights[row, cell] / weights.shape[1]
    return Cells(offsets[:num_offsets], parities[:num_parities], weights[:num_offsets])


@allocating
def _interfering(effects: Effects, factors: Array, terms: Array) -> tuple[Array, Array]:
    """The products of two terms that act as a parity of free bits does, each with its phase."""
    is_tried, count = np.zeros(MOST_CELLS, np.bool_), 0
    products, phases = np.zeros(MOST_CELLS + 1, np.int64), np.zeros(MOST_CELLS + 1, np.complex128)
    for first in terms:
        for second in terms:
            if not is_tried[first ^ second]:
                is_tried[first ^ second], products[count] = True, first ^ second
                phases[count] = _phase_of(effects, factors, products[count])
                count += phases[count] != 0
    return products[:count], phases[:count]
