"""A case: the unit that travels through the pipeline under one key."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from quantum_transforms.cases.row import Row, parse_row
from quantum_transforms.circuit.source import Source
from quantum_transforms.seeds import digest


class Case(NamedTuple):
    """One row, or the rows of one suite, with the text of its program."""

    rows: tuple[Row, ...]
    source: Source | None = None
    rank: int = 0
    """For a row with `mut.applied` true: how many equal rows came before it."""
    substitutes: tuple[tuple[str, Source], ...] = ()
    """Programs that `--override` gives to single branches."""

    @property
    def case_id(self) -> str:
        return self.rows[0].case_id

    def content(self) -> str:
        """A hash of all that decides the case's results, without its labels and paths."""
        sources = [("", self.source), *self.substitutes]
        texts = [(branch, source[1:]) for branch, source in sources if source]
        return digest([row.content() for row in self.rows], texts, self.rank)

    def to_json(self) -> str:
        return json.dumps([[row.columns() for row in self.rows], *self[1:]])

    @classmethod
    def from_json(cls, line: str) -> "Case":
        rows, source, rank, substitutes = json.loads(line)
        return cls(
            tuple(map(parse_row, rows)),
            source and _source(*source),
            rank,
            tuple((branch, _source(*fields)) for branch, fields in substitutes),
        )


def _source(path: str, text: str, includes: list[list[str]], problem: str | None) -> Source:
    return Source(path, text, tuple((name, body) for name, body in includes), problem)


def group_cases(rows: Iterable[Row], source_of: Callable[[str], Source]) -> list[Case]:
    """Joins the rows of each suite, and ranks equal rows that ask for one mutant each."""
    groups: dict[object, list[Row]] = {}
    for row in rows:
        in_suite = row.path is not None and row.applied is None
        key = (row.path, row.inputs, row.noise) if in_suite else row.case_id
        groups.setdefault(key, []).append(row)
    earlier: Counter[object] = Counter()
    cases = []
    for group in groups.values():
        first = group[0]
        source = None if first.path is None else source_of(first.path)
        # Rows of one circuit draw from one order of its mutants, so that none is drawn twice.
        twins = (first.grover, source and source[1:], first.applied, first.input, first.noise)
        cases.append(Case(tuple(group), source, earlier[twins] if first.applied else 0))
        earlier[twins] += 1
    return cases
