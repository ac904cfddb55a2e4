"""Seeded families of OpenQASM programs, for the differential pipeline and for anyone's tests."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from quantum_transforms.cases.families import algorithms, gates, language, native, structured, wide
from quantum_transforms.cases.families.drafts import Draft
from quantum_transforms.errors import UsageError, unknown_name
from quantum_transforms.seeds import derive_seed

NATIVE = "native"
DEFAULT_COUNT = 100

_ROUNDS_BETWEEN_RARE_ONES = 6


class Family(NamedTuple):
    """`draft` gets a seeded generator and the program's number. `share` is its part of a round.

    With none, it is rare: it has one program after every few rounds.
    """

    draft: Callable[[Random, int], Draft]
    share: int = 1


FAMILIES = {
    "conformance": Family(gates.conformance, share=5),
    "mirror": Family(structured.mirror),
    "echo": Family(structured.echo),
    "commutation": Family(structured.commutation),
    "parity": Family(structured.parity),
    "reuse": Family(structured.reuse),
    "clifford_t": Family(gates.clifford_t),
    "universal": Family(gates.universal),
    "language": Family(language.language, share=3),
    "noise": Family(gates.noise),
    "algorithms": Family(algorithms.algorithm),
    NATIVE: Family(native.native, share=0),
    "wide": Family(wide.wide, share=0),
}


class Program(NamedTuple):
    name: str
    family: str
    qasm: str
    known: dict[str, float] | None
    """Its distribution, where mathematics gives it without simulation."""
    noise: dict[str, str | float]
    """The `sim.*` columns to run it with."""


def check_families(names: Sequence[str]) -> None:
    for name in names:
        if name not in FAMILIES:
            raise UsageError(unknown_name("family", name, FAMILIES))


def generate_programs(count: int, families: Sequence[str] = (), seed: int = 0) -> Iterator[Program]:
    """Seeded OpenQASM programs. Each depends only on the seed, its family and its number.

    Args:
        count: How many.
        families: The names of those to draw from; by default, all but `wide`.
        seed: Fixes the programs.

    Returns:
        Each program with its `name`, `family`, `qasm`, `known` distribution and `noise`.

    Raises:
        UsageError: For an unknown family.

    Example:
        >>> import quantum_transforms as qt
        >>> [program.name for program in qt.generate_programs(2, ["echo"])]
        ['echo-0000', 'echo-0001']
    """
    check_families(families)
    # Not every branch takes wide programs, and one that no branch runs would fail the run.
    chosen = list(dict.fromkeys(families or [name for name in FAMILIES if name != "wide"]))
    most = max(FAMILIES[name].share for name in chosen)
    schedule = [name for turn in range(most) for name in chosen if turn < FAMILIES[name].share]
    rare = [name for name in chosen if not FAMILIES[name].share]
    schedule = schedule * _ROUNDS_BETWEEN_RARE_ONES + rare
    made: Counter[str] = Counter()

    def next_of(family: str) -> Program:
        number = made[family]
        made[family] += 1
        draft = FAMILIES[family].draft(Random(derive_seed(seed, family, number)), number)
        return Program(f"{family}-{number:04d}", family, *draft)

    return map(next_of, islice(cycle(schedule), count))
