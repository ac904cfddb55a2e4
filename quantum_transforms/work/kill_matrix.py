"""Which row of a suite kills which mutant."""

from collections.abc import Sequence
from typing import NamedTuple

from quantum_transforms.cases.row import Row
from quantum_transforms.engine.results import Array
from quantum_transforms.store import avro
from quantum_transforms.store.avro import Column
from quantum_transforms.store.spreadsheet import csv_text


class MatrixPart(NamedTuple):
    """Some lines of one suite's CSV file, and the same as an Avro block."""

    suite: str
    order: int
    header: str
    lines: str
    block: bytes


def has_kill_matrix(rows: Sequence[Row]) -> bool:
    """Only for tests that the user wrote: a program alone has one row, and no assertion."""
    first = rows[0]
    written = len(rows) > 1 or first.inputs is not None or first.expected is not None
    return written and first.path is not None and first.applied is None


def matrix_part(
    rows: Sequence[Row],
    order: int,
    mutants: Column,
    statuses: Column,
    kills: Array,
    stopped_early: bool,
) -> MatrixPart:
    """A row that never ran on a mutant, since an earlier one had killed it, has an empty cell."""
    tests = [row.case_id for row in rows]
    cells = [tuple(row) for row in kills.tolist()]
    if stopped_early:
        cells = [row[: row.index(True) + 1] if True in row else row for row in cells]
    record = {
        "suite": tests[0],
        "mutant": mutants,
        "status": statuses,
        "killed": Column(tuple(zip(tests, row, strict=False)) for row in cells),
    }
    lines = (
        [mutant, status, *map(int, row), *[""] * (len(tests) - len(row))]
        for mutant, status, row in zip(mutants, statuses, cells, strict=True)
    )
    block = avro.block(avro.encode("kills", record, len(cells)))
    return MatrixPart(
        tests[0], order, csv_text([["mutant", "status", *tests]]), csv_text(lines), block
    )
