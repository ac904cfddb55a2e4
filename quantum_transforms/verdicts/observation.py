"""Holds one answer against its control's, where the sweep did not compute it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.circuit.histogram import SAME, Histogram
from quantum_transforms.engine.results import (
    DIFFERS,
    FAILS_ASSERTION,
    KEPT,
    MISFITS,
    OTHER_TOP,
    SHOWS_RULED_OUT,
    TOO_CLOSE_TO_CALL,
    Array,
    Trials,
)
from quantum_transforms.engine.standard import Terms, counts_fit, try_distribution
from quantum_transforms.verdicts.answers import Answer, Resample, refreshed
from quantum_transforms.verdicts.consensus import distributions_differ
from quantum_transforms.verdicts.top_outcome import MOST_ROUNDS, certain, tops_differ

_ON_SHOTS = SHOWS_RULED_OUT | MISFITS


class Observation(NamedTuple):
    """Trials whose outcomes are bitstrings, empty where there is none; and who computed each."""

    trials: Trials
    engines: Array

    @classmethod
    def named(
        cls, trials: Trials, codes_of: Callable[[Array], Array], width: int, engine: str
    ) -> "Observation":
        """`codes_of` gives the codes of the outcomes that `trials` refers to by number."""

        def names(outcomes: Array) -> Array:
            distinct, where = np.unique(outcomes, return_inverse=True)
            codes = codes_of(np.maximum(distinct, 0))
            digits = (codes[:, None] >> np.arange(width - 1, -1, -1) & 1).astype(np.uint8)
            texts = ((digits + np.uint8(ord("0"))) * (distinct >= 0)[:, None]).view(f"S{width}")
            return np.asarray(texts[:, 0][where]).reshape(outcomes.shape)

        outcomes = {field: names(getattr(trials, field)) for field in _OUTCOME_FIELDS}
        return cls(trials._replace(**outcomes), np.full(len(trials.flags), engine, "S32"))

    @classmethod
    def blank(cls, size: int, width: int, engine: str = "") -> "Observation":
        trials = Trials.empty(size)
        trials.distances[:] = np.nan
        return cls.named(trials, lambda outcomes: outcomes, width, engine)

    def put(self, rows: Any, others: "Observation") -> None:
        self.trials.put(rows, others.trials)
        self.engines[rows] = others.engines

    def take(self, rows: Any) -> "Observation":
        return Observation(Trials(*(column[rows] for column in self.trials)), self.engines[rows])


_OUTCOME_FIELDS = ("witnesses", "likeliest", "commonest")


def observe_exact(
    control: Histogram, mutant: Histogram, terms: Terms, key: int, engine: str
) -> Observation:
    """Draws the mutant's shots from its distribution."""
    trials, codes = try_distribution(control, mutant, terms, key)
    return Observation.named(trials, codes.__getitem__, control.width, engine)


def observe_shots(
    control: Histogram, mutant: Histogram, answer: Answer, terms: Terms
) -> Observation:
    """Both distributions are known, and the shots are those of `answer`."""
    seen = observe_exact(control, mutant, terms, 0, answer.engine)
    assert answer.counts is not None
    _show(seen, answer)
    if seen.trials.distances[0] >= SAME:
        misfits = not counts_fit(control, answer.counts, terms.alpha)
        flags = seen.trials.flags[0] & ~_ON_SHOTS | MISFITS * misfits
        if isinstance(terms.expected, Histogram):
            fails = misfits and not counts_fit(terms.expected, answer.counts, terms.alpha)
            flags = flags & ~FAILS_ASSERTION | FAILS_ASSERTION * fails
        seen.trials.flags[0] = flags
    return seen


def observe_samples(
    control: Answer, mutant: Answer, terms: Terms, resample: Resample, deciding: int
) -> Observation:
    """The mutant's distribution is not known, so each flag needs a fresh sample.

    Samples are dear. The flags that are `deciding` get all that they need, and the others only one
    that is at hand.
    """

    def differ_again() -> bool:
        fresh_control, fresh_mutant = refreshed(control, resample), refreshed(mutant, resample)
        return distributions_differ(fresh_control, fresh_mutant, terms.alpha)

    flags = 0
    if distributions_differ(control, mutant, terms.alpha) and differ_again():
        flags = DIFFERS | MISFITS
    standards = {OTHER_TOP: control}
    if isinstance(terms.expected, str):
        standards[FAILS_ASSERTION] = certain(terms.expected)
    elif terms.expected is not None and mutant.counts:
        fails = not counts_fit(terms.expected, mutant.counts, terms.alpha) and differ_again()
        flags |= (DIFFERS | FAILS_ASSERTION) * fails
    for flag, standard in standards.items():
        if flag & deciding or flags & MISFITS:
            rounds = MOST_ROUNDS if flag & deciding else 1
            differ = tops_differ(standard, mutant, terms.alpha, resample, rounds)
            if differ:
                flags |= DIFFERS | flag
            elif differ is None and flag & deciding:
                flags |= TOO_CLOSE_TO_CALL
    seen = Observation.blank(1, mutant.histogram.width, mutant.engine)
    seen.trials.flags[0] = flags
    _show(seen, mutant)
    return seen


def _show(seen: Observation, answer: Answer) -> None:
    trials = seen.trials
    for histogram, outcomes, weights in (
        (answer.counts, trials.commonest, trials.counts),
        (answer.probabilities, trials.likeliest, trials.probabilities),
    ):
        kept = histogram.likeliest(KEPT) if histogram else {}
        outcomes[0], weights[0] = b"", 0
        outcomes[0, : len(kept)], weights[0, : len(kept)] = list(kept), list(kept.values())
