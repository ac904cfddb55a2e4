"""The most telling mutants of a run: a bounded choice, which is all that a report has to read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import ceil
from typing import NamedTuple

from quantum_transforms.records import avro
from quantum_transforms.verdicts.status import Status

CHUNK = 32
MOST_CHUNKS = 400

_CHUNKS_OFFERED = {
    Status.ERROR: 1,
    Status.SURVIVED: 16,
    Status.KILLED: 2,
    Status.EQUIVALENT: 1,
    Status.UNVIABLE: 1,
    Status.EXCLUDED: 1,
}
_URGENCY = {status: rank for rank, status in enumerate(_CHUNKS_OFFERED)}


class Highlight(NamedTuple):
    """A few records as an Avro block. Those that sort first are kept."""

    rank: tuple[int, int, float]
    block: bytes


def highlights_of(
    records: Sequence[bytes], statuses: Iterable[Status], distances: Iterable[float | None]
) -> list[Highlight]:
    """Errors, then survivors from the farthest; every batch's first chunk before any second."""
    by_status: dict[Status, list[tuple[float, bytes]]] = defaultdict(list)
    for record, status, distance in zip(records, statuses, distances, strict=True):
        by_status[status].append((-(distance or 0), record))
    highlights = []
    for status, chunks in _CHUNKS_OFFERED.items():
        chosen = by_status[status]
        if status == Status.SURVIVED:
            chosen.sort()
        else:
            stride = max(1, ceil(len(chosen) / (chunks * CHUNK)))
            chosen = chosen[::stride]
        for index, start in enumerate(range(0, len(chosen), CHUNK)[:chunks]):
            block = avro.block([record for _, record in chosen[start : start + CHUNK]])
            highlights.append(Highlight((_URGENCY[status], index, chosen[start][0]), block))
    return highlights
