"""The source of the pipeline."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import apache_beam as beam

from quantum_transforms.cases.case import Case
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.runner.placement import check_reachable
from quantum_transforms.settings import Settings
from quantum_transforms.stages.reading import load_cases

_Path = str | os.PathLike[str]


class ReadCases(beam.PTransform):
    """The source of a pipeline. With no cases given, it emits those of the demo.

    Args:
        settings: The options of the run, against which the rows are checked.
        matrix: The path of a matrix file.
        rows: In place of a file, the rows as dicts from column to value.
        programs: OpenQASM files, folders or globs.
        mutants: A folder of ready-made mutants.

    Returns:
        A `Case` for each row or suite of the matrix, and for each program.

    Raises:
        UsageError: At construction, for a bad matrix or a path that matches nothing.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     cases = pipeline | qt.ReadCases(rows=rows)
        ...     _ = cases | beam.Map(lambda case: print(case.case_id))
        case-000
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        matrix: _Path | None = None,
        rows: Iterable[Mapping[str, Any]] | None = None,
        programs: _Path | Sequence[_Path] = (),
        mutants: _Path | None = None,
    ) -> None:
        super().__init__()
        paths = [programs] if isinstance(programs, str | os.PathLike) else programs
        self.cases = load_cases(
            BeamStorage(),
            settings or Settings(),
            None if matrix is None else os.fspath(matrix),
            [os.fspath(path) for path in paths],
            rows,
            None if mutants is None else os.fspath(mutants),
        )

    def expand(self, begin: Any) -> Any:
        for folder in {case.folder.path for case in self.cases if case.folder}:
            check_reachable(begin.pipeline, "mutants", folder)
        return emit_cases(begin, self.cases)


def emit_cases(begin: Any, cases: Iterable[Case]) -> Any:
    return begin | beam.Create([case.to_json() for case in cases]) | beam.Map(Case.from_json)
