"""The distribution of a circuit's outcomes, whether or not they are few enough to be listed."""

from math import nan
from typing import Protocol

from quantum_transforms.stats.histogram import Histogram


class Distribution(Protocol):
    """A `Histogram` of probabilities is one. So is a state of 100 qubits that can be sampled."""

    @property
    def width(self) -> int:
        """The number of bits in an outcome."""

    def probability(self, outcome: str) -> float:
        """Exactly 0 only if the outcome is ruled out, however unlikely all the others are."""

    def leads(self, outcome: str) -> bool | None:
        """Whether it is the single most likely outcome. None if that cannot be found out."""

    def sample(self, shots: int, seed: int) -> Histogram:
        """The counts of that many shots. The seed fixes them."""

    def listed(self) -> Histogram | None:
        """Every outcome with its probability, or None if there are too many."""


def first_ruled_out(distribution: Distribution, seen: Histogram) -> str | None:
    """The commonest outcome that was `seen` though the distribution rules it out."""
    return next((bits for bits in seen.likeliest() if not distribution.probability(bits)), None)


def listed_distance(first: Distribution, second: Distribution) -> float:
    """The total variation distance, or NaN unless both can be listed."""
    if (listed_first := first.listed()) and (listed_second := second.listed()):
        return listed_first.distance(listed_second)
    return nan
