"""What comparing mutants with their control takes, and what it finds. This needs no compiler."""

from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.stats.histogram import SAME, Histogram

KEPT = 4
"""How many outcomes a mutant's record keeps, of its counts, probabilities and differences."""
NO_OUTCOME = -1
SHOT_LEVELS = 24
"""The chance of a kill is estimated for 2**0 to 2**23 shots."""

# The checks that are made on every mutant, as bits of its flags. The kernels need plain numbers.
DIFFERS = 1
"""Its distribution is not the control's."""
SHOWS_RULED_OUT = 2
"""One of its shots has an outcome that the control rules out."""
MISFITS = 4
"""Its shots fail the goodness-of-fit test against the control."""
OTHER_TOP = 8
"""None of its most likely outcomes is one of the control's."""
FAILS_ASSERTION = 16
"""It fails the row's `test.expected`."""
NEAR_A_TIE = 32
"""Single precision cannot tell its most likely outcomes, so it has to be simulated again."""
TOO_CLOSE_TO_CALL = 64
"""The oracle goes by the most likely outcome, and samples could not tell which that is."""
UNDECIDED = 128
"""The run's oracle asks what cannot be worked out, since the outcomes are too many to list."""
ONLY_BOUNDED = 256
"""Its distance is proved to be under `SAME`, and what stands for it is that bound."""
NOT_SIMULATED = 512
"""No engine could run it."""

FAILS_ON_SHOTS = SHOWS_RULED_OUT | MISFITS

POWER_STRIDE = 8


class ComparisonOptions(NamedTuple):
    """How the mutants of one row are compared with their control."""

    shots: int
    alpha: float
    """This row's share of the chance that a mutant is killed by luck."""
    seed: int
    expected: str | Histogram | None = None
    """The outcome or the distribution that the user asserts."""
    exhaustive: bool = False
    """Whether to work in double precision throughout, and estimate every mutant's powers."""
    deciding_checks: int = 0
    """The flags that the run's oracle goes by. Where samples are dear, these get the most."""


def is_sampled_for_powers(keys: Array) -> Array:
    """Estimating takes a pass over the outcomes, so most killed mutants are spared it."""
    hashes = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)
    return hashes % POWER_STRIDE == 0


class Comparisons(NamedTuple):
    """The results, one row for each mutant. Unused places hold `NO_OUTCOME`."""

    distances: Array
    """The total variation distance from the control; NaN where it is not known."""
    flags: Array
    witnesses: Array
    """An outcome that came up though the control rules it out."""
    likeliest: Array
    probabilities: Array
    """Those of its `likeliest` outcomes."""
    commonest: Array
    counts: Array
    """Those of the `commonest` outcomes among its shots."""
    differing: Array
    """The outcomes whose probabilities are farthest from the control's."""
    in_control: Array
    in_mutant: Array
    """These two are the probabilities of the `differing` outcomes."""
    powers: Array
    """The chance of a kill at each level of shots; NaN where it was not estimated."""

    @classmethod
    def empty(cls, size: int) -> "Comparisons":
        return cls(
            distances=np.zeros(size),
            flags=np.zeros(size, np.int64),
            witnesses=np.full(size, NO_OUTCOME),
            likeliest=np.full((size, KEPT), NO_OUTCOME),
            probabilities=np.zeros((size, KEPT)),
            commonest=np.full((size, KEPT), NO_OUTCOME),
            counts=np.zeros((size, KEPT)),
            differing=np.full((size, KEPT), NO_OUTCOME),
            in_control=np.zeros((size, KEPT)),
            in_mutant=np.zeros((size, KEPT)),
            powers=np.full((size, SHOT_LEVELS), np.nan, np.float32),
        )

    def close(self) -> "Comparisons":
        """Sets `DIFFERS`, and clears the flags of a mutant that does not: nothing may kill it."""
        self.flags[:] = np.where(self.distances < SAME, 0, self.flags & ~NEAR_A_TIE | DIFFERS)
        return self

    def take(self, rows: Any) -> "Comparisons":
        return Comparisons._make(column[rows] for column in self)

    def put(self, rows: Any, others: "Comparisons") -> None:
        for mine, theirs in zip(self, others, strict=True):
            mine[rows] = theirs


NO_SHOTS = 0
"""In place of a number of shots, where none within the limit would do."""


def shots_for(powers: Array, power: float, shots: int) -> Array:
    """For each row of `powers`, the fewest shots that kill with at least that chance.

    Below the `shots` that were drawn, `powers` tells what happened and not what is likely.
    """
    enough = (powers >= power) & (np.arange(powers.shape[1]) >= shots.bit_length() - 1)
    return np.where(enough.any(axis=1), 2 ** enough.argmax(axis=1), NO_SHOTS)
