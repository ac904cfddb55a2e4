"""The oracles. The engine makes every check on every mutant; an oracle says which ones count."""

from typing import NamedTuple

from quantum_transforms.engine.results import (
    DIFFERS,
    FAILS_ASSERTION,
    MISFITS,
    OTHER_TOP,
    SHOWS_RULED_OUT,
)


class Oracle(NamedTuple):
    """`killed` and `spared` end the sentence of a record, and `{standard}` is jury or control."""

    flags: int
    measures: str
    killed: str
    spared: str
    has_jury: bool = True


ORACLES = {
    "distribution": Oracle(
        SHOWS_RULED_OUT | MISFITS,
        "the jury of frameworks, not your tests",
        "its shots do not fit the {standard}'s distribution",
        "its shots fit the {standard}'s distribution",
    ),
    "top": Oracle(
        OTHER_TOP,
        "the jury's most likely outcome, not your tests",
        "none of its most likely outcomes is among the {standard}'s",
        "it shares a most likely outcome with the {standard}",
    ),
    "exact": Oracle(
        DIFFERS,
        "the bound for unlimited shots, not your tests",
        "its distribution differs from the {standard}'s",
        "its distribution is the {standard}'s",
    ),
    "expected": Oracle(
        FAILS_ASSERTION,
        "your own test.expected assertions",
        "it fails test.expected",
        "no test.expected fails on it",
        has_jury=False,
    ),
}


def oracles_killing(flags: int) -> tuple[str, ...]:
    return tuple(name for name, oracle in ORACLES.items() if flags & oracle.flags)
