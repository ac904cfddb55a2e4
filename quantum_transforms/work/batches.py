"""Verdict records in bulk: encoded, compressed and tallied where they are made."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from quantum_transforms.cases.row import Row
from quantum_transforms.settings import Settings
from quantum_transforms.store import avro
from quantum_transforms.store.avro import Column
from quantum_transforms.store.run_folder import CONTROL_FILES, DISSENT_FILES, MUTANT_FILES
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.rulings import Ruling
from quantum_transforms.verdicts.tally import (
    CONFIG,
    CONTROLS,
    GATE,
    RUN,
    Facts,
    Group,
    Tally,
    add,
    scores,
    tally_by,
)
from quantum_transforms.work.highlights import Highlight, highlights_of

STRATUM = "stratum"


class Batch(NamedTuple):
    """The element that the transforms pass on. `records()` opens it."""

    blocks: dict[str, bytes]
    """Avro blocks, by the name of the files that they go to."""
    tallies: dict[str, Tally]
    highlights: Sequence[Highlight] = ()
    program: bytes | None = None
    """For gate mutants, the packed circuit that they are edits of."""
    suite_facts: Sequence[Any] = ()
    matrix_parts: Sequence[Any] = ()

    def records(self) -> Iterator[dict[str, Any]]:
        for name in (CONTROL_FILES, MUTANT_FILES):
            yield from avro.decode("verdict", self.blocks.get(name, b""))

    def counting(self, counter: str, amount: int) -> "Batch":
        """With a fact about the run added, beside those about its records."""
        return merged([self, Batch({}, {Group("all", RUN).key: {counter: amount}})])

    def count(self, *counters: str) -> int:
        kinds = (self.tallies.get(Group("all", kind).key, {}) for kind in (CONTROLS, GATE, CONFIG))
        return int(sum(tally.get(counter, 0) for tally in kinds for counter in counters))

    def count_mutants(self) -> int:
        kinds = (self.tallies.get(Group("all", kind).key, {}) for kind in (GATE, CONFIG))
        return sum(scores(tally)["mutants"] for tally in kinds)


def merged(batches: Sequence[Batch]) -> Batch:
    blocks: dict[str, bytes] = {}
    tallies: dict[str, Tally] = {}
    for batch in batches:
        for name, block in batch.blocks.items():
            blocks[name] = blocks.get(name, b"") + block
        for key, tally in batch.tallies.items():
            add(tallies.setdefault(key, {}), tally)
    highlights = [highlight for batch in batches for highlight in batch.highlights]
    program = next((batch.program for batch in batches if batch.program), None)
    facts = [each for batch in batches for each in batch.suite_facts]
    parts = [each for batch in batches for each in batch.matrix_parts]
    return Batch(blocks, tallies, highlights, program, facts, parts)


def template(row: Row, ruling: Ruling, settings: Settings) -> dict[str, Any]:
    """The record of a control. Those of mutants start from it."""
    return {
        "test": {
            "run_id": settings.run_id,
            "case_id": row.case_id,
            "program": row.path,
            "partition": row.partition,
            "expected": row.expected_text,
            "input": row.input,
            "parameters": row.binding or None,
            "shots": settings.shots_of(row),
        },
        "mut": dict.fromkeys(_fields("mut"))
        | {"applied": bool(row.applied), "seed": settings.seed},
        "assert": {"verdict": ruling.verdict, "message": ruling.message},
        "consensus": {"majority": ruling.majority, "dissenters": tuple(ruling.dissenters)},
        "mutation": {
            "status": ruling.status,
            "distance": ruling.distance,
            "killed_by": (row.case_id,) * (ruling.status == names.KILLED),
            "oracles": tuple(ruling.oracles),
            "reason": ruling.reason,
            "shots_needed": None,
        },
        "branches": list(ruling.branches),
        "meta": row.meta,
    }


def _fields(part: str) -> list[str]:
    record = next(field for field in avro.schema("verdict")["fields"] if field["name"] == part)
    return [field["name"] for field in record["type"]["fields"]]


def program_label(row: Row) -> str:
    return row.path or f"grover {row.marked_state}"


def batch_of(
    record: dict[str, Any], size: int, kind: str, rows: Sequence[Row], settings: Settings
) -> Batch:
    """`record` is a template of `size` records, which are of one kind and belong to `rows`."""

    def each(value: Any) -> Any:
        return value if isinstance(value, Column) else repeat(value, size)

    mut, result = record["mut"], record["mutation"]
    # The rows after a kill by another oracle have not had their say.
    is_cut_short = settings.stop_at_first_kill and settings.oracle != "expected"
    asserted = any(row.expected is not None for row in rows) and not is_cut_short
    columns = zip(*(each(result[name]) for name in ("status", "oracles", "reason")), strict=True)
    distinct: dict[tuple[Any, ...], Facts] = {}
    facts = [
        distinct.get(key) or distinct.setdefault(key, Facts(*key)._replace(asserted=asserted))
        for key in columns
    ]
    dimensions = {
        "all": "",
        "program": program_label(rows[0]),
        **{name: record["test"][name] for name in ("partition", "shots")},
        **{name: mut[name] for name in ("operator", "gate", "position_interval")},
    }
    tallies: dict[str, Tally] = {}
    for dimension, values in dimensions.items():
        tallies |= tally_by(dimension, kind, each(values), facts)
    encoded = avro.encode("verdict", record, size)
    block = avro.block(encoded)
    if kind == CONTROLS:
        dissents = result["status"] == names.CONTROL_DISSENT
        return Batch({CONTROL_FILES: block, DISSENT_FILES: block * dissents}, tallies)
    highlights = highlights_of(encoded, each(result["status"]), each(result["distance"]))
    return Batch({MUTANT_FILES: block}, tallies, highlights)


def with_strata(batch: Batch, case_id: str, settings: Settings) -> Batch:
    """In a sample, each operator's mutants of each case are also counted apart."""
    if settings.mutants_per_row is None:
        return batch
    groups = {Group.of(key): tally for key, tally in batch.tallies.items()}
    strata = {
        stratum_key(group.kind, group.value, case_id): tally
        for group, tally in groups.items()
        if group.dimension == "operator"
    }
    return merged([batch, Batch({}, strata)])


def stratum_key(kind: str, operator: str, case_id: str) -> str:
    return Group(STRATUM, kind, f"{operator}|{case_id}").key
