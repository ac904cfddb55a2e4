"""The distribution of a Clifford circuit, or of a mutant of one."""

from math import ulp
from typing import NamedTuple

import numpy as np

from quantum_transforms.engines.stabilizer.cells import Cells
from quantum_transforms.engines.stabilizer.mutants import draw, list_cells, write_shot
from quantum_transforms.engines.stabilizer.support import Support, split_outcome
from quantum_transforms.kernels.words import from_words
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.stats.listed_control import Listings
from quantum_transforms.stats.outcomes import Outcomes

_MOST_LISTED, _MOST_LISTED_BITS = 2**18, 2**27


class CellDistribution(NamedTuple):
    support: Support
    cells: Cells
    outcomes: Outcomes

    @classmethod
    def uniform(cls, support: Support, outcomes: Outcomes) -> "CellDistribution":
        no_parities = np.zeros((0, support.pivot_sums.shape[1]), np.int64)
        return cls(support, Cells(outcomes.blank_lines(1), no_parities, np.ones((1, 1))), outcomes)

    @property
    def width(self) -> int:
        return len(self.outcomes.places)

    @property
    def num_free(self) -> int:
        return len(self.support.generators)

    def probability(self, outcome: str) -> float:
        if (line := self.outcomes.line_of(outcome)) is None:
            return 0.0
        cells, offset = self.cells, line ^ self.support.origin
        free = np.zeros(cells.parities.shape[1], np.int64)
        split_outcome(self.support, offset, free)
        parities = from_words(cells.parities & free).sum(axis=1, dtype=np.int64) % 2
        cell = (parities << np.arange(len(parities))).sum()
        weight = float(cells.weights[(cells.offsets == offset).all(axis=1), cell].sum())
        return weight and max(ulp(0), weight * 0.5 ** (self.num_free - len(parities)))

    def leads(self, outcome: str) -> bool:
        """Each cell of a distribution that cannot be listed has many outcomes, which tie."""
        listed = self.listed()
        return listed is not None and listed.leads(outcome)

    def sample(self, shots: int, seed: int) -> Histogram:
        lines = self.outcomes.blank_lines(shots)
        drawn = draw(self.support, self.cells, shots, np.uint64(seed))
        for shot, line in zip(drawn, lines, strict=True):
            write_shot(self.support, self.cells, shot, line)
        return self.outcomes.histogram(lines, np.ones(shots, np.int64))

    def listed(self) -> Histogram | None:
        size = len(self.cells.offsets) << self.num_free
        if size > min(_MOST_LISTED, _MOST_LISTED_BITS // self.width):
            return None
        listings = Listings(self.outcomes.blank_lines(size), np.zeros(size), np.zeros(2, np.int64))
        listings.bounds[1] = list_cells(self.support, self.cells, listings, 0)
        return listings.histogram(0, self.outcomes)
