"""Strings of bits in kernels. Bit i of one is at binary place i % 64 of its word i // 64."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.jit import entry, inner

WORD = 64
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def count_words(bits: int) -> int:
    """There is always one, so that no array is without width."""
    return max(1, -(-bits // WORD))


def to_words(bits: Array) -> Array:
    """From lines of 0 and 1."""
    padded = np.zeros((*bits.shape[:-1], WORD * count_words(bits.shape[-1])), np.uint8)
    padded[..., : bits.shape[-1]] = bits
    return np.packbits(padded, axis=-1, bitorder="little").view(np.int64)


def from_words(words: Array) -> Array:
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, bitorder="little")


@intrinsic
def _count_ones(_typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _sig, args: builder.ctpop(args[0])


@intrinsic
def _lowest_one(_typing: Any, word: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


count_ones: Any = _count_ones
"""`count_ones(word)`"""
lowest_one: Any = _lowest_one
"""`lowest_one(word)`: its binary place."""


@inner
def scramble(state: Any) -> Any:
    """The output function of the SplitMix64 generator (Steele, Lea and Flood)."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@inner
def random_word(seed: Any, number: int) -> Any:
    """The word with that `number` in the stream of a seed, without a sign."""
    return scramble(seed + np.uint64(number) * GOLDEN)


@inner
def random_share(seed: Any, number: int) -> float:
    """From 0, and under 1."""
    return float(np.int64(random_word(seed, number) >> np.uint64(11)) * 2.0**-53)


@inner
def hash_of(words: Array) -> int:
    """It is not negative."""
    state = GOLDEN
    for index in range(len(words)):
        state = scramble(state + np.uint64(words[index]))
    return int(np.int64(state >> np.uint64(1)))


@inner
def bit_at(words: Array, place: int) -> int:
    return int(words[place >> 6] >> (place & 63) & 1)


@inner
def flip(words: Array, place: int) -> None:
    words[place >> 6] ^= 1 << (place & 63)


@inner
def first_one(words: Array) -> int:
    """Its place, or -1 if all bits are 0."""
    for index in range(len(words)):
        if words[index]:
            return int(index * WORD + lowest_one(words[index]))
    return -1


@inner
def copy_words(source: Array, words: Array) -> None:
    for index in range(len(source)):
        words[index] = source[index]


@inner
def add_words(source: Array, words: Array) -> None:
    """Bit by bit, modulo 2."""
    for index in range(len(source)):
        words[index] ^= source[index]


@inner
def are_equal(first: Array, second: Array) -> bool:
    apart = 0
    for index in range(len(first)):
        apart |= first[index] ^ second[index]
    return apart == 0


@inner
def shared_parity(first: Array, second: Array) -> int:
    """Whether an odd number of places are 1 in both."""
    shared = 0
    for index in range(len(first)):
        shared ^= first[index] & second[index]
    return int(count_ones(shared) & 1)


@entry
def transposed(lines: Array) -> Array:
    """Line i of the result has bit i of each of the `lines`."""
    count, width = lines.shape
    result = np.empty((width * WORD, max(1, -(-count // WORD))), np.int64)
    square = np.empty(WORD, np.int64)
    for block in range(result.shape[1]):
        for word in range(width):
            for line in range(WORD):
                square[line] = (
                    lines[block * WORD + line, word] if block * WORD + line < count else 0
                )
            _transpose_square(square)
            for line in range(WORD):
                result[word * WORD + line, block] = square[line]
    return result


@inner
def _transpose_square(square: Array) -> None:
    """Exchanges the two blocks off the diagonal, at each scale."""
    size, low = 32, 0xFFFFFFFF
    while size:
        for pair in range(WORD // 2):
            upper = pair + (pair & -size)
            apart = (square[upper] >> size ^ square[upper + size]) & low
            square[upper] ^= apart << size
            square[upper + size] ^= apart
        size >>= 1
        low ^= low << size
