"""Outcomes of any width, as lines of words whose bits are in an engine's own order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.kernels.jit import entry
from quantum_transforms.kernels.words import bit_at, count_words, from_words, to_words
from quantum_transforms.stats.comparisons import KEPT
from quantum_transforms.stats.histogram import Histogram

UNWRITTEN = -1
WITNESS, LIKELIEST, DIFFERING, COMMONEST, NUM_SHOWN = 0, 1, 1 + KEPT, 1 + 2 * KEPT, 1 + 3 * KEPT
"""Where the outcomes that a mutant's record shows stand among its lines."""

_ZERO = ord("0")


class Outcomes(NamedTuple):
    """How a line of `size` bits is read. Bits that no place names are 0 in every line."""

    places: Array
    """For each character of an outcome, its bit in the line, or `UNWRITTEN`."""
    size: int

    @classmethod
    def of(cls, places: Sequence[int | None], size: int) -> "Outcomes":
        return cls(np.array([UNWRITTEN if each is None else each for each in places]), size)

    @property
    def is_read(self) -> Array:
        """For each bit of a line."""
        return np.isin(np.arange(self.size), self.places)

    def blank_lines(self, *shape: int) -> Array:
        return np.zeros((*shape, count_words(self.size)), np.int64)

    def histogram(self, lines: Array, weights: Array) -> Histogram:
        return Histogram.of_bits(self._bits(lines), weights)

    def lines(self, bits: Array) -> tuple[Array, Array]:
        """For outcomes given as 0 and 1. Also says which of them any line could stand for."""
        whole = np.zeros((len(bits), self.size), np.uint8)
        is_written = self.places != UNWRITTEN
        whole[:, self.places[is_written]] = bits[:, is_written]
        lines = to_words(whole)
        return lines, (self._bits(lines) == bits).all(axis=1)

    def line_of(self, outcome: str) -> Array | None:
        if len(outcome) != len(self.places):
            return None
        lines, fits = self.lines(np.frombuffer(outcome.encode(), np.uint8)[None] - _ZERO)
        return lines[0] if fits[0] else None

    def _bits(self, lines: Array) -> Array:
        return np.asarray(from_words(lines)[:, self.places] * (self.places != UNWRITTEN))


@entry
def spell(shown: Array, known: Array, places: Array) -> Array:
    """The characters of each outcome that is `known`, and zero bytes for the others."""
    texts = np.zeros((len(shown), NUM_SHOWN, len(places)), np.uint8)
    for mutant in range(len(shown)):
        for number in range(NUM_SHOWN):
            line, text = shown[mutant, number], texts[mutant, number]
            for index in range(len(places) if known[mutant, number] else 0):
                place = places[index]
                text[index] = _ZERO + (0 if place == UNWRITTEN else bit_at(line, place))
    return texts
