"""Compares one mutant with its control, from whatever is known of the two."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.branches.answers import (
    Answer,
    BranchStatus,
    Resample,
    confirmation_shots,
    refreshed,
)
from quantum_transforms.seeds import derive_seed
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    FAILS_ASSERTION,
    FAILS_ON_SHOTS,
    KEPT,
    MISFITS,
    OTHER_TOP,
    SHOWS_RULED_OUT,
    TOO_CLOSE_TO_CALL,
    ComparisonOptions,
    Comparisons,
)
from quantum_transforms.stats.distribution import Distribution, first_ruled_out
from quantum_transforms.stats.histogram import SAME, Histogram
from quantum_transforms.stats.outcomes import COMMONEST, DIFFERING, LIKELIEST, WITNESS, spell
from quantum_transforms.stats.reference import compare_distribution, counts_fit
from quantum_transforms.verdicts.consensus import distributions_differ
from quantum_transforms.verdicts.top_outcome import MOST_ROUNDS, certain, tops_differ


class Observation(NamedTuple):
    """Comparisons whose outcomes are bitstrings, which are empty where there is none."""

    comparisons: Comparisons
    engines: Array
    """The name of what computed each. It is empty for a mutant that was not compared."""

    @classmethod
    def named(
        cls, comparisons: Comparisons, codes_of: Callable[[Array], Array], width: int, engine: str
    ) -> "Observation":
        """`codes_of` gives the codes of the outcomes that `comparisons` refers to by number."""

        numbers = np.column_stack([getattr(comparisons, field) for field in _OUTCOME_FIELDS])
        distinct, where = _distinct(numbers)
        codes = codes_of(np.maximum(distinct, 0))
        digits = (codes[:, None] >> np.arange(width - 1, -1, -1) & 1).astype(np.uint8)
        texts = ((digits + np.uint8(ord("0"))) * (distinct >= 0)[:, None]).view(f"S{width}")
        return cls._with_texts(comparisons, texts[:, 0][where], engine)

    @classmethod
    def spelled(
        cls, comparisons: Comparisons, shown: Array, places: Array, engine: str
    ) -> "Observation":
        """`shown` has the words of each outcome that `comparisons` refers to. See `Outcomes`."""
        known = np.column_stack([getattr(comparisons, field) for field in _OUTCOME_FIELDS]) >= 0
        texts = spell(shown, known, places).view(f"S{len(places)}")[..., 0]
        return cls._with_texts(comparisons, texts, engine)

    @classmethod
    def _with_texts(cls, comparisons: Comparisons, texts: Array, engine: str) -> "Observation":
        named = comparisons._replace(
            witnesses=texts[:, WITNESS],
            likeliest=texts[:, LIKELIEST:DIFFERING],
            differing=texts[:, DIFFERING:COMMONEST],
            commonest=texts[:, COMMONEST:],
        )
        return cls(named, np.full(len(texts), engine, "S32"))

    @classmethod
    def blank(cls, size: int, width: int, engine: str = "") -> "Observation":
        comparisons = Comparisons.empty(size)
        comparisons.distances[:] = np.nan
        texts = {f: np.zeros(getattr(comparisons, f).shape, f"S{width}") for f in _OUTCOME_FIELDS}
        return cls(comparisons._replace(**texts), np.full(size, engine, "S32"))

    def put(self, rows: Any, others: "Observation") -> None:
        self.comparisons.put(rows, others.comparisons)
        self.engines[rows] = others.engines

    def take(self, rows: Any) -> "Observation":
        return Observation(self.comparisons.take(rows), self.engines[rows])


_OUTCOME_FIELDS = ("witnesses", "likeliest", "differing", "commonest")


def _distinct(numbers: Array) -> tuple[Array, Array]:
    """As `np.unique` with the inverse, for numbers from -1. Small ones need no sorting."""
    if numbers.max(initial=0) > 16 * numbers.size:
        return np.unique(numbers, return_inverse=True)
    is_used = np.bincount(numbers.ravel() + 1) > 0
    return np.flatnonzero(is_used) - 1, (np.cumsum(is_used) - 1)[numbers + 1]


def observe_exact(
    control: Histogram, mutant: Histogram, options: ComparisonOptions, key: int, engine: str
) -> Observation:
    """Draws the mutant's shots from its distribution."""
    comparisons, codes = compare_distribution(control, mutant, options, key)
    return Observation.named(comparisons, codes.__getitem__, control.width, engine)


def observe_distributions(
    control: Distribution, mutant: Distribution, options: ComparisonOptions, key: int, engine: str
) -> Observation:
    """Exactly, if both can be listed. Otherwise on samples, which leaves the distance unknown."""
    if (listed_control := control.listed()) and (listed_mutant := mutant.listed()):
        return observe_exact(listed_control, listed_mutant, options, key, engine)
    distributions = {"control": control, "mutant": mutant}

    def sample(side: str, round_number: int) -> Histogram:
        shots = confirmation_shots(options.shots, round_number) if round_number else options.shots
        return distributions[side].sample(shots, derive_seed(options.seed, key, side, round_number))

    first, second = (
        Answer(side, BranchStatus.OK, engine=engine, counts=sample(side, 0))
        for side in distributions
    )
    seen = observe_samples(first, second, options, lambda answer, n: sample(answer.name, n))
    if witness := first_ruled_out(control, second.histogram):
        seen.comparisons.flags[0] |= DIFFERS | SHOWS_RULED_OUT
        seen.comparisons.witnesses[0] = witness
    return seen


def observe_shots(
    control: Histogram, mutant: Histogram, answer: Answer, options: ComparisonOptions
) -> Observation:
    """Both distributions are known, and the shots are those of `answer`."""
    seen = observe_exact(control, mutant, options, 0, answer.engine)
    assert answer.counts is not None
    _show(seen, answer)
    if seen.comparisons.distances[0] >= SAME:
        misfits = not counts_fit(control, answer.counts, options.alpha)
        flags = seen.comparisons.flags[0] & ~FAILS_ON_SHOTS
        if misfits:
            flags |= MISFITS
        if isinstance(options.expected, Histogram):
            flags &= ~FAILS_ASSERTION
            if misfits and not counts_fit(options.expected, answer.counts, options.alpha):
                flags |= FAILS_ASSERTION
        seen.comparisons.flags[0] = flags
    return seen


def observe_samples(
    control: Answer, mutant: Answer, options: ComparisonOptions, resample: Resample
) -> Observation:
    """The mutant's distribution is not known, so each flag needs a fresh sample.

    Samples are dear. The deciding checks get all that they need, and the others only one that is
    at hand.
    """
    deciding = options.deciding_checks

    def differ_again() -> bool:
        fresh_control, fresh_mutant = refreshed(control, resample), refreshed(mutant, resample)
        return distributions_differ(fresh_control, fresh_mutant, options.alpha)

    flags = 0
    if distributions_differ(control, mutant, options.alpha) and differ_again():
        flags = DIFFERS | MISFITS
    references = {OTHER_TOP: control}
    if isinstance(options.expected, str):
        references[FAILS_ASSERTION] = certain(options.expected)
    elif options.expected is not None and mutant.counts:
        misfits = not counts_fit(options.expected, mutant.counts, options.alpha)
        if misfits and differ_again():
            flags |= DIFFERS | FAILS_ASSERTION
    for flag, reference in references.items():
        if flag & deciding or flags & MISFITS:
            rounds = MOST_ROUNDS if flag & deciding else 1
            differ = tops_differ(reference, mutant, options.alpha, resample, rounds)
            if differ:
                flags |= DIFFERS | flag
            elif differ is None and flag & deciding:
                flags |= TOO_CLOSE_TO_CALL
    seen = Observation.blank(1, mutant.histogram.width, mutant.engine)
    seen.comparisons.flags[0] = flags
    _show(seen, mutant)
    return seen


def _show(seen: Observation, answer: Answer) -> None:
    comparisons = seen.comparisons
    for histogram, outcomes, weights in (
        (answer.counts, comparisons.commonest, comparisons.counts),
        (answer.probabilities, comparisons.likeliest, comparisons.probabilities),
    ):
        kept = histogram.likeliest(KEPT) if histogram else {}
        outcomes[0], weights[0] = b"", 0
        outcomes[0, : len(kept)], weights[0, : len(kept)] = list(kept), list(kept.values())
