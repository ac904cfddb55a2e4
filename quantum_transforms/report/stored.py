"""What the reports read of a run. However many mutants it has, they read a bounded number."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.program import Names
from quantum_transforms.circuit.serial import circuit_from_json
from quantum_transforms.records.finding import Finding
from quantum_transforms.records.record import Record
from quantum_transforms.records.summary import Summary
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


@dataclass
class Drawing:
    """A case's flat circuit, and what came of the mutants at its gates and gaps."""

    text: str | None = None
    names: Names = field(default_factory=Names)
    sites: list[int] = field(default_factory=list)
    counts: dict[tuple[int, int], list[int]] = field(default_factory=dict)
    """Killed, survived and equivalent, by place and by whether it is the gap."""

    @cached_property
    def circuit(self) -> Circuit | None:
        return circuit_from_json(self.text) if self.text else None


class StoredRun:
    def __init__(self, folder: RunFolder, summary: Summary) -> None:
        self.folder, self.summary = folder, summary
        self.num_mutants = sum(kind["mutants"] for kind in summary.get("by_kind", {}).values())
        self.is_small = self.num_mutants <= MOST_READ_WHOLE

    @cached_property
    def mutants(self) -> list[Record]:
        """All of a small run's, or the most telling of a large one's; the most urgent first."""
        return sorted(
            self.folder.verdicts(files.MUTANT_FILES if self.is_small else files.HIGHLIGHT_FILES),
            key=by_urgency,
        )

    def all_mutants(self) -> Iterator[Record]:
        return iter(self.mutants) if self.is_small else self.folder.verdicts(files.MUTANT_FILES)

    @cached_property
    def controls(self) -> list[Record]:
        """Those that did not pass first."""
        return sorted(self.folder.verdicts(files.CONTROL_FILES), key=by_urgency)

    @cached_property
    def findings(self) -> list[Finding]:
        return read_findings(self.folder)

    @cached_property
    def drawings(self) -> dict[str, Drawing]:
        drawings: dict[str, Drawing] = {}
        for record in self.folder.records(files.PLACE_FILES):
            drawing = drawings.setdefault(record["case_id"], Drawing())
            if record["circuit"]:
                drawing.text, drawing.sites = record["circuit"], record["sites"]
                drawing.names = Names.from_json(json.loads(record["names"] or "[[], []]"))
            for start in range(0, len(record["counts"]), 5):
                place, is_gap, *counts = record["counts"][start : start + 5]
                earlier = drawing.counts.get((place, is_gap), (0, 0, 0))
                drawing.counts[place, is_gap] = [
                    a + b for a, b in zip(earlier, counts, strict=True)
                ]
        return drawings
