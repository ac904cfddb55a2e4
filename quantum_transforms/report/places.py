"""A stored run's circuits, with how many mutants each of their gates and gaps has."""

import json
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import batched
from typing import Any, NamedTuple

from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.program import Names
from quantum_transforms.circuit.serial import circuit_from_json
from quantum_transforms.store.run_folder import PLACE_FILES, RunFolder
from quantum_transforms.verdicts.status import Status

Counts = Counter[tuple[int, str | None, str]]
"""Mutants by their place, operator and status."""

UNKNOWN_OPERATOR = "?"

_STATUSES_OF_FORMAT_1 = (Status.KILLED, Status.SURVIVED, Status.EQUIVALENT)


class StoredSite(NamedTuple):
    at: int
    qubit: int
    ends_qubit: int


@dataclass
class StoredCircuit:
    """As in `schemas/places.avsc`. A case with only config mutants has just the `counts`."""

    text: str | None = None
    names: Names = field(default_factory=Names)
    sites: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    counts: Counts = field(default_factory=Counter)
    is_counted: bool = True
    """Whether `counts` has every mutant, with its operator."""

    def circuit(self) -> Circuit | None:
        return circuit_from_json(self.text) if self.text else None

    def site(self, place: int) -> StoredSite:
        return StoredSite(*self.sites[3 * place : 3 * place + 3])


def read_circuits(
    folder: RunFolder, wanted: Container[str] | None = None
) -> dict[str, StoredCircuit]:
    """By case id."""
    found: dict[str, StoredCircuit] = {}
    for record in folder.records(PLACE_FILES):
        if wanted is not None and record["case_id"] not in wanted:
            continue
        stored = found.setdefault(record["case_id"], StoredCircuit())
        if record["circuit"]:
            stored.text, stored.sites = record["circuit"], record["sites"]
            stored.lines, stored.includes = record["lines"], record["includes"]
            stored.names = Names.from_json(json.loads(record["names"] or "[[], []]"))
        stored.is_counted &= bool(record["results"])
        stored.counts.update(dict(_counts(record)))
    return found


def _counts(record: Mapping[str, Any]) -> Iterator[tuple[tuple[int, str | None, str], int]]:
    for result in record["results"]:
        for place, count in batched(result["counts"], 2, strict=True):
            yield (place, result["operator"], result["status"]), count
    for place, is_gap, *counts in batched(record["counts"], 5, strict=True):
        for status, count in zip(_STATUSES_OF_FORMAT_1, counts, strict=True):
            if count:
                yield (place, "gate.add" if is_gap else UNKNOWN_OPERATOR, status), count
