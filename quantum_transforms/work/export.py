"""Writes gate mutants as OpenQASM 2 files."""

import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.qasm.writer import write_qasm
from quantum_transforms.errors import ProgramError, UsageError
from quantum_transforms.mutation.export_mark import is_untouched_export, marked, program_hash
from quantum_transforms.mutation.gate_operators import MUTANT_NAME_STARTS, GateMutants
from quantum_transforms.mutation.ready_made import FOLDER_PREFIX, MUTATED, ORIGINS, file_stem
from quantum_transforms.settings import Settings
from quantum_transforms.storage import Storage, file_name
from quantum_transforms.verdicts.tally import RUN, UNEXPORTED, Group
from quantum_transforms.work.batches import Batch, merged
from quantum_transforms.work.packed import mutants_of
from quantum_transforms.work.ready_files import mutant_files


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

    def check_folder(self, cases: Sequence[Case]) -> list[str]:
        """The files of an earlier export of these cases, which this one replaces.

        Raises `UsageError` if somebody else's file is in the way, or the folder cannot be written.
        """
        storage = self.storage
        programs = {storage.identity(case.source.path) for case in cases if case.source}
        try:
            outdated = self._files_in_the_way(cases)
            for path in outdated:
                if storage.identity(path) in programs:
                    raise FileExistsError(f"{path} is a program of this run, and would be replaced")
                self._check_ours(path)
            storage.write(probe := storage.join(self.folder, f".{secrets.token_hex(8)}"), b"")
            storage.delete([probe])
        except OSError as error:
            raise UsageError(
                f"--export_mutants: {self.folder} cannot be written: {error}. "
                "Choose another folder."
            ) from None
        return outdated

    def _files_in_the_way(self, cases: Sequence[Case]) -> list[str]:
        storage = self.storage
        if self.programs:
            names = set(self.programs.values())
            origins = (storage.join(self.folder, ORIGINS, f"{name}.qasm") for name in sorted(names))
            mutants = mutant_files(storage, self.folder)
            return [
                *filter(storage.is_file, origins),
                *(
                    storage.join(self.folder, MUTATED, FOLDER_PREFIX + name, file)
                    for name in sorted(names)
                    for file in mutants.get(FOLDER_PREFIX + name, ())
                ),
            ]
        rows = {file_name(row.case_id): row for case in cases for row in case.rows}

        def is_a_mutants_name(stem: str) -> bool:
            base, _, name = stem.rpartition("__")
            is_alone = stem in rows and bool(rows[stem].applied)
            return is_alone or (base in rows and name.startswith(MUTANT_NAME_STARTS))

        return [
            path
            for path in storage.starting_with(self.folder, "")
            if path.endswith(".qasm")
            and is_a_mutants_name(path[len(self.folder.rstrip("/")) + 1 : -5])
        ]

    def _check_ours(self, path: str) -> None:
        if not is_untouched_export(self.storage.read(path).decode(errors="replace")):
            raise FileExistsError(f"{path} is in the way, and is not as an export of ours left it")

    def write_batch(self, batch: Batch, settings: Settings) -> Batch:
        """Returns the batch, with a note for the summary if its program cannot be written."""
        if batch.program is None:
            return batch
        mutants, base = mutants_of(batch.program, settings.seed), None
        if problem := why_not_exportable(mutants):
            note = f"{next(batch.records())['test']['program']}: {problem}"
            return merged([batch, Batch({}, {Group(UNEXPORTED, RUN, note).key: {"slices": 1}})])
        for record in batch.records():
            if self.takes(record["mut"]["operator"], record["mutation"]):
                base = record["mut"]["base_case_id"]
                (edit,) = mutants.with_keys([record["mut"]["key"]])
                self.write(record["test"]["case_id"], base, mutants, edit)
        if base is not None:
            self.write_original(base, mutants)
        return batch

    def write(self, case_id: str, base: str, mutants: GateMutants, edit: Edit) -> None:
        names = [file_name(case_id)]
        if self.programs:
            names = [MUTATED, FOLDER_PREFIX + self.programs[base], file_stem(mutants, edit)]
        self._write(names, edit.apply(mutants.circuit), mutants)

    def write_original(self, base: str, mutants: GateMutants) -> None:
        if self.programs:
            self._write([ORIGINS, self.programs[base]], mutants.circuit, mutants)

    def _write(self, names: list[str], circuit: Circuit, mutants: GateMutants) -> None:
        path = f"{self.storage.join(self.folder, *names)}.qasm"
        if self.storage.is_file(path):
            self._check_ours(path)
        self.storage.write(path, marked(write_qasm(circuit), _original_hash(mutants)).encode())


@lru_cache(maxsize=8)
def _original_hash(mutants: GateMutants) -> str:
    return program_hash(write_qasm(mutants.circuit))


def why_not_exportable(mutants: GateMutants) -> str | None:
    try:
        _original_hash(mutants)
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
    names = {
        key: stem if uses[stem.lower()] == 1 else f"{stem}_{key}" for key, stem in stems.items()
    }
    # A row whose parameters give other gates may head a suite of its own.
    others = {
        row.case_id: f"{stems[case.case_id]}_{row.case_id}"
        for case in cases
        for row in case.rows[1:]
        if row.parameters
    }
    return {key: file_name(name) for key, name in (names | others).items()}
