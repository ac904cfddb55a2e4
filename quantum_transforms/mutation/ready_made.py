"""Mutants that are files, named as QMutBench and Muskit name them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from quantum_transforms.circuit.edit import Change, Edit, Rewrite
from quantum_transforms.mutation.gate_operators import Description, GateMutants, Site, tenth_of

ORIGINS, MUTATED, FOLDER_PREFIX = "Origin_programs", "Mutated_programs", "Mutants_"
OTHER_OPERATOR = "other"
"""Of a file whose name does not say how it was made."""

# Gaps and positions count from 1. The last two are ours, in their manner.
_FILE_NAMES = {
    "gate.add": "AddGate_{gate}_inGap_{number}_",
    "gate.remove": "RemoveGate_{number}_",
    "gate.replace": "ReplaceGate_{gate}_inPositionOfGate_{number}",
    "rotation.perturb": "PerturbAngle_{gate}_inPositionOfGate_{number}",
    "operands.swap": "SwapOperands_{gate}_inPositionOfGate_{number}",
}
_PATTERNS = {
    operator: re.compile(
        name.rstrip("_").format(gate=r"(?P<gate>\w+?)", number=r"(?P<number>\d{1,9})"), re.I
    )
    for operator, name in _FILE_NAMES.items()
}


def file_stem(mutants: GateMutants, edit: Edit) -> str:
    """The gaps that end the qubits follow those before the gates, in the order of the qubits."""
    described = mutants.describe(edit)
    site = mutants.sites[described.place or 0]
    number = site.position + 1 if site.gate else len(mutants.circuit.gates) + site.qubit + 1
    stem = _FILE_NAMES[described.operator].format(gate=described.gate, number=number)
    return stem + f"_{described.name.rpartition('_')[2]}" * (
        described.operator == "rotation.perturb"
    )


def _read_name(file: str) -> tuple[str, str | None, int | None]:
    for operator, pattern in _PATTERNS.items():
        if found := pattern.search(file):
            return operator, found.groupdict().get("gate"), max(0, int(found["number"]) - 1)
    return OTHER_OPERATOR, None, None


class ReadyMutants:
    """Offers what `GateMutants` does, for files. A key is a file's place in `files`.

    `loaded` has the changes of the files that have been read; the others can only be described.
    """

    def __init__(
        self, own: GateMutants, files: Sequence[str], loaded: Mapping[int, Change]
    ) -> None:
        """`own` are the mutants that we would make of the original."""
        self.circuit, self.program = own.circuit, own.program
        self.files, self.loaded, self._own = files, loaded, own

    @cached_property
    def keys_by_operator(self) -> dict[str, list[int]]:
        keys: dict[str, list[int]] = {}
        for key, file in enumerate(self.files):
            keys.setdefault(_read_name(file)[0], []).append(key)
        return keys

    @property
    def sites(self) -> list[Site]:
        return self._own.sites

    def total(self, operator: str) -> int:
        return len(self.keys_by_operator.get(operator, ()))

    def key(self, operator: str, number: int) -> int:
        return self.keys_by_operator[operator][number]

    def with_keys(self, keys: Iterable[int]) -> Iterator[Change]:
        return (self.loaded.get(key) or Rewrite(key, self.circuit) for key in keys)

    def describe(self, change: Change) -> Description:
        stem = self.files[change.key].rpartition(".")[0]
        operator, gate, index = _read_name(stem)
        if index is None:
            return Description(stem, operator, gate, None, None, None, None, None)
        gates = self.circuit.gates
        old = gates[index] if index < len(gates) and operator != "gate.add" else None
        new = change.gate if isinstance(change, Edit) else None
        position, place, text = min(index, len(gates)), self._places.get(index), self._own.text
        return Description(
            *(stem, operator, gate or (old and old.name), position, tenth_of(position, len(gates))),
            *(text(old) if old else None, text(new) if new else gate, place),
            None if place is None else self._own.locations[place],
        )

    @cached_property
    def _places(self) -> dict[int, int]:
        ends = len(self.circuit.gates)
        return {
            site.position if site.gate else ends + site.qubit: place
            for place, site in enumerate(self.sites)
        }
