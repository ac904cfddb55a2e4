"""A finished run, opened from Python."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any

from quantum_transforms.errors import UsageError
from quantum_transforms.report.html import render_table
from quantum_transforms.report.hunt_terminal import print_hunt_summary
from quantum_transforms.report.terminal import print_summary, summary_text
from quantum_transforms.store.integrity import find_damage
from quantum_transforms.store.run_folder import (
    CONTROL_FILES,
    FINDINGS,
    MUTANT_FILES,
    SUGGESTIONS,
    SUMMARY,
    RunFolder,
)
from quantum_transforms.store.summary import headline_score
from quantum_transforms.transforms.files import BeamStorage


class RunResult:
    """Opens the folder of a finished run, of either pipeline, on any Beam file system."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.folder = RunFolder.open(BeamStorage(), os.fspath(path))
        if not self.folder.is_finished:
            raise UsageError(
                f"{self.folder.path} is an unfinished run. Run its command again to finish it."
            )
        if damage := find_damage(self.folder):
            raise UsageError(
                f"{self.folder.path} is damaged: {damage}. Restore that from a copy, or run the "
                "same command again with the same --run_id."
            )
        self.summary: dict[str, Any] = self.folder.read_json(SUMMARY)

    @property
    def score(self) -> float | None:
        """The adjusted score; of a sample, its estimate."""
        return headline_score(self.summary)

    @property
    def suggested_tests(self) -> list[dict[str, Any]]:
        return self.folder.read_json(SUGGESTIONS) if self.folder.has(SUGGESTIONS) else []

    @property
    def findings(self) -> list[dict[str, Any]]:
        return self.folder.read_json(FINDINGS) if self.folder.has(FINDINGS) else []

    def records(self) -> Iterator[dict[str, Any]]:
        """One for each control and mutant, as in `schemas/verdict.avsc`."""
        return chain(self.folder.records(CONTROL_FILES), self.folder.records(MUTANT_FILES))

    def to_pandas(self) -> Any:
        """The records as a `DataFrame`, with columns such as `mut.operator`."""
        import pandas

        table = pandas.json_normalize(list(self.records()), max_level=1)
        return table.sort_values("test.case_id", ignore_index=True)

    def __repr__(self) -> str:
        printer = print_hunt_summary if "differential" in self.summary else print_summary
        return summary_text(self.folder, self.summary, printer)

    def _repr_html_(self) -> str:
        return render_table(self.summary)
