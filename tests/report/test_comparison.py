"""Tables of outcomes."""

from random import Random

import pytest

from quantum_transforms.report.comparison import Side, likeliest, most_different, outcome_text


def table(first, second):
    found = most_different([Side.of_likeliest("a", first), Side.of_likeliest("b", second)])
    return found and found.rows


@pytest.mark.parametrize("seed", range(20))
def test_a_small_difference_in_an_unlikely_outcome_shows(seed):
    random = Random(seed)
    weights = sorted((random.uniform(1, 9) for _ in range(32)), reverse=True)
    first = {f"{index:05b}": weight / sum(weights) for index, weight in enumerate(weights)}
    gap = 10 ** random.uniform(-6, -3)
    second = first | {"11110": first["11110"] + gap, "11111": first["11111"] - gap}
    *rows, rest = table(first, second)
    assert {row[0] for row in rows} == {"11110", "11111"}
    assert [abs(float(a) - float(b)) for _, a, b in rows] == pytest.approx([gap] * 2, rel=0.2)
    assert rest[0] == "all others"
    assert float(rest[1]) == pytest.approx(1 - first["11110"] - first["11111"], abs=1e-3)


def test_an_outcome_that_was_not_kept_is_bounded_and_not_zero():
    rows = table({"00": 0.9, "01": 0.1}, {"10": 0.3, "11": 0.3})
    assert rows[0] == ("00", "0.9", "≤ 0.3")
    assert table({"00": 0.25, "01": 0.25}, {"00": 0.25, "10": 0.25}) is None


def test_what_is_not_certain_does_not_read_as_1():
    side = Side.of_likeliest("a", {"0": 0.99999, "1": 0.00001})
    assert likeliest([side]).rows[0] == ("0", "0.99999")


def test_a_wide_outcome_keeps_every_bit():
    first = "0" * 200 + "101" + "0" * 197
    assert outcome_text(first, first) == "0\u00d7200 101 0\u00d7197"
    assert outcome_text("0" * 400, first) == "the first, with bits 200, 202 flipped"
