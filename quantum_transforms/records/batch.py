"""Verdict records in bulk: encoded, compressed and tallied where they are made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

from quantum_transforms.cases.row import Row
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.records import avro
from quantum_transforms.records.highlights import Highlight, highlights_of
from quantum_transforms.records.kill_matrix import MatrixPart
from quantum_transforms.records.rates import totals
from quantum_transforms.records.record import Record
from quantum_transforms.records.suite import SuiteKills
from quantum_transforms.records.tally import (
    Counted,
    Dimension,
    Group,
    Kind,
    Tallies,
    add,
    killed_by_oracle,
    program_name,
    survived_for,
    tally_by,
    total_of,
)
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.status import Reason, Status

_MOST_BYTES_OF_RECORDS = 8 * 2**20


class ExportError(NamedTuple):
    """Why the mutants of a program could not be exported."""

    program: str
    message: str


@dataclass(frozen=True)
class Batch:
    """The element that the transforms pass on. Its bytes are blocks of the run's Avro files."""

    controls: bytes = b""
    dissent: bytes = b""
    """The dissenting controls again."""
    mutants: bytes = b""
    places: bytes = b""
    tallies: Tallies = field(default_factory=dict)
    highlights: Sequence[Highlight] = ()
    target: MutationTarget | None = None
    """For gate mutants, what they are mutants of."""
    suite_kills: Sequence[SuiteKills] = ()
    matrix_parts: Sequence[MatrixPart] = ()
    export_errors: Sequence[ExportError] = ()

    def records(self) -> Iterator[Record]:
        return map(Record.from_avro, avro.decode("verdict", self.controls + self.mutants))

    def with_tallies(self, tallies: Tallies) -> "Batch":
        return merged([self, Batch(tallies=tallies)])

    def counting(self, counter: Counted, amount: int) -> "Batch":
        """With a fact about the run added, beside those about its records."""
        return self.with_tallies({Group.total(Kind.RUN): {counter: amount}})

    def count(self, *statuses: Status) -> int:
        kinds = [total_of(self.tallies, kind) for kind in (Kind.CONTROL, Kind.GATE, Kind.CONFIG)]
        return int(sum(tally.get(status, 0) for tally in kinds for status in statuses))

    def count_mutants(self) -> int:
        kinds = (total_of(self.tallies, kind) for kind in (Kind.GATE, Kind.CONFIG))
        return sum(totals(tally)["mutants"] for tally in kinds)


def merged(batches: Sequence[Batch]) -> Batch:
    tallies: Tallies = {}
    for batch in batches:
        for group, tally in batch.tallies.items():
            add(tallies.setdefault(group, {}), tally)
    return Batch(
        controls=b"".join(batch.controls for batch in batches),
        dissent=b"".join(batch.dissent for batch in batches),
        mutants=b"".join(batch.mutants for batch in batches),
        places=b"".join(batch.places for batch in batches),
        tallies=tallies,
        highlights=[each for batch in batches for each in batch.highlights],
        target=next((batch.target for batch in batches if batch.target), None),
        suite_kills=[each for batch in batches for each in batch.suite_kills],
        matrix_parts=[each for batch in batches for each in batch.matrix_parts],
        export_errors=[each for batch in batches for each in batch.export_errors],
    )


def in_pieces(batch: Batch) -> Iterator[Batch]:
    """Records that would make it too large an element follow in batches of their own."""
    if len(batch.controls) + len(batch.dissent) + len(batch.mutants) <= _MOST_BYTES_OF_RECORDS:
        yield batch
        return
    split = partial(avro.split_blocks, size=_MOST_BYTES_OF_RECORDS)
    yield replace(batch, controls=b"", dissent=b"", mutants=b"")
    yield from (Batch(controls=piece) for piece in split(batch.controls))
    yield from (Batch(dissent=piece) for piece in split(batch.dissent))
    yield from (Batch(mutants=piece) for piece in split(batch.mutants))


def batch_of(
    template: Record,
    size: int,
    kind: Kind,
    rows: Sequence[Row],
    more_counters: tuple[Counted, ...] = (),
) -> Batch:
    """`size` records of one kind, which belong to `rows`.

    Each record adds to the `more_counters` too. Like a field of the template, that may be a column.
    """
    verdict = template.verdict
    is_asserted = any(row.expected is not None for row in rows)
    facts = zip(
        avro.each_value(verdict.status, size),
        avro.each_value(verdict.oracles, size),
        avro.each_value(verdict.reason, size),
        avro.each_value(more_counters, size),
        strict=True,
    )
    counters = [_counters(*each, is_asserted) for each in facts]
    dimensions = {
        Dimension.ALL: "",
        Dimension.PROGRAM: program_name(rows[0].path, rows[0].marked_state),
        Dimension.PARTITION: template.test.partition,
        Dimension.SHOTS: template.test.shots,
        Dimension.OPERATOR: template.mut.operator,
        Dimension.GATE: template.mut.gate,
        Dimension.POSITION: template.mut.position_interval,
    }
    tallies: Tallies = {}
    for dimension, values in dimensions.items():
        tallies |= tally_by(dimension, kind, avro.each_value(values, size), counters)
    encoded = template.encode(size)
    block = avro.block(encoded)
    if kind is Kind.CONTROL:
        dissent = block if verdict.status is Status.CONTROL_DISSENT else b""
        return Batch(controls=block, dissent=dissent, tallies=tallies)
    return Batch(mutants=block, tallies=tallies, highlights=highlights_of(template, encoded))


@cache
def _counters(
    status: Status,
    oracles: tuple[str, ...],
    reason: Reason | None,
    more: tuple[Counted, ...],
    is_asserted: bool,
) -> tuple[str, ...]:
    """Those that one record adds to."""
    counters = [status, *map(killed_by_oracle, oracles), *more]
    if reason:
        counters.append(survived_for(reason))
    if is_asserted and status in (Status.KILLED, Status.SURVIVED):
        counters.append(Counted.ASSERTED)
    return tuple(counters)


def with_strata(batch: Batch, case_id: str, settings: Settings) -> Batch:
    """In a sample, each operator's mutants of each case are also counted apart."""
    if settings.mutants_per_row is None:
        return batch
    strata = {
        Group.stratum(group.kind, group.value, case_id): tally
        for group, tally in batch.tallies.items()
        if group.dimension is Dimension.OPERATOR
    }
    return batch.with_tallies(strata)
