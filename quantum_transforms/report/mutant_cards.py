"""What the report says of one mutant."""

from collections.abc import Mapping, Sequence
from itertools import islice
from operator import attrgetter
from posixpath import basename
from typing import NamedTuple

from quantum_transforms.branches.answers import KEPT_OF_CONTROL
from quantum_transforms.errors import listing
from quantum_transforms.records.record import SOURCE, Record
from quantum_transforms.report.advice import remedy_in_circuit, remedy_in_source
from quantum_transforms.report.comparison import Comparison, Side, most_different
from quantum_transforms.report.stored import StoredRun
from quantum_transforms.report.wording import clipped
from quantum_transforms.stats.comparisons import KEPT
from quantum_transforms.stats.histogram import SAME
from quantum_transforms.verdicts.status import Status

_NOT_KEPT = "The outcomes that differ are not among those that the run kept."


class MutantCard(NamedTuple):
    status: str
    operator: str | None
    old: str | None
    new: str | None
    message: str
    remedy: str
    comparison: str
    """A table, with a semicolon between its rows and a bar between its cells."""
    details: str
    include: str
    """The included file that its line is in, if any."""


class MutantCards:
    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._controls = {record.test.case_id: record for record in run.controls}
        self._suites = {suite["case_id"]: suite["tests"] for suite in run.summary.get("suites", ())}
        self._sides: dict[tuple[str, str], Side | None] = {}

    def of(self, record: Record) -> MutantCard:
        mut, verdict = record.mut, record.verdict
        prefix = "" if mut.target_attr in ("circuit", SOURCE) else f"{mut.target_attr} = "
        old, new = (value and prefix + value for value in (mut.original_value, mut.mutated_value))
        comparison, remedy, details = None, "", ""
        if mut.target_attr != SOURCE:
            comparison = self._comparison(record)
            details = _details(record, comparison)
        if record.status is Status.SURVIVED and mut.target_attr == SOURCE:
            remedy = remedy_in_source(record, self._run.python_files[mut.file or ""])
        elif record.status is Status.SURVIVED:
            remedy = remedy_in_circuit(record, comparison, self._run.summary["mutation"]["oracle"])
        message = clipped(verdict.message, 1000)
        rows = [("outcome", *comparison.names), *comparison.rows] if comparison else []
        table = ";".join(map("|".join, rows))
        include = "" if mut.file in (None, record.test.program) else basename(mut.file or "")
        return MutantCard(
            record.status, mut.operator, old, new, message, remedy, table, details, include
        )

    def _comparison(self, record: Record) -> Comparison | None:
        verdict = record.verdict
        # A suite's distance is the largest of any row, and a killed mutant may show another row.
        is_farthest = not record.killed_by or len(self._suites.get(record.base_id, ())) < 2
        distance = (verdict.distance or 0) * is_farthest
        if verdict.differences:
            return most_different(_sides_of(verdict.differences), distance=distance)
        own = next((each for each in verdict.branches if each.counts), None)
        if not (own and _is_seen_to_differ(record) and (control := self._side(record, own.name))):
            return None
        mutant = Side.of_answer("mutant", own, record.test.shots, KEPT)
        among = [*mutant.chances, *islice(control.chances, KEPT)]
        return most_different([control, mutant], among, distance)

    def _side(self, record: Record, branch: str) -> Side | None:
        """That of the row of its suite whose results the record shows."""
        tests = [test["case_id"] for test in self._suites.get(record.base_id, ())]
        rows = (self._controls.get(name) for name in (*record.killed_by, *tests, record.base_id))
        shown = attrgetter("input", "parameters")
        row = next((row for row in rows if row and shown(row.test) == shown(record.test)), None)
        if row is None:
            return None
        if (key := (row.test.case_id, branch)) not in self._sides:
            own = (each for each in row.verdict.branches if each.name == branch and each.counts)
            answer = next(own, None)
            side = answer and Side.of_answer("original", answer, row.test.shots, KEPT_OF_CONTROL)
            self._sides[key] = side
        return self._sides[key]


def _sides_of(differences: Mapping[str, Sequence[float]]) -> list[Side]:
    return [
        Side(name, {bits: chances[index] for bits, chances in differences.items()}, 1)
        for index, name in enumerate(("original", "mutant"))
    ]


def _is_seen_to_differ(record: Record) -> bool:
    distance = record.verdict.distance
    return record.status is Status.KILLED if distance is None else distance >= SAME


def _details(record: Record, comparison: Comparison | None) -> str:
    test, killers, distance = record.test, record.killed_by, record.verdict.distance
    words = [_NOT_KEPT] if comparison is None and _is_seen_to_differ(record) else []
    words += [f"Distance {distance:.3g}."] if distance and distance >= SAME else []
    words += [f"Tested with the input {test.input}."] if test.input else []
    words += [f"Tested with the parameters {test.parameters}."] if test.parameters else []
    if set(killers) - {record.mut.base_case_id, test.case_id}:
        words.append(f"Killed by {listing(killers)}.")
    return clipped(" ".join(words), 1000)
