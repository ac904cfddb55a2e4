"""A finished run, opened from Python."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any

from quantum_transforms.errors import UsageError
from quantum_transforms.local_storage import LocalStorage
from quantum_transforms.records.summary import headline_score
from quantum_transforms.report.differential_terminal import print_differential_summary
from quantum_transforms.report.html import render_table
from quantum_transforms.report.terminal import print_summary, summary_text
from quantum_transforms.storage import Storage, is_local
from quantum_transforms.store.integrity import find_damage
from quantum_transforms.store.run_folder import (
    CONTROL_FILES,
    FINDINGS,
    MUTANT_FILES,
    SUGGESTIONS,
    RunFolder,
)


def storage_of(path: str) -> Storage:
    if is_local(path):
        return LocalStorage()
    # Beam takes seconds to import, and a project that only uses pytest may not have it.
    from quantum_transforms.runner.files import BeamStorage

    return BeamStorage()


class RunResult:
    """A finished run of either pipeline. `summary` is its `summary.json`.

    Args:
        path: The run's folder, on any Beam file system.

    Raises:
        UsageError: If the run is unfinished, damaged, or from a later release.

    Example:
        >>> import tempfile
        >>> import quantum_transforms as qt
        >>> result = qt.score_circuits(
        ...     "qubit q; U(pi, 0, 0) q;",
        ...     [{"test.expected": "1"}],
        ...     output=tempfile.mkdtemp(),
        ...     branches="cirq",
        ...     operators="gate.remove",
        ... )
        >>> again = qt.RunResult(result.folder.path)
        >>> again.score, again.suggested_tests, again.findings
        (1.0, [], [])
        >>> [record["mutation"]["status"] for record in again.records()]
        ['control', 'killed']
        >>> again.to_pandas()["test.case_id"].tolist()
        ['case-000', 'case-000__remove_0_u']
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.folder = RunFolder.open(storage_of(os.fspath(path)), os.fspath(path))
        if not self.folder.is_finished:
            raise UsageError(
                f"{self.folder.path} is an unfinished run. Run its command again to finish it."
            )
        if damage := find_damage(self.folder):
            raise UsageError(
                f"{self.folder.path} is damaged: {damage}. Restore that from a copy, or run the "
                "same command again with the same --run_id."
            )
        self.summary = self.folder.summary()

    @property
    def score(self) -> float | None:
        """The adjusted score; of a sample, its estimate."""
        return headline_score(self.summary)

    @property
    def suggested_tests(self) -> list[dict[str, Any]]:
        """Matrix rows that would kill the survivors."""
        return self.folder.read_json(SUGGESTIONS) if self.folder.has(SUGGESTIONS) else []

    @property
    def findings(self) -> list[dict[str, Any]]:
        """The entries of `findings.json`, of a differential run."""
        return self.folder.read_json(FINDINGS) if self.folder.has(FINDINGS) else []

    def records(self) -> Iterator[dict[str, Any]]:
        """Returns a dict for each control and mutant, as in `schemas/verdict.avsc`."""
        return chain(self.folder.records(CONTROL_FILES), self.folder.records(MUTANT_FILES))

    def to_pandas(self) -> Any:
        """Returns the records as a `DataFrame`, with columns such as `mut.operator`."""
        import pandas

        table = pandas.json_normalize(list(self.records()), max_level=1)
        return table.sort_values("test.case_id", ignore_index=True)

    def __repr__(self) -> str:
        printer = print_differential_summary if "differential" in self.summary else print_summary
        return summary_text(self.folder, self.summary, printer)

    def _repr_html_(self) -> str:
        return render_table(self.summary)
