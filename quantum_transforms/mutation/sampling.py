"""The seeded order in which a case's mutants are drawn."""

from collections import deque
from collections.abc import Iterator, Mapping
from random import Random

from quantum_transforms.seeds import derive_seed


def take_turns(totals: Mapping[str, int], seed: int) -> Iterator[tuple[str, int]]:
    """Every mutant once, as its operator and its number, with the operators taking turns.

    A longer sample starts with the shorter one. The seed also picks who goes first, so that
    samples smaller than the number of operators do not all miss the same one.
    """
    turns = deque(
        (operator, _shuffled(total, derive_seed(seed, operator)))
        for operator, total in totals.items()
        if total
    )
    turns.rotate(seed % max(1, len(turns)))
    while turns:
        operator, numbers = turns.popleft()
        if (number := next(numbers, None)) is not None:
            yield operator, number
            turns.append((operator, numbers))


def _shuffled(total: int, seed: int) -> Iterator[int]:
    """Fisher-Yates, storing only what has moved: a sample of millions costs only its own size."""
    random = Random(seed)
    moved: dict[int, int] = {}
    for index in range(total):
        other = index + int(random.random() * (total - index))
        yield moved.get(other, other)
        moved[other] = moved.get(index, index)
