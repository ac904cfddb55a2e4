"""The distribution of a matrix product state."""

from functools import cached_property
from math import exp, inf, sqrt, ulp

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.mps.chain import Chain
from quantum_transforms.engines.mps.reading import (
    Heaviest,
    all_weights,
    follow,
    heaviest,
    odd_chances,
)
from quantum_transforms.kernels.simd import LANES
from quantum_transforms.kernels.words import count_words
from quantum_transforms.stats.event_test import pair_reach
from quantum_transforms.stats.histogram import IMPOSSIBLE, TIE, Histogram
from quantum_transforms.stats.outcomes import Outcomes

MOST_DENSE_BITS = 20
"""Up to so many measured wires, every outcome is listed."""

_MOST_LISTED, _MOST_LISTED_ENTRIES = 2**16, 2**22


class ChainDistribution:
    def __init__(self, chain: Chain, outcomes: Outcomes) -> None:
        self.chain, self.outcomes = chain, outcomes

    @property
    def width(self) -> int:
        return len(self.outcomes.places)

    @property
    def is_dense(self) -> bool:
        return self.outcomes.size <= MOST_DENSE_BITS

    def draw(self, shots: int, seed: int) -> tuple[Array, Array]:
        """The lines of the shots, and the logarithms of their probabilities."""
        lines = self.outcomes.blank_lines(shots + -shots % LANES)
        logs = follow(self.chain, lines, True, np.uint64(seed))
        return lines[:shots], logs[:shots]

    def logs_of(self, lines: Array) -> Array:
        """The logarithms of their probabilities. Minus infinity is for those that are ruled out."""
        padded = self.outcomes.blank_lines(len(lines) + -len(lines) % LANES)
        padded[: len(lines)] = lines
        return follow(self.chain, padded, False, np.uint64(0))[: len(lines)]

    def heaviest(self, width: int, *, gives_up: bool = False) -> Heaviest:
        row_size = int(self.chain.bonds.max()) ** (2 if self.chain.is_mixed else 1)
        width = min(width, _MOST_LISTED_ENTRIES // row_size)
        return heaviest(self.chain, count_words(self.outcomes.size), width, gives_up)

    def all_outcomes(self, most: int) -> Heaviest | None:
        """None if there are more than `most`."""
        found = self.heaviest(most, gives_up=True)
        return found if found.missing < IMPOSSIBLE else None

    @cached_property
    def odd_chances(self) -> Array:
        """For each of the `nearby_pairs` of the bits of a line."""
        return odd_chances(self.chain, pair_reach(self.outcomes.size))

    def split_at_zeros(self) -> tuple[complex, float]:
        """The amplitude of all zeros, and the norm of all the rest. Every site must be read."""
        chain, row, rest = self.chain, np.ones(1, complex), 0.0
        for start, left, right in zip(chain.starts, chain.bonds, chain.bonds[1:], strict=False):
            row, one = row @ chain.entries[start : start + 2 * left * right].reshape(2, left, right)
            rest += float(np.vdot(one, one).real)
        return complex(row.item()), sqrt(rest)

    def leads(self, outcome: str) -> bool | None:
        line, floor = self.outcomes.line_of(outcome), self.probability(outcome) * (1 - TIE)
        if line is None or not floor:
            return False
        found = self.heaviest(_MOST_LISTED)
        if found.weights[(found.lines != line).any(axis=1)].max(initial=0) >= floor:
            return False
        return True if found.bound < floor else None

    def probability(self, outcome: str) -> float:
        if (line := self.outcomes.line_of(outcome)) is None:
            return 0.0
        logarithm = float(self.logs_of(line[None])[0])
        return 0.0 if logarithm == -inf else max(ulp(0), exp(logarithm))

    def sample(self, shots: int, seed: int) -> Histogram:
        return self.outcomes.histogram(self.draw(shots, seed)[0], np.ones(shots, np.int64))

    def listed(self) -> Histogram | None:
        return self._listed

    @cached_property
    def _listed(self) -> Histogram | None:
        if self.is_dense:
            all_weights(self.chain, weights := np.zeros(2**self.outcomes.size))
            places = [None if place < 0 else place for place in self.outcomes.places.tolist()]
            return Histogram.measured(weights, places)
        found = self.all_outcomes(_MOST_LISTED)
        return self.outcomes.histogram(found.lines, found.weights) if found else None
