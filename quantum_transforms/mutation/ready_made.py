"""Mutants that are files, named as QMutBench and Muskit name them."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from quantum_transforms.cases.case import Case, MutantFolder
from quantum_transforms.circuit.edit import Change, Edit, Rewrite
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.mutation.gate_operators import GATE_OPERATORS, fills_a_gap
from quantum_transforms.mutation.protocol import Description, MutantSource
from quantum_transforms.mutation.sites import Site, Sites, tenth_of
from quantum_transforms.storage import file_name

ORIGINS, MUTATED, FOLDER_PREFIX = "Origin_programs", "Mutated_programs", "Mutants_"
OTHER_OPERATOR = "other"
"""Of a file whose name does not say how it was made."""

_PATTERNS = {
    name: re.compile(
        operator.file_name.rstrip("_").format(
            gate=r"(?P<gate>\w+?)", number=r"(?P<number>\d{1,9})"
        ),
        re.IGNORECASE,
    )
    for name, operator in GATE_OPERATORS.items()
}


def _gap_number(site: Site, circuit: Circuit) -> int:
    """The gaps that end the qubits follow those before the gates, in the order of the qubits."""
    return site.position if site.gate else len(circuit.gates) + site.qubit


def file_stem(mutant: Description, sites: Sites) -> str:
    if mutant.operator not in GATE_OPERATORS or mutant.place is None:
        return file_name(mutant.name)
    operator = GATE_OPERATORS[mutant.operator]
    number = _gap_number(sites.listed[mutant.place], sites.circuit) + 1
    stem = operator.file_name.format(gate=mutant.gate, number=number)
    return f"{stem}_{mutant.name.rpartition('_')[2]}" if operator.is_numbered else stem


def _read_name(file: str) -> tuple[str, str | None, int | None]:
    """The operator, the gate and the number of the gap, as far as a file's name has them."""
    for operator, pattern in _PATTERNS.items():
        if found := pattern.search(file):
            return operator, found.groupdict().get("gate"), max(0, int(found["number"]) - 1)
    return OTHER_OPERATOR, None, None


class ReadyMutants(MutantSource):
    """A key is a file's place in the case's folder. Until it is read, it can only be described."""

    @classmethod
    def applies_to(cls, case: Case) -> bool:
        return case.folder is not None

    @property
    def _folder(self) -> MutantFolder:
        assert self.case.folder is not None
        return self.case.folder

    @cached_property
    def _keys_by_operator(self) -> dict[str, list[int]]:
        keys: dict[str, list[int]] = {}
        for key, file in enumerate(self._folder.files):
            keys.setdefault(_read_name(file)[0], []).append(key)
        return keys

    def default_operators(self) -> tuple[str, ...]:
        # Nobody who hands over a folder means to leave out part of it, unless they say so.
        return tuple(self._keys_by_operator)

    def total(self, operator: str) -> int:
        return len(self._keys_by_operator.get(operator, ()))

    def key(self, operator: str, number: int) -> int:
        return self._keys_by_operator[operator][number]

    def with_keys(self, keys: Iterable[int]) -> list[Change]:
        return [self.loaded.get(key) or Rewrite(key, self.circuit) for key in keys]

    @classmethod
    def path_of(cls, case: Case, key: int) -> str | None:
        return case.folder and posixpath.join(case.folder.path, case.folder.files[key])

    def describe(self, change: Change) -> Description:
        stem = self._folder.files[change.key].rpartition(".")[0]
        operator, gate, index = _read_name(stem)
        if index is None:
            return Description(stem, operator)
        gates, text = self.circuit.gates, self.sites.text
        old = gates[index] if index < len(gates) and not fills_a_gap(operator) else None
        new = change.gate if isinstance(change, Edit) else None
        position, place = min(index, len(gates)), self._places.get(index)
        return Description(
            name=stem,
            operator=operator,
            gate=gate or (old.name if old else None),
            position=position,
            position_interval=tenth_of(position, len(gates)),
            original=text(old) if old else None,
            mutated=text(new) if new else gate,
            place=place,
            location=None if place is None else self.sites.locations[place],
        )

    @cached_property
    def _places(self) -> dict[int, int]:
        numbers = (_gap_number(site, self.circuit) for site in self.sites.listed)
        return {number: place for place, number in enumerate(numbers)}
