"""The comparison of whole operations, on circuits whose answers are known."""

from math import pi

import numpy as np
import pytest

from quantum_transforms.branches.compilers import oracle
from quantum_transforms.branches.compilers.oracle import Compiled, Promise
from quantum_transforms.branches.compilers.semantics import (
    Apply,
    Meaning,
    NoMeaningError,
    Read,
    When,
    Zero,
)

X, Z, SWAP = np.eye(2)[::-1], np.diag([1, -1]), np.eye(4)[[0, 2, 1, 3]]
H = (X + Z) / np.sqrt(2)
CX = Apply(X, (1,), ((0, 1),))


def symptom(before, after, start=None, end=None, **promise):
    given, result = (Meaning([0, 1], [0], actions) for actions in (before, after))
    found = oracle.compiled_difference(
        given, result, Compiled(None, start, end), Promise(**promise)
    )
    return found and found.symptom


def test_a_phase_counts_only_where_it_is_promised():
    before, after = [Apply(X, (0,))], [Apply(1j * X, (0,))]
    assert symptom(before, after) is None
    assert symptom(before, after, phase=True) == oracle.PHASE
    assert symptom([*before, Read(0, 0)], [*after, Read(0, 0)], phase=True) is None


def test_a_gate_that_does_nothing_to_zeros_counts_unless_zeros_may_be_assumed():
    assert (symptom([CX], []), symptom([CX], [], zeros=True)) == (oracle.STATE, None)
    assert symptom([CX, Read(1, 0)], [Read(1, 0)]) == oracle.OUTCOMES
    assert (symptom([Zero(0)], []), symptom([Zero(0)], [], zeros=True)) == (oracle.STATE, None)


def test_a_layout_is_undone_and_a_spare_qubit_must_end_at_zero():
    routed = [Apply(SWAP, (5, 6)), Apply(X, (7,), ((6, 1),))]
    assert symptom([CX], routed, {0: 5, 1: 7}, {0: 6, 1: 7}, phase=True) is None
    assert symptom([CX], routed, {0: 5, 1: 7}) == oracle.STATE
    assert symptom([CX], [CX, Apply(X, (2,), ((0, 1),))]) == oracle.STATE


def test_a_reset_is_a_measurement_and_a_flip():
    flip = When((0,), frozenset([(1,)]), [Apply(X, (0,))], [])
    start, end = [Apply(H, (0,)), Read(0, 0)], [CX, Read(1, 0)]
    assert symptom([*start, Zero(0), *end], [*start, flip, *end]) is None
    assert symptom([*start, Zero(0), *end], [*start, *end]) == oracle.OUTCOMES


def test_a_loop_that_never_ends_has_no_meaning():
    with pytest.raises(NoMeaningError, match="loop"):
        symptom([When((0,), frozenset([(0,)]), [], [], repeats=True)], [])


def test_rounding_is_allowed_and_a_small_angle_is_not():
    def turned(angle):
        return [Apply(np.diag([1, np.exp(1j * angle)]), (0,))]

    assert (symptom([], turned(1e-4)), symptom([], turned(pi / 100))) == (None, oracle.STATE)


def test_luck_in_shots_is_never_blamed_and_a_bias_is():
    coin, random = Meaning([0], [0], [Apply(H, (0,)), Read(0, 0)]), np.random.default_rng(5)

    def is_blamed(chance):
        ones = int(random.binomial(500, chance))
        return bool(oracle.simulated_difference(coin, {"0": 500 - ones, "1": ones}, Promise()))

    assert not any(is_blamed(0.5) for _ in range(300))
    assert all(is_blamed(0.8) for _ in range(20))
