"""The source of the pipeline."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import apache_beam as beam

from quantum_transforms.cases.case import Case
from quantum_transforms.settings import Settings
from quantum_transforms.transforms.files import BeamStorage
from quantum_transforms.work.loading import load_cases

_Path = str | os.PathLike[str]


class ReadCases(beam.PTransform):
    """Emits a `Case` for each row or suite of a matrix, and for each program file.

    Give a `matrix` file or its `rows` as dicts, and any `programs` (files, folders or globs), or a
    folder of ready-made `mutants`. With none of them it emits the demo.
    Bad input raises `UsageError` here, at construction.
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
        return emit_cases(begin, self.cases)


def emit_cases(begin: Any, cases: Iterable[Case]) -> Any:
    return begin | beam.Create([case.to_json() for case in cases]) | beam.Map(Case.from_json)


class ReadStagedCases(beam.PTransform):
    """Emits the cases in a file of `Case.to_json` lines, which keeps them out of the graph."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path

    def expand(self, begin: Any) -> Any:
        lines = begin | beam.Create([self.path]) | beam.FlatMap(_lines)
        return lines | beam.Reshuffle() | beam.Map(Case.from_json)


def _lines(path: str) -> list[str]:
    return BeamStorage().read(path).decode().splitlines()
