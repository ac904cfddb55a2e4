"""Holds a mutant against its control where its outcomes are too many to list."""

from functools import cached_property
from math import exp, inf, isnan, log, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from quantum_transforms.arrays import Array
from quantum_transforms.engines.mps.distance import (
    distance_bound,
    exact_distance,
    shots_prove_a_difference,
)
from quantum_transforms.engines.mps.distribution import ChainDistribution
from quantum_transforms.engines.mps.reading import Heaviest
from quantum_transforms.seeds import derive_seed
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    FAILS_ASSERTION,
    FAILS_ON_SHOTS,
    KEPT,
    MISFITS,
    ONLY_BOUNDED,
    OTHER_TOP,
    SHOWS_RULED_OUT,
    UNDECIDED,
    ComparisonOptions,
    Comparisons,
)
from quantum_transforms.stats.event_test import (
    ALONE,
    EventTest,
    count_commonest,
    estimate_event_powers,
    event_test,
    most_evidence,
    pairs_fit,
    passing_counts,
)
from quantum_transforms.stats.histogram import IMPOSSIBLE, SAME, TIE, Histogram
from quantum_transforms.stats.outcomes import COMMONEST, LIKELIEST, NUM_SHOWN, WITNESS
from quantum_transforms.stats.reference import counts_fit

_FEWEST_SHOTS_FOR_A_PROOF = 1024
_TAIL_MASSES = (0.003, 0.03, 0.2, 0.5, 0.9, 0.99)
_SHOTS_FOR_TAILS = 8192
_ROUNDING = 1e-6
_AS_GOOD_AS_ZERO = 4e-10
"""A record has nine digits of a distance."""
_QUICK_SEARCH, _THOROUGH_SEARCH = 16, 1024
_TIED = log(1 - TIE)


class _Tails(NamedTuple):
    """The events that a shot is less likely than each threshold, and the counts that pass."""

    thresholds: Array
    fewest: Array
    most: Array


class _Mutant(NamedTuple):
    distribution: ChainDistribution
    lines: Array
    own_logs: Array
    control_logs: Array


class UnlistedControl:
    def __init__(
        self, control: ChainDistribution, listed: Heaviest | None, options: ComparisonOptions
    ) -> None:
        """`listed` has all the control's outcomes, if they are few."""
        self._control, self._listed, self._options = control, listed, options
        self._decides_by_top = bool(options.deciding_checks & (OTHER_TOP | FAILS_ASSERTION))
        self._search_width = _THOROUGH_SEARCH if self._decides_by_top else _QUICK_SEARCH

    def compare(
        self, given: ChainDistribution, moved: float, seed: int, needs_powers: bool
    ) -> tuple[Comparisons, Array]:
        """One row, and the lines that it refers to. `moved` is a bound on the distance."""
        options, (distance, shares_a_top) = self._options, self._distance_of(given)
        is_exact = not isnan(distance)
        if distance < SAME or (not is_exact and moved < _AS_GOOD_AS_ZERO):
            return self._as_control(distance if is_exact else 0, 0)
        count = options.shots if is_exact else max(options.shots, _FEWEST_SHOTS_FOR_A_PROOF)
        (lines, own_logs), tops = given.draw(count, seed), given.heaviest(self._search_width)
        found, shown = _to_show(lines[: options.shots], tops)
        found.distances[0] = distance
        mutant = _Mutant(given, lines, own_logs, self._control.logs_of(lines))
        differs = is_exact or self._is_proved_to_differ(mutant)
        if not differs and (bound := self._bound(given, moved)) < SAME:
            return self._as_control(bound, ONLY_BOUNDED * (bound > _AS_GOOD_AS_ZERO))
        checks = self._test_shots(mutant, found, shown[0])
        checks[DIFFERS] = differs or None
        checks[OTHER_TOP] = self._has_other_top(mutant, tops, shares_a_top)
        checks[FAILS_ASSERTION] = self._fails_assertion(mutant, tops, checks)
        flags = sum(flag for flag, fails in checks.items() if fails)
        undecided = sum(flag for flag, fails in checks.items() if fails is None)
        found.flags[0] = flags | UNDECIDED * bool(undecided & options.deciding_checks)
        if needs_powers or not flags & FAILS_ON_SHOTS:
            self._estimate_powers(mutant, found.powers[0])
        return found, shown

    def _distance_of(self, mutant: ChainDistribution) -> tuple[float, bool | None]:
        """NaN if it is too hard. Also says whether they share a likeliest outcome, if it can."""
        if self._listed and not self._decides_by_top:
            distance, shares_a_top = nan, False
        else:
            distance, shares_a_top = exact_distance(self._control.chain, mutant.chain)
        if not isnan(distance):
            return distance, shares_a_top
        if self._listed:
            lost = self._listed.weights - np.exp(mutant.logs_of(self._listed.lines))
            distance = min(1.0, float(np.maximum(lost, 0).sum()))
        return distance, None

    def _as_control(self, distance: float, flags: int) -> tuple[Comparisons, Array]:
        """No verdict rests on the shots of a mutant that is the same, so all such share theirs."""
        found, shown = self._shown_of_control
        return found._replace(distances=np.array([distance], float), flags=np.array([flags])), shown

    @cached_property
    def _shown_of_control(self) -> tuple[Comparisons, Array]:
        lines = self._control.draw(self._options.shots, self._options.seed)[0]
        return _to_show(lines, self._control.heaviest(self._search_width))

    def _is_proved_to_differ(self, mutant: _Mutant) -> bool:
        if shots_prove_a_difference(mutant.control_logs, mutant.own_logs):
            return True
        # No event's chance can move by more than the distance.
        moves = mutant.distribution.odd_chances - self._control.odd_chances
        return bool(np.abs(moves).max() >= SAME)

    def _bound(self, mutant: ChainDistribution, moved: float) -> float:
        is_single = self._events.pairs[:, 1] == ALONE
        ones = (self._control.odd_chances + mutant.odd_chances)[is_single] / 2
        return min(moved, distance_bound(self._control.chain, mutant.chain, ones))

    def _test_shots(
        self, mutant: _Mutant, found: Comparisons, shown: Array
    ) -> dict[int, bool | None]:
        shots = self._options.shots
        lines, logs = mutant.lines[:shots], mutant.control_logs[:shots]
        if logs[rarest := int(logs.argmin())] == -inf:
            found.witnesses[0], shown[WITNESS] = rarest, lines[rarest]
            return {SHOWS_RULED_OUT: True}
        if not pairs_fit(self._events, lines):
            return {MISFITS: True}
        counts, tails = (logs < self._tails.thresholds[:, None]).sum(axis=1), self._tails
        return {MISFITS: bool(((counts < tails.fewest) | (counts > tails.most)).any())}

    @cached_property
    def _events(self) -> EventTest:
        control, options = self._control, self._options
        bits = list(np.arange(control.outcomes.size)[:, None])
        return event_test(bits, control.odd_chances, options.shots, options.alpha)

    @cached_property
    def _tails(self) -> _Tails:
        """Their chances come from a sample, and are widened to Clopper and Pearson's interval."""
        options, limit, count = self._options, self._events.limit, _SHOTS_FOR_TAILS
        logs = self._control.draw(count + count // 8, derive_seed(options.seed, "tails"))[1]
        # Outcomes that are equally likely must not be told apart by their rounding.
        thresholds = np.quantile(logs[count:], _TAIL_MASSES, method="lower") - _ROUNDING
        hits = (logs[:count] < thresholds[:, None]).sum(axis=1)
        least = np.nan_to_num(betaincinv(hits, count - hits + 1, exp(-limit)))
        greatest = 1 - np.nan_to_num(betaincinv(count - hits, hits + 1, exp(-limit)))
        return _Tails(thresholds, *passing_counts(least, greatest, options.shots, limit))

    @cached_property
    def _control_tops(self) -> Array | None:
        """The lines of all the control's most likely outcomes, if they can be found."""
        found = self._control.heaviest(_THOROUGH_SEARCH)
        floor = found.weights.max(initial=0) * (1 - TIE)
        return found.lines[found.weights >= floor] if found.bound < floor else None

    def _has_other_top(self, mutant: _Mutant, tops: Heaviest, shares: bool | None) -> bool | None:
        if shares is not None:
            return not shares
        if self._control_tops is None:
            return None
        on_shared = float(mutant.distribution.logs_of(self._control_tops).max())
        if on_shared < max(mutant.own_logs.max(), _log(tops.weights.max(initial=0))) + _TIED:
            return True
        return False if on_shared >= _log(tops.bound) + _TIED else None

    def _fails_assertion(
        self, mutant: _Mutant, tops: Heaviest, checks: dict[int, bool | None]
    ) -> bool | None:
        expected, outcomes, shots = (
            self._options.expected,
            self._control.outcomes,
            self._options.shots,
        )
        if isinstance(expected, Histogram):
            if not (checks.get(SHOWS_RULED_OUT) or checks[MISFITS]):
                return False
            counts = outcomes.histogram(mutant.lines[:shots], np.ones(shots, np.int64))
            return not counts_fit(expected, counts, self._options.alpha)
        if expected is None:
            return False
        line = outcomes.line_of(expected)
        assert line is not None
        floor = float(mutant.distribution.logs_of(line[None])[0]) + _TIED
        rivals = np.r_[
            mutant.own_logs[(mutant.lines != line).any(axis=1)],
            np.log(tops.weights[(tops.lines != line).any(axis=1)]),
        ]
        if rivals.max(initial=-inf) >= floor:
            return True
        return False if _log(tops.bound) < floor else None

    def _estimate_powers(self, mutant: _Mutant, powers: Array) -> None:
        seen = int(np.count_nonzero(mutant.control_logs == -inf))
        ruled_out = max(0.0, seen - 3 * sqrt(seen)) / len(mutant.lines)
        if self._listed:
            possible = self._listed.lines[self._listed.weights >= IMPOSSIBLE]
            ruled_out = max(0.0, 1 - float(np.exp(mutant.distribution.logs_of(possible)).sum()))
        evidence = most_evidence(mutant.distribution.odd_chances, self._control.odd_chances)
        estimate_event_powers(evidence, ruled_out, self._events.limit, powers)


def _log(weight: float) -> float:
    return log(weight) if weight > 0 else -inf


def _to_show(shots: Array, tops: Heaviest) -> tuple[Comparisons, Array]:
    """The commonest outcomes, and those likeliest ones that nothing unseen could outweigh."""
    found, shown = Comparisons.empty(1), np.zeros((1, NUM_SHOWN, shots.shape[1]), np.int64)
    count_commonest(shots, found, 0)
    shown[0, COMMONEST:] = shots[found.commonest[0]]
    order = np.argsort(-tops.weights, kind="stable")[:KEPT]
    order = order[tops.weights[order] >= max(tops.bound, IMPOSSIBLE)]
    found.likeliest[0, : len(order)], found.probabilities[0, : len(order)] = 0, tops.weights[order]
    shown[0, LIKELIEST : LIKELIEST + len(order)] = tops.lines[order]
    return found, shown
