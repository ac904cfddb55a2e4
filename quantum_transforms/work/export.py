"""Writes gate mutants as OpenQASM 2 files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.qasm_writer import write_qasm
from quantum_transforms.errors import ProgramError
from quantum_transforms.mutation.gate_operators import GateMutants
from quantum_transforms.mutation.ready_made import FOLDER_PREFIX, MUTATED, ORIGINS, file_stem
from quantum_transforms.settings import Settings
from quantum_transforms.storage import Storage, file_name
from quantum_transforms.verdicts.tally import RUN, UNEXPORTED, Group
from quantum_transforms.work.batches import Batch, merged
from quantum_transforms.work.packed import mutants_of


class Export(NamedTuple):
    """Empty `statuses` or `operators` mean all. With `programs`, the layout is QMutBench's."""

    storage: Storage
    folder: str
    statuses: Sequence[str] = ()
    operators: Sequence[str] = ()
    distances: tuple[float, float] | None = None
    programs: Mapping[str, str] | None = None
    """The name of each case's program."""

    def takes(self, operator: str, result: Mapping[str, Any]) -> bool:
        distance = result.get("distance")
        return (
            (not self.statuses or result.get("status") in self.statuses)
            and (not self.operators or operator in self.operators)
            and (
                not self.distances
                or (distance is not None and self.distances[0] <= distance <= self.distances[1])
            )
        )

    def write_batch(self, batch: Batch, settings: Settings) -> Batch:
        """Returns the batch, with a note for the summary if its program cannot be written."""
        if batch.program is None:
            return batch
        mutants, base = mutants_of(batch.program, settings.seed), None
        if problem := why_not_exportable(mutants.circuit):
            note = f"{next(batch.records())['test']['program']}: {problem}"
            return merged([batch, Batch({}, {Group(UNEXPORTED, RUN, note).key: {"slices": 1}})])
        for record in batch.records():
            if self.takes(record["mut"]["operator"], record["mutation"]):
                base = record["mut"]["base_case_id"]
                (edit,) = mutants.with_keys([record["mut"]["key"]])
                self.write(record["test"]["case_id"], base, mutants, edit)
        if base is not None:
            self.write_original(base, mutants.circuit)
        return batch

    def write(self, case_id: str, base: str, mutants: GateMutants, edit: Edit) -> None:
        names = [file_name(case_id)]
        if self.programs:
            names = [MUTATED, FOLDER_PREFIX + self.programs[base], file_stem(mutants, edit)]
        self._write(names, edit.apply(mutants.circuit))

    def write_original(self, base: str, circuit: Circuit) -> None:
        if self.programs:
            self._write([ORIGINS, self.programs[base]], circuit)

    def _write(self, names: list[str], circuit: Circuit) -> None:
        path = f"{self.storage.join(self.folder, *names)}.qasm"
        self.storage.write(path, write_qasm(circuit).encode())


def why_not_exportable(circuit: Circuit) -> str | None:
    try:
        write_qasm(circuit)
    except ProgramError as error:
        return f"its mutants were not exported. {error}"
    return None


def program_names(cases: Sequence[Case]) -> dict[str, str]:
    """A file's own name, and the case's id too where that is not enough to tell them apart."""
    stems = {
        case.case_id: PurePosixPath(case.source.path).stem if case.source else "grover"
        for case in cases
    }
    uses = Counter(stem.lower() for stem in stems.values())
    return {
        key: file_name(stem if uses[stem.lower()] == 1 else f"{stem}_{key}")
        for key, stem in stems.items()
    }
