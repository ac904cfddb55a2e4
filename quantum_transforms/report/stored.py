"""What the reports read of a run. However many mutants it has, they read a bounded number."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from quantum_transforms.records.finding import Finding
from quantum_transforms.records.record import Record
from quantum_transforms.records.summary import Summary, is_of_source
from quantum_transforms.records.tally import program_name
from quantum_transforms.store import run_folder as files
from quantum_transforms.store.findings import read_findings
from quantum_transforms.store.run_folder import RunFolder
from quantum_transforms.verdicts.status import Status

MOST_READ_WHOLE = 12_000
"""Of a run with more mutants than this, the reports read only the highlights."""

_STATUS_ORDER = (
    Status.ERROR,
    Status.CONTROL_DISSENT,
    Status.SURVIVED,
    Status.KILLED,
    Status.EQUIVALENT,
    Status.UNVIABLE,
    Status.EXCLUDED,
    Status.CONTROL,
)


def by_urgency(record: Record) -> tuple[int, float, str]:
    result = record.verdict
    return (
        _STATUS_ORDER.index(result.status),
        -(result.distance or 0),
        record.test.case_id,
    )


class StoredCase(NamedTuple):
    """The input of a run: a program, a Grover search or a Python file."""

    case_id: str
    name: str
    """As in the summary's `by_program`."""
    text: str | None
    includes: dict[str, str]


class StoredRun:
    def __init__(self, folder: RunFolder, summary: Summary) -> None:
        self.folder, self.summary = folder, summary
        self.num_mutants = sum(kind["mutants"] for kind in summary.get("by_kind", {}).values())
        self.is_small = self.num_mutants <= MOST_READ_WHOLE
        # Tests take far longer to judge a mutant of Python source than it takes to read.
        self.is_read_whole = self.is_small or is_of_source(summary)

    @cached_property
    def mutants(self) -> list[Record]:
        """All of a small run's, or the most telling of a large one's; the most urgent first."""
        return sorted(
            self.folder.verdicts(
                files.MUTANT_FILES if self.is_read_whole else files.HIGHLIGHT_FILES
            ),
            key=by_urgency,
        )

    def all_mutants(self) -> Iterator[Record]:
        return (
            iter(self.mutants) if self.is_read_whole else self.folder.verdicts(files.MUTANT_FILES)
        )

    @cached_property
    def controls(self) -> list[Record]:
        """Those that did not pass first."""
        return sorted(self.folder.verdicts(files.CONTROL_FILES), key=by_urgency)

    @cached_property
    def findings(self) -> list[Finding]:
        return read_findings(self.folder)

    @cached_property
    def python_files(self) -> dict[str, str]:
        return self.folder.read_json(files.SOURCES)

    @cached_property
    def cases(self) -> dict[str, StoredCase]:
        """By the case id of each of their rows."""
        if is_of_source(self.summary):
            texts = self.python_files.items()
            return {name: StoredCase(name, name, text, {}) for name, text in texts}
        found: dict[str, StoredCase] = {}
        for rows, source, _, substitutes, *_ in self.folder.staged_cases():
            source = dict(substitutes).get(self.summary["options"]["mutated_branch"], source)
            first, (_, text, includes) = rows[0], (source or (None, None, ()))[:3]
            name = program_name(first.get("circuit.path"), first.get("grover.marked_state"))
            case = StoredCase(first["test.case_id"], name, text, dict(includes))
            found |= {row["test.case_id"]: case for row in rows}
        return found
