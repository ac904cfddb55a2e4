"""What the reports read of a run. However many mutants it has, they read a bounded number."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.program import Names
from quantum_transforms.circuit.serial import circuit_from_json
from quantum_transforms.store import run_folder as files
from quantum_transforms.store.run_folder import RunFolder
from quantum_transforms.verdicts import names

MOST_READ_WHOLE = 12_000
"""Of a run with more mutants than this, the reports read only the highlights."""

Record = dict[str, Any]

_STATUS_ORDER = (
    names.ERRED,
    names.CONTROL_DISSENT,
    names.SURVIVED,
    names.KILLED,
    names.EQUIVALENT,
    names.EXCLUDED,
    names.CONTROL,
)


def by_urgency(record: Record) -> tuple[int, float, str]:
    result = record["mutation"]
    return (
        _STATUS_ORDER.index(result["status"]),
        -(result["distance"] or 0),
        record["test"]["case_id"],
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
    def __init__(self, folder: RunFolder, summary: dict[str, Any]) -> None:
        self.folder, self.summary = folder, summary
        self.num_mutants = sum(kind["mutants"] for kind in summary.get("by_kind", {}).values())
        self.is_small = self.num_mutants <= MOST_READ_WHOLE

    @cached_property
    def mutants(self) -> list[Record]:
        """All of a small run's, or the most telling of a large one's; the most urgent first."""
        return sorted(
            self.folder.records(files.MUTANT_FILES if self.is_small else files.HIGHLIGHT_FILES),
            key=by_urgency,
        )

    def all_mutants(self) -> Iterator[Record]:
        return iter(self.mutants) if self.is_small else self.folder.records(files.MUTANT_FILES)

    @cached_property
    def controls(self) -> list[Record]:
        """Those that did not pass first."""
        return sorted(self.folder.records(files.CONTROL_FILES), key=by_urgency)

    @cached_property
    def drawings(self) -> dict[str, Drawing]:
        drawings: dict[str, Drawing] = {}
        for record in self.folder.records(files.PLACE_FILES):
            drawing = drawings.setdefault(record["case_id"], Drawing())
            if record["circuit"]:
                drawing.text, drawing.sites = record["circuit"], record["sites"]
                drawing.names = Names.from_json(json.loads(record["names"] or "[[], []]"))
            numbers = iter(record["counts"])
            for place, is_gap, *counts in zip(*[numbers] * 5, strict=True):
                earlier = drawing.counts.get((place, is_gap), (0, 0, 0))
                drawing.counts[place, is_gap] = [
                    a + b for a, b in zip(earlier, counts, strict=True)
                ]
        return drawings


def base_of(record: Record) -> str:
    return record["mut"]["base_case_id"] or record["test"]["case_id"]


def likeliest_of(branch: Record) -> dict[str, float]:
    """A branch's probabilities, or its shares of the shots where it could only sample."""
    if branch["probabilities"]:
        return branch["probabilities"]
    total = sum(branch["counts"].values())
    return {bits: count / total for bits, count in branch["counts"].items()}
