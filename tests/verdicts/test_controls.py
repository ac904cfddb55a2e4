"""A control passes only when its expectation is seen to hold."""

import pytest

from quantum_transforms.branches.answers import Answer, BranchStatus
from quantum_transforms.cases.row import parse_row
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.verdicts.controls import RowResults, judge_control


def sampled_control(chance_of_one, shots, exact=lambda _: None):
    coin = Histogram.of({"0": 1 - chance_of_one, "1": chance_of_one})
    answer = Answer("sampler", BranchStatus.OK, counts=coin.sample(shots, 0))
    row = parse_row({"circuit.path": "p", "test.expected": "1"})
    results = RowResults(row, shots, [answer], lambda _, n: coin.sample(shots * 4**n, n))
    return judge_control(results, exact)


@pytest.mark.parametrize(
    ("chance", "kind"),
    [(0.9, "PASS"), (0.55, "PASS"), (0.5, "ERROR"), (0.47, "ERROR"), (0.3, "FAIL")],
)
def test_shots_that_cannot_tell_are_no_pass(chance, kind):
    assert sampled_control(chance, 256).kind == kind


@pytest.mark.parametrize(("chance", "kind"), [(0.501, "PASS"), (0.5, "FAIL")])
def test_an_exact_distribution_settles_what_shots_cannot(chance, kind):
    exact = Histogram.of({"0": 1 - chance, "1": chance})
    assert sampled_control(chance, 256, lambda _: exact).kind == kind
