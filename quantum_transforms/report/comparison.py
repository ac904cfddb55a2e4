"""Distributions side by side: the outcomes that differ most, and all the others as one row."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from math import ceil, log10
from typing import NamedTuple

from quantum_transforms.branches.answers import AnswerSummary
from quantum_transforms.stats.histogram import SAME

LONGEST_PLAIN_OUTCOME = 32

_MOST_ROWS, _FEWEST_DIGITS, _MOST_DIGITS = 6, 3, 7
_RELATIVE_ROUNDING = 1e-7
_MOST_FLIPPED = 6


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


def most_different(
    sides: Sequence[Side], among: Iterable[str] = (), distance: float = 0
) -> Comparison | None:
    """None if none of the kept outcomes, or of those `among` them, is seen to differ.

    The `distance` between two sides, if it is known, tells whether more outcomes differ.
    """
    outcomes = dict.fromkeys(among or (bits for side in sides for bits in side.chances))
    gaps = {bits: _gap(sides, bits) for bits in outcomes}
    differing = sorted(filter(gaps.__getitem__, gaps), key=lambda bits: -gaps[bits])
    chosen = {bits: gaps[bits] for bits in differing[:_MOST_ROWS]}
    is_all = len(chosen) == len(differing) and sum(chosen.values()) >= 0.99 * 2 * distance
    others = "all others" if is_all else "all others (some differ)"
    return _table(sides, chosen, others) if chosen else None


def likeliest(sides: Sequence[Side]) -> Comparison:
    """For distributions that agree."""
    return _table(sides, dict.fromkeys(islice(sides[0].chances, _MOST_ROWS), 0.0), "all others")


def _gap(sides: Sequence[Side], bits: str) -> float:
    """The least by which two sides differ."""
    highest = max(side.chances.get(bits, 0) for side in sides)
    gap = highest - min(side.chances.get(bits, side.bound) for side in sides)
    return gap if gap > _RELATIVE_ROUNDING * highest else 0


def _table(sides: Sequence[Side], gaps: Mapping[str, float], others: str) -> Comparison:
    first = next(iter(gaps), "")
    rows = [
        (outcome_text(bits, first), [side.chances.get(bits, side.bound) for side in sides], [bits])
        for bits in gaps
    ]
    digits = [_digits(row[1], gap) for row, gap in zip(rows, gaps.values(), strict=True)]
    rests = [1 - sum(side.chances.get(bits, 0) for bits in gaps) for side in sides]
    if max(rests) >= SAME:
        rows.append((others, [rest if rest >= SAME else 0 for rest in rests], list(gaps)))
        digits.append(_digits(rests, 0))

    def cell(side: Side, chance: float, outcomes: Sequence[str]) -> str:
        is_bound = side.bound > 0 and any(bits not in side.chances for bits in outcomes)
        return f"{'≤ ' * is_bound}{chance:.{max(digits)}g}"

    texts = (
        (label, *(cell(*each, outcomes) for each in zip(sides, chances, strict=True)))
        for label, chances, outcomes in rows
    )
    return Comparison(tuple(side.name for side in sides), tuple(texts))


def _digits(chances: Sequence[float], gap: float) -> int:
    """Enough to show the gap, and to keep what is not certain from reading as 1."""
    finest = min(gap or 1, *(1 - each if 1 - each >= SAME else 1 for each in chances))
    needed = ceil(log10(max(chances) / finest)) + 2 if max(chances) else 0
    return min(max(needed, _FEWEST_DIGITS), _MOST_DIGITS)


def outcome_text(bits: str, first: str) -> str:
    """A long outcome loses no bit, since any one may be what differs. `first` heads its table."""
    if len(bits) <= LONGEST_PLAIN_OUTCOME:
        return bits
    flipped = [str(place) for place, bit in enumerate(bits) if first[place : place + 1] != bit]
    if 0 < len(flipped) <= _MOST_FLIPPED and len(bits) == len(first):
        return f"the first, with {'bits' if flipped[1:] else 'bit'} {', '.join(flipped)} flipped"
    short = re.sub(r"0{10,}|1{10,}", lambda run: f" {run[0][0]}\u00d7{len(run[0])} ", bits)
    return " ".join(short.split())
