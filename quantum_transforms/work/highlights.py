"""The most telling mutants of a run: a bounded choice, which is all that a report has to read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from quantum_transforms.store import avro
from quantum_transforms.verdicts import names

CHUNK = 32
MOST_CHUNKS = 400

_CHUNKS_OFFERED = {
    names.ERRED: 1,
    names.SURVIVED: 16,
    names.KILLED: 2,
    names.EQUIVALENT: 1,
    names.EXCLUDED: 1,
}
_URGENCY = {status: rank for rank, status in enumerate(_CHUNKS_OFFERED)}


class Highlight(NamedTuple):
    """A few records as an Avro block. Those that sort first are kept."""

    rank: tuple[int, int, float]
    block: bytes


def highlights_of(
    records: Sequence[bytes], statuses: Iterable[str], distances: Iterable[float | None]
) -> list[Highlight]:
    """Errors, then survivors from the farthest; every batch's first chunk before any second."""
    by_status: dict[str, list[tuple[float, bytes]]] = defaultdict(list)
    for record, status, distance in zip(records, statuses, distances, strict=True):
        by_status[status].append((-(distance or 0), record))
    highlights = []
    for status, chunks in _CHUNKS_OFFERED.items():
        chosen = by_status[status]
        if status == names.SURVIVED:
            chosen.sort()
        else:
            chosen = chosen[:: -(-len(chosen) // (chunks * CHUNK)) or 1]
        for index, start in enumerate(range(0, len(chosen), CHUNK)[:chunks]):
            block = avro.block([record for _, record in chosen[start : start + CHUNK]])
            highlights.append(Highlight((_URGENCY[status], index, chosen[start][0]), block))
    return highlights
