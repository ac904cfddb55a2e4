"""The most telling mutants of a run: a bounded choice, which is all that a report has to read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import batched
from math import ceil
from operator import itemgetter
from typing import Any, NamedTuple

from quantum_transforms.records import avro
from quantum_transforms.records.record import Record
from quantum_transforms.verdicts.status import Status

CHUNK = 32
MOST_CHUNKS = 400

_URGENCY = {
    status: rank
    for rank, status in enumerate(
        (
            Status.ERROR,
            Status.SURVIVED,
            Status.KILLED,
            Status.EQUIVALENT,
            Status.UNVIABLE,
            Status.EXCLUDED,
        )
    )
}
_CHUNKS_OF_KILLED, _FEWEST_CHUNKS_OF_SURVIVORS, _BYTES_OF_SURVIVORS = 2, 16, 2**21


class Highlight(NamedTuple):
    """A few records as an Avro block. Those that sort first are kept."""

    rank: tuple[int, int, float]
    block: bytes


_Offered = tuple[float, bytes, int | None]
"""A record, between its negated distance and its place."""


def highlights_of(template: Record, encoded: Sequence[bytes]) -> list[Highlight]:
    """Errors, then survivors from the farthest; every batch's first chunk before any second."""
    columns = (template.status, template.verdict.distance, template.mut.place)
    by_status: dict[Any, list[_Offered]] = defaultdict(list)
    values: Any = (avro.each_value(each, len(encoded)) for each in columns)
    for record, status, distance, place in zip(encoded, *values, strict=True):
        by_status[status].append((-(distance or 0), record, place))
    highlights = []
    for status, offered in by_status.items():
        if status == Status.SURVIVED:
            chunks = _BYTES_OF_SURVIVORS // (CHUNK * len(offered[0][1]))
            most = CHUNK * max(chunks, _FEWEST_CHUNKS_OF_SURVIVORS)
            chosen = by_turns(sorted(offered), itemgetter(2))[:most]
        else:
            most = CHUNK * (_CHUNKS_OF_KILLED if status == Status.KILLED else 1)
            chosen = offered[:: ceil(len(offered) / most)]
        for index, chunk in enumerate(batched(chosen, CHUNK, strict=False)):
            block = avro.block([record for _, record, _ in chunk])
            highlights.append(Highlight((_URGENCY[status], index, chunk[0][0]), block))
    return highlights


def by_turns[Item](items: Iterable[Item], place_of: Callable[[Item], Hashable]) -> list[Item]:
    """Each place gets one before any gets two, so that a marked line has a mutant to show."""
    turns = Counter[Hashable]()

    def turn(item: Item) -> int:
        turns[place := place_of(item)] += 1
        return turns[place]

    return sorted(items, key=turn)
