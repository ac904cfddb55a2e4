"""What the engine finds out about mutants. This module needs no compiler."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from quantum_transforms.circuit.histogram import SAME

Array = NDArray[Any]

KEPT = 4
"""How many outcomes a mutant's record keeps, of its counts and of its probabilities."""
NO_OUTCOME = -1
SHOT_LEVELS = 24
"""The chance of a kill is estimated for 2**0 to 2**23 shots."""

DIFFERS, SHOWS_RULED_OUT, MISFITS, OTHER_TOP, FAILS_ASSERTION, NEAR_A_TIE = 1, 2, 4, 8, 16, 32
TOO_CLOSE_TO_CALL = 64
"""The oracle goes by the most likely outcome, and samples could not tell which that is."""

POWER_STRIDE = 8


def is_sampled_for_powers(keys: Array) -> Array:
    """Estimating takes a pass over the outcomes, so most killed mutants are spared it."""
    return (
        keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)
    ) % POWER_STRIDE == 0


class Trials(NamedTuple):
    """The results, one row for each mutant. Unused places hold `NO_OUTCOME`."""

    distances: Array
    flags: Array
    witnesses: Array
    """An outcome that came up though the control rules it out."""
    likeliest: Array
    probabilities: Array
    commonest: Array
    counts: Array
    powers: Array
    """That chance at each level; NaN where it was not estimated. See `is_sampled_for_powers`."""

    @classmethod
    def empty(cls, size: int) -> "Trials":
        return cls(
            np.zeros(size),
            np.zeros(size, np.int64),
            np.full(size, NO_OUTCOME),
            np.full((size, KEPT), NO_OUTCOME),
            np.zeros((size, KEPT)),
            np.full((size, KEPT), NO_OUTCOME),
            np.zeros((size, KEPT)),
            np.full((size, SHOT_LEVELS), np.nan, np.float32),
        )

    def close(self) -> "Trials":
        """Sets `DIFFERS`, and clears the flags of a mutant that does not: nothing may kill it."""
        self.flags[:] = np.where(self.distances < SAME, 0, self.flags & ~NEAR_A_TIE | DIFFERS)
        return self

    def put(self, rows: Any, others: "Trials") -> None:
        for mine, theirs in zip(self, others, strict=True):
            mine[rows] = theirs
