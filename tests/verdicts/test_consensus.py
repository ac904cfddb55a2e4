"""Who agrees with whom."""

from itertools import permutations

import pytest

from quantum_transforms import Histogram
from quantum_transforms.branches.answers import Answer
from quantum_transforms.verdicts.consensus import agree, majority


def coin(name, heads, double=True):
    return Answer(
        name,
        "ok",
        probabilities=Histogram.of({"0": 1 - heads, "1": heads}),
        double_precision=double,
    )


@pytest.mark.parametrize(
    ("heads", "double", "agrees"),
    [
        (0.5 + 9e-7, True, True),
        (0.5 + 2e-6, True, False),
        (0.5004, False, True),
        (0.5006, False, False),
    ],
)
def test_how_close_branches_must_be(heads, double, agrees):
    assert agree(coin("a", 0.5), coin("b", heads, double), resample=None) == agrees


def test_the_order_of_answers_decides_nothing():
    for answers in permutations([coin("a", 0.5), coin("b", 0.5), coin("c", 0.4)]):
        assert {each.name for each in majority(answers, None, by_top=False)} == {"a", "b"}


def test_a_bitstring_is_not_its_reverse():
    first, second = (
        Answer("", "ok", probabilities=Histogram.of({bits: 1.0})) for bits in ("01", "10")
    )
    assert not agree(first, second, resample=None)


@pytest.mark.parametrize(("lead", "is_top"), [(2e-5, False), (3e-5, True)])
def test_what_counts_as_a_tie(lead, is_top):
    assert coin("", 0.5 + lead).probabilities.leads("1") == is_top
