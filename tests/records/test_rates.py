"""The rates of a tally, and the estimates of a sample."""

from collections import Counter

import numpy as np
import pytest

from quantum_transforms.records.estimates import stratum_terms
from quantum_transforms.records.rates import totals
from quantum_transforms.records.tally import add

STATUSES = ["killed", "survived", "equivalent"]


def test_the_rates():
    found = totals({"killed": 6, "survived": 2, "equivalent": 2, "excluded": 5, "error": 1})
    rates = [
        found[name] for name in ("mutants", "survival_rate", "mutation_score", "adjusted_score")
    ]
    assert rates == [16, 0.4, 0.6, 0.75]
    assert totals({"equivalent": 1})["adjusted_score"] is None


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
            low, high = totals(total)[f"estimated_{rate}_interval"]
            covered[rate] += low <= value <= high
    assert min(covered.values()) >= 0.92 * 400


def test_a_whole_population_has_no_uncertainty_and_an_unsampled_one_has_all():
    whole = stratum_terms({"killed": 3, "survived": 1, "population": 4})
    assert totals(whole)["estimated_adjusted_score_interval"] == [0.75, 0.75]
    assert totals(add(whole, stratum_terms({"population": 4})))[
        "estimated_adjusted_score_interval"
    ] == [3 / 8, 7 / 8]
