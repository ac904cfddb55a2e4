"""Which row of a suite kills which mutant."""

from collections.abc import Sequence
from typing import NamedTuple

from quantum_transforms.arrays import Array
from quantum_transforms.cases.row import Row
from quantum_transforms.records import avro
from quantum_transforms.records.record import Record
from quantum_transforms.records.spreadsheet import csv_text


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
    template: Record, rows: Sequence[Row], order: int, kills: Array, ran: Array
) -> MatrixPart:
    """`kills` and `ran` have a line for each mutant. A row that did not run has an empty cell."""
    tests = [row.case_id for row in rows]
    # Rows run in order, so those that ran are the first ones.
    counts = ran.sum(axis=1).tolist()
    cells = [tuple(line[:count]) for line, count in zip(kills.tolist(), counts, strict=True)]
    fields = {
        "suite": tests[0],
        "mutant": template.test.case_id,
        "status": template.status,
        "killed": avro.map_column(tuple(zip(tests, line, strict=False)) for line in cells),
    }
    mutants = avro.each_value(template.test.case_id, len(cells))
    statuses = avro.each_value(template.status, len(cells))
    lines = (
        [mutant, status, *map(int, line), *[""] * (len(tests) - len(line))]
        for mutant, status, line in zip(mutants, statuses, cells, strict=True)
    )
    return MatrixPart(
        suite=tests[0],
        order=order,
        header=csv_text([["mutant", "status", *tests]]),
        lines=csv_text(lines),
        block=avro.block(avro.encode("kills", fields, len(cells))),
    )
