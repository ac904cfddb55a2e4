"""Weights by outcome: the probabilities or the counts that a circuit gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quantum_transforms.circuit.model import Clause, Condition

TIE = 1e-4
"""Outcomes within this share of the largest probability are equally likely."""
IMPOSSIBLE = 1e-12
"""A distribution rules an outcome out below this probability."""
SAME = 1e-6
"""Distributions closer than this total variation distance are the same."""

_ROUNDING_DUST = 1e-24


def code_type(width: int) -> Any:
    return np.int64 if width < 63 else object


def outcome_codes(indices: NDArray[Any], places: Sequence[int | None]) -> NDArray[Any]:
    """The outcome of each basis state, where classical bit i reads binary place `places[i]`."""
    codes = np.zeros(len(indices), code_type(len(places)))
    for clbit, place in enumerate(places):
        if place is not None:
            codes |= (indices >> place & 1).astype(codes.dtype) << (len(places) - 1 - clbit)
    return codes


@dataclass(frozen=True, eq=False)
class Histogram:
    """Probabilities or counts by outcome. `Histogram.of` makes one from a dict.

    Args:
        width: The number of bits in an outcome.
        codes: The bitstrings read as binary numbers, in rising order and each once.
        weights: One for each code.

    Example:
        >>> import quantum_transforms as qt
        >>> coin = qt.Histogram.of({"0": 0.25, "1": 0.75})
        >>> coin.top(), coin.weight_of("0"), coin.likeliest(1)
        ('1', 0.25, {'1': 0.75})
        >>> coin.distance(qt.Histogram.of({"1": 1.0}))
        0.25
        >>> coin.sample(100, seed=1).total
        100.0
    """

    width: int
    codes: NDArray[Any]
    weights: NDArray[Any]

    @classmethod
    def summed(cls, width: int, codes: NDArray[Any], weights: NDArray[Any]) -> "Histogram":
        """Returns one from `codes` of that `width` in any order. Equal ones add their `weights`."""
        order = np.argsort(codes)
        codes = codes[order]
        starts = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1]])
        return cls(width, codes[starts], np.add.reduceat(weights[order], starts))

    @classmethod
    def of(cls, by_bitstring: Mapping[str, float]) -> "Histogram":
        """Returns one from weights `by_bitstring`, which has the first classical bit leftmost."""
        width = len(next(iter(by_bitstring)))
        codes = np.array([int(bits, 2) for bits in by_bitstring], code_type(width))
        return cls.summed(width, codes, np.array(list(by_bitstring.values())))

    @classmethod
    def of_bits(cls, bits: NDArray[Any], weights: NDArray[Any]) -> "Histogram":
        """Returns one from `bits`, which has a line of 0 and 1 for each of the `weights`."""
        width, packed = bits.shape[1], np.packbits(bits, axis=1)
        codes = [int.from_bytes(line.tobytes()) >> -width % 8 for line in packed]
        return cls.summed(width, np.array(codes, code_type(width)), weights)

    def bits(self) -> NDArray[np.uint8]:
        """Returns a line of 0 and 1 for each outcome."""
        size = -(-self.width // 8)
        packed = np.frombuffer(b"".join(code.to_bytes(size) for code in self.codes.tolist()), "u1")
        return np.unpackbits(packed.reshape(-1, size), axis=1)[:, -self.width :]

    @classmethod
    def measured(cls, probabilities: NDArray[Any], places: Sequence[int | None]) -> "Histogram":
        """Returns one from the `probabilities` of basis states. `outcome_codes` has `places`."""
        read = list(dict.fromkeys(place for place in places if place is not None))
        size = len(probabilities).bit_length() - 1
        axes = [size - 1 - place for place in read]
        # With the axes in the order of the classical bits, the codes come out sorted.
        tensor = np.moveaxis(probabilities.reshape((2,) * size), axes, range(len(axes)))
        marginal = tensor.reshape(2 ** len(read), -1).sum(axis=1, dtype=np.float64)
        indices = np.flatnonzero(~(marginal <= _ROUNDING_DUST))
        moved = [None if place is None else len(read) - 1 - read.index(place) for place in places]
        in_order = moved == list(reversed(range(len(read))))
        codes = indices if in_order else outcome_codes(indices, moved)
        return cls(len(places), codes, marginal[indices])

    def through(self, outputs: Sequence[Condition] | None) -> "Histogram":
        """Returns, from the weights of a circuit's classical bits, those of its `outputs`."""
        if outputs is None:
            return self
        codes = np.zeros(len(self.codes), code_type(len(outputs)))
        for condition in outputs:
            holds = np.ones(len(codes), bool)
            for clause in condition:
                holds &= self._satisfy(clause)
            codes = codes << 1 | holds.astype(np.int64).astype(codes.dtype)
        return Histogram.summed(len(outputs), codes, self.weights)

    def _satisfy(self, clause: Clause) -> NDArray[np.bool_]:
        places = [self.width - 1 - clbit for clbit in reversed(clause.clbits)]
        return np.asarray((outcome_codes(self.codes, places) == clause.value) == clause.equal)

    def bitstring(self, code: Any) -> str:
        """Returns the outcome with that `code`."""
        return format(int(code), f"0{self.width}b")

    @property
    def total(self) -> float:
        """The sum of the weights."""
        return float(self.weights.sum())

    def weight_of(self, bitstring: str) -> float:
        """Returns the weight of a `bitstring`, or 0."""
        if len(bitstring) != self.width:
            return 0
        return float(self.weights_at(np.array([int(bitstring, 2)], self.codes.dtype))[0])

    def probability(self, outcome: str) -> float:
        """Returns an `outcome`'s share. In a list, what is under `IMPOSSIBLE` is rounding error."""
        share = self.weight_of(outcome) / self.total
        return share if share >= IMPOSSIBLE else 0.0

    def listed(self) -> "Histogram":
        """Returns itself: as a `Distribution`, it has all its outcomes."""
        return self

    def weights_at(self, codes: NDArray[Any]) -> NDArray[Any]:
        """Returns the weight of each of the `codes`, or 0."""
        found = np.minimum(np.searchsorted(self.codes, codes), len(self.codes) - 1)
        return np.where(self.codes[found] == codes, self.weights[found], 0)

    def beside(self, other: "Histogram") -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Returns the codes that it or an `other` of its width has, with the weights of each."""
        if np.array_equal(self.codes, other.codes):
            return self.codes, self.weights, other.weights
        codes = np.sort(np.concatenate([self.codes, other.codes]), kind="stable")
        codes = codes[np.r_[True, codes[1:] != codes[:-1]]]
        return codes, self.weights_at(codes), other.weights_at(codes)

    def distance(self, other: "Histogram") -> float:
        """Returns the total variation distance from the `other`."""
        if self.width != other.width:
            return 1.0
        _, mine, theirs = self.beside(other)
        return min(1.0, float(np.abs(mine / self.total - theirs / other.total).sum()) / 2)

    def top_codes(self) -> NDArray[Any]:
        """Returns the code of the most likely outcome, and those that tie with it."""
        return self.codes[self.weights >= self.weights.max() * (1 - TIE)]

    def top(self) -> str:
        """Returns the most likely outcome; of several that tie, the first."""
        return self.bitstring(self.top_codes()[0])

    def leads(self, outcome: str) -> bool:
        """Returns whether an `outcome` is the most likely one, and none ties with it."""
        return len(self.top_codes()) == 1 and self.top() == outcome

    def sample(self, shots: int, seed: int) -> "Histogram":
        """Returns the counts of that many `shots`, which the `seed` fixes."""
        counts = np.random.default_rng(seed).multinomial(shots, self.weights / self.total)
        return Histogram(self.width, self.codes[counts > 0], counts[counts > 0])

    def likeliest(self, count: int | None = None) -> dict[str, Any]:
        """Returns the `count` heaviest possible outcomes with their weights, heaviest first."""
        # Rounded, so that the last bit of a sum does not reorder equal outcomes.
        weights = np.round(self.weights, 12)
        floor = IMPOSSIBLE
        if count is not None and count < len(weights):
            floor = max(floor, np.partition(weights, -count)[-count])
        kept = np.flatnonzero(weights >= floor)
        kept = kept[np.argsort(-weights[kept], kind="stable")[:count]]
        return dict(zip(map(self.bitstring, self.codes[kept]), weights[kept].tolist(), strict=True))
