"""Distributions side by side: the outcomes that differ most, and all the others as one row."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from math import ceil, log10
from typing import NamedTuple

from quantum_transforms.branches.answers import AnswerSummary
from quantum_transforms.stats.histogram import SAME

_MOST_ROWS, _FEWEST_DIGITS, _MOST_DIGITS = 6, 3, 9
_RELATIVE_ROUNDING = 1e-7
_LONGEST_PLAIN_OUTCOME = 32


class Side(NamedTuple):
    """What a record has kept of one distribution."""

    name: str
    chances: Mapping[str, float]
    bound: float
    """No other outcome is likelier than this."""

    @classmethod
    def of_likeliest(cls, name: str, chances: Mapping[str, float]) -> "Side":
        rest = 1 - sum(chances.values())
        return cls(name, chances, 0 if rest < SAME else min(rest, *chances.values(), 1))

    @classmethod
    def of_answer(cls, name: str, answer: AnswerSummary, shots: int, kept: int) -> "Side":
        """An answer with `kept` outcomes may have had more, and then it had the row's `shots`."""
        if answer.probabilities:
            return cls.of_likeliest(name, answer.probabilities)
        drawn = sum(answer.counts.values())
        total = max(drawn, shots) if len(answer.counts) >= kept else drawn
        shares = {bits: count / total for bits, count in answer.counts.items()}
        return cls.of_likeliest(f"{name} ({total:,} shots)", shares)


class Comparison(NamedTuple):
    names: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """Each has an outcome, and its probability on each side."""


def most_different(sides: Sequence[Side], among: Iterable[str] = ()) -> Comparison | None:
    """None if none of the kept outcomes, or of those `among` them, is seen to differ."""
    outcomes = dict.fromkeys(among or (bits for side in sides for bits in side.chances))
    gaps = {bits: _gap(sides, bits) for bits in outcomes}
    chosen = sorted(filter(gaps.__getitem__, gaps), key=lambda bits: -gaps[bits])[:_MOST_ROWS]
    return _table(sides, {bits: gaps[bits] for bits in chosen}) if chosen else None


def likeliest(sides: Sequence[Side]) -> Comparison:
    """For distributions that agree."""
    return _table(sides, dict.fromkeys(islice(sides[0].chances, _MOST_ROWS), 0.0))


def _gap(sides: Sequence[Side], bits: str) -> float:
    """The least by which two sides differ."""
    highest = max(side.chances.get(bits, 0) for side in sides)
    gap = highest - min(side.chances.get(bits, side.bound) for side in sides)
    return gap if gap > _RELATIVE_ROUNDING * highest else 0


def _table(sides: Sequence[Side], gaps: Mapping[str, float]) -> Comparison:
    rows = []
    for bits, gap in gaps.items():
        chances = [side.chances.get(bits, side.bound) for side in sides]
        signs = ["≤ " * _is_unknown(side, [bits]) for side in sides]
        rows.append((outcome_text(bits), *_cells(chances, signs, gap)))
    rests = [1 - sum(side.chances.get(bits, 0) for bits in gaps) for side in sides]
    rests = [rest if rest >= SAME else 0 for rest in rests]
    if any(rests):
        signs = ["≤ " * _is_unknown(side, gaps) for side in sides]
        gap = max(rests) - min(rests)
        is_seen = any(gaps.values()) and gap >= SAME
        rows.append(("all others", *_cells(rests, signs, gap if is_seen else 0)))
    return Comparison(tuple(side.name for side in sides), tuple(rows))


def _is_unknown(side: Side, outcomes: Iterable[str]) -> bool:
    return side.bound > 0 and any(bits not in side.chances for bits in outcomes)


def _cells(chances: Sequence[float], signs: Sequence[str], gap: float) -> list[str]:
    """With the digits that show the gap, and that keep what is not certain from reading as 1."""
    highest = max(chances)
    finest = min(gap or 1, *(1 - each if 1 - each >= SAME else 1 for each in chances))
    needed = ceil(log10(highest / finest)) + 2 if highest else 0
    digits = min(max(needed, _FEWEST_DIGITS), _MOST_DIGITS)
    return [f"{sign}{chance:.{digits}g}" for sign, chance in zip(signs, chances, strict=True)]


def outcome_text(bits: str) -> str:
    """A wide outcome stays whole, since any one bit may be the one that differs."""
    if len(bits) <= _LONGEST_PLAIN_OUTCOME:
        return bits
    short = re.sub(r"0{10,}|1{10,}", lambda run: f" {run[0][0]}\u00d7{len(run[0])} ", bits)
    return " ".join(short.split())
