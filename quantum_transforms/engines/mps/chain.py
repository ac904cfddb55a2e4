"""A final state, read a site at a time.

A row is what the bits so far leave of the state: a vector over the bond or, if qubits that are
not measured are entangled with the rest, a density matrix. Its weight is the chance of those bits.
Sixteen rows make a block, which has 16 real and 16 imaginary parts for each entry.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.mps.factoring import distance_of_rays, squared_norm
from quantum_transforms.engines.mps.state import State, move_centre
from quantum_transforms.kernels.jit import ONE, ZERO, allocating, entry, inner
from quantum_transforms.kernels.simd import LANES, load, splat, store

UNREAD = -1
ENTRY = 2 * LANES

_ROUNDING = 1e-13


class Chain(NamedTuple):
    """The tensors end to end, with the centre at the first."""

    entries: Array
    starts: Array
    bonds: Array
    bit_of_site: Array
    """Its place in a line of outcome, or `UNREAD`."""
    is_mixed: bool


class Blocks(NamedTuple):
    """Room to extend one block by each bit."""

    parents: Array
    children: Array
    weights: Array
    scratch: Array


@entry
def chain_of(state: State, bit_of_site: Array) -> Chain:
    move_centre(state, ZERO)
    size = len(bit_of_site)
    starts, bonds, is_mixed = np.zeros(size + 1, np.int64), np.ones(size + 1, np.int64), False
    for site in range(size):
        starts[site + 1], bonds[site] = (
            starts[site] + state.tensors[site].size,
            len(state.tensors[site]),
        )
    entries = np.empty(starts[size], np.complex128)
    for site in range(size):
        # Each bit's matrix lies in one piece.
        tensor, halves = (
            state.tensors[site],
            entries[starts[site] : starts[site + 1]].reshape(2, -1),
        )
        for left in range(bonds[site]):
            for right in range(bonds[site + 1]):
                for bit in range(2):
                    halves[bit, left * bonds[site + 1] + right] = tensor[left, bit, right]
        if bit_of_site[site] == UNREAD and not _turn_to_zero(halves):
            is_mixed = True
    return Chain(entries, starts, bonds, bit_of_site, is_mixed)


@allocating
def _turn_to_zero(halves: Array) -> bool:
    """Puts a qubit into 0 if it is entangled with nothing. Says whether it was."""
    zero, one = sqrt(squared_norm(halves[0])), sqrt(squared_norm(halves[1]))
    scaled = halves.copy()
    for index in range(halves.shape[1]):
        scaled[0, index] *= one
        scaled[1, index] *= zero
    if distance_of_rays(scaled[0], scaled[1]) > _ROUNDING:
        return False
    scale = sqrt(zero**2 + one**2) / max(zero, one)
    for index in range(halves.shape[1]):
        halves[0, index], halves[1, index] = halves[int(one > zero), index] * scale, 0
    return True


@entry
def mirrored(chain: Chain) -> Chain:
    """From the last site to the first. The weights of its rows mean nothing."""
    size, total = len(chain.bit_of_site), len(chain.entries)
    entries, starts = np.empty(total, np.complex128), np.zeros(size + 1, np.int64)
    for site in range(size):
        lefts, rights, start = (
            chain.bonds[site],
            chain.bonds[site + 1],
            total - chain.starts[site + 1],
        )
        starts[size - site] = total - chain.starts[site]
        for bit in range(2):
            for left in range(lefts):
                for right in range(rights):
                    value = chain.entries[
                        chain.starts[site] + (bit * lefts + left) * rights + right
                    ]
                    entries[start + (bit * rights + right) * lefts + left] = value
    bonds, bits = chain.bonds[::-1].copy(), chain.bit_of_site[::-1].copy()
    return Chain(entries, starts, bonds, bits, chain.is_mixed)


@inner
def row_size(chain: Chain, cut: int) -> int:
    return int(chain.bonds[cut] * (chain.bonds[cut] if chain.is_mixed else 1))


@allocating
def blocks_for(chain: Chain) -> Blocks:
    size = 0
    for cut in range(len(chain.bonds)):
        size = max(size, ENTRY * row_size(chain, cut))
    return Blocks(np.zeros(size), np.zeros((2, size)), np.zeros((2, LANES)), np.zeros(size))


@inner
def _multiply(
    source: Array, matrix: Array, shape: tuple[int, int], stride: int, sign: float, result: Array
) -> None:
    """A vector of a block times a matrix, whose imaginary parts get the `sign`."""
    for right in range(shape[1]):
        real = imag = splat(source, 0.0)
        for left in range(shape[0]):
            value, at = matrix[np.uint64(left * shape[1] + right)], left * stride * ENTRY
            a, b = splat(source, value.real), splat(source, sign * value.imag)
            x, y = load(source, at), load(source, at + LANES)
            real, imag = real + (a * x - b * y), imag + (a * y + b * x)
        store(result, right * stride * ENTRY, real)
        store(result, right * stride * ENTRY + LANES, imag)


@inner
def extend_block(chain: Chain, site: int, blocks: Blocks) -> None:
    """Gives each parent a child for each bit. A site that is not read always gives the bit 0."""
    parents, children, scratch = blocks.parents, blocks.children, blocks.scratch
    lefts, rights = shape = chain.bonds[site], chain.bonds[site + 1]
    for bit in range(2):
        matrix, child = chain.entries[chain.starts[site] + bit * lefts * rights :], children[bit]
        if chain.is_mixed:
            for left in range(lefts):
                row, half_done = parents[left * lefts * ENTRY :], scratch[left * rights * ENTRY :]
                _multiply(row, matrix, shape, ONE, 1.0, half_done)
            for right in range(rights):
                _multiply(
                    scratch[right * ENTRY :], matrix, shape, rights, -1.0, child[right * ENTRY :]
                )
        else:
            _multiply(parents, matrix, shape, ONE, 1.0, child)
    if chain.bit_of_site[site] == UNREAD:
        for at in range(0, row_size(chain, site + 1) * ENTRY, LANES):
            store(children[0], at, load(children[0], at) + load(children[1], at))
            store(children[1], at, splat(parents, 0.0))
    for bit in range(2):
        child, weight = children[bit], splat(parents, 0.0)
        for right in range(rights):
            if chain.is_mixed:
                weight = weight + load(child, right * (rights + 1) * ENTRY)
            else:
                x, y = load(child, right * ENTRY), load(child, right * ENTRY + LANES)
                weight = weight + x * x + y * y
        store(blocks.weights, bit * LANES, weight)


@entry
def extended(chain: Chain, site: int, rows: Array) -> tuple[Array, Array]:
    """By bit and then by row: the children of rows of complex numbers, and their weights."""
    count, size = len(rows), row_size(chain, site + 1)
    room = ENTRY * max(size, rows.shape[1])
    blocks = Blocks(np.zeros(room), np.empty((2, room)), np.empty((2, LANES)), np.empty(room))
    children, weights = np.empty((2, count, size), np.complex128), np.empty((2, count))
    for first in range(0, count, LANES):
        for lane in range(min(LANES, count - first)):
            for index in range(rows.shape[1]):
                blocks.parents[index * ENTRY + lane] = rows[first + lane, index].real
                blocks.parents[index * ENTRY + LANES + lane] = rows[first + lane, index].imag
        extend_block(chain, site, blocks)
        for bit in range(2):
            for lane in range(min(LANES, count - first)):
                weights[bit, first + lane] = blocks.weights[bit, lane]
                for index in range(size):
                    real = blocks.children[bit, index * ENTRY + lane]
                    imag = blocks.children[bit, index * ENTRY + LANES + lane]
                    children[bit, first + lane, index] = complex(real, imag)
    return children, weights
