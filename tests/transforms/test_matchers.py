"""Each matcher fails where it should."""

import pytest

import quantum_transforms as qt


@pytest.mark.parametrize(
    "matcher",
    [
        qt.has_verdicts({"a": "PASS"}),
        qt.has_verdicts({"b": "FAIL"}),
        qt.has_statuses({"a": "control"}),
        qt.all_controls_pass(),
    ],
)
def test_the_matchers_can_fail(matcher):
    record = {
        "test": {"case_id": "a"},
        "mut": {"applied": False},
        "mutation": {"status": "control_dissent"},
    }
    with pytest.raises(AssertionError):
        matcher([record | {"assert": {"verdict": "FAIL", "message": ""}}])


@pytest.mark.parametrize("score", [None, 0.4])
def test_the_score_matcher_can_fail(score):
    with pytest.raises(AssertionError, match="adjusted_score"):
        qt.has_score(at_least=0.5)([{"adjusted_score": score}])
