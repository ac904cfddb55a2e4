"""Tallies, estimates, consensus and the encoding of records."""

import io
from collections import Counter
from itertools import permutations

import fastavro
import numpy as np
import pytest

from quantum_transforms import Histogram
from quantum_transforms.store import avro
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.consensus import agree, majority
from quantum_transforms.verdicts.estimates import stratum_terms
from quantum_transforms.verdicts.expectation import is_single_top
from quantum_transforms.verdicts.tally import add, scores

STATUSES = ["killed", "survived", "equivalent"]


def test_the_rates():
    found = scores({"killed": 6, "survived": 2, "equivalent": 2, "excluded": 5, "error": 1})
    rates = [
        found[name] for name in ("mutants", "survival_rate", "mutation_score", "adjusted_score")
    ]
    assert rates == [16, 0.4, 0.6, 0.75]
    assert scores({"equivalent": 1})["adjusted_score"] is None


@pytest.mark.parametrize("drawn", [4, 17])
@pytest.mark.parametrize(
    "strata", [[(160, 3, 140), (8, 0, 0), (35, 1, 3)], [(900, 30, 70), (20, 20, 20)], [(500, 2, 0)]]
)
def test_the_intervals_cover_the_truth(strata, drawn):
    generator, covered = np.random.default_rng(1), Counter()
    killed, survived, equivalent = np.sum(strata, axis=0)
    truth = {
        "survival_rate": (survived + equivalent) / (killed + survived + equivalent),
        "adjusted_score": killed / (killed + survived),
    }
    for _ in range(400):
        total = {}
        for sizes in strata:
            sample = generator.multivariate_hypergeometric(sizes, min(drawn, sum(sizes)))
            add(
                total,
                stratum_terms(
                    dict(zip(STATUSES, sample.tolist(), strict=True), population=sum(sizes))
                ),
            )
        for rate, value in truth.items():
            low, high = scores(total)[f"estimated_{rate}_interval"]
            covered[rate] += low <= value <= high
    assert min(covered.values()) >= 0.92 * 400


def test_a_whole_population_has_no_uncertainty_and_an_unsampled_one_has_all():
    whole = stratum_terms({"killed": 3, "survived": 1, "population": 4})
    assert scores(whole)["estimated_adjusted_score_interval"] == [0.75, 0.75]
    assert scores(add(whole, stratum_terms({"population": 4})))[
        "estimated_adjusted_score_interval"
    ] == [3 / 8, 7 / 8]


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
    assert is_single_top("1", coin("", 0.5 + lead).probabilities) == is_top


def test_columns_encode_as_fastavro_encodes_records():
    values = (
        avro.Column(["a", "é", "a"]),
        avro.Column([(), (("k", 1.5),), (("k", 2.0), ("l", 0.0))]),
    )
    template = {"dimension": "d", "kind": "k", "value": values[0], "counters": values[1]}
    records = [
        template | {"value": value, "counters": dict(pairs)}
        for value, pairs in zip(*values, strict=True)
    ]
    data = avro.header("tally") + avro.block(avro.encode("tally", template, 3)) * 2
    assert list(fastavro.reader(io.BytesIO(data))) == records * 2
