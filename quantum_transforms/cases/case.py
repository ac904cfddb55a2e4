"""A case: the unit that travels through the pipeline under one key."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from quantum_transforms.cases.row import Row, parse_row
from quantum_transforms.circuit.source import Source
from quantum_transforms.seeds import digest


class MutantFolder(NamedTuple):
    """Ready-made mutants. `content` is a hash of the files, and of those that they include."""

    path: str
    files: tuple[str, ...]
    content: str


class Case(NamedTuple):
    """One row, or the rows of one suite, with the text of its program."""

    rows: tuple[Row, ...]
    source: Source | None = None
    rank: int = 0
    """For a row with `mut.applied` true: how many equal rows came before it."""
    substitutes: tuple[tuple[str, Source], ...] = ()
    """Programs that `--override` gives to single branches."""

    folder: MutantFolder | None = None

    @property
    def case_id(self) -> str:
        return self.rows[0].case_id

    def content(self) -> str:
        """A hash of all that decides the case's results, without its labels and paths."""
        sources = [("", self.source), *self.substitutes]
        texts = [(branch, source[1:]) for branch, source in sources if source]
        return digest(
            [row.content() for row in self.rows], texts, self.rank, self.folder and self.folder[1:]
        )

    def to_json(self) -> str:
        return json.dumps([[row.columns() for row in self.rows], *self[1:]])

    @classmethod
    def from_json(cls, line: str) -> "Case":
        rows, source, rank, substitutes, folder = json.loads(line)
        return cls(
            tuple(map(parse_row, rows)),
            source and _source(*source),
            rank,
            tuple((branch, _source(*fields)) for branch, fields in substitutes),
            folder and MutantFolder(folder[0], tuple(folder[1]), folder[2]),
        )


def _source(path: str, text: str, includes: Any, problem: str | None, flat: Any) -> Source:
    return Source(path, text, tuple(dict(includes).items()), problem, tuple(dict(flat).items()))


def group_cases(
    rows: Iterable[Row], source_of: Callable[[str], Source], identity: Callable[[str], str] = str
) -> list[Case]:
    """Joins the rows of each suite, and ranks equal rows that ask for one mutant each.

    `identity` is the same for all paths of one file.
    """
    groups: dict[object, list[Row]] = {}
    for row in rows:
        key = (
            (identity(row.path), row.inputs, row.noise)
            if row.path and row.applied is None
            else row.case_id
        )
        groups.setdefault(key, []).append(row)
    earlier: Counter[object] = Counter()
    cases = []
    for group in groups.values():
        first = group[0]
        source = None if first.path is None else source_of(first.path)
        # Rows of one circuit draw from one order of its mutants, so that none is drawn twice.
        circuit = (first.grover, source and source[1:], first.binding)
        twins = (circuit, first.applied, first.input, first.noise)
        cases.append(Case(tuple(group), source, earlier[twins] if first.applied else 0))
        earlier[twins] += 1
    return cases
