"""Writes gate mutants as OpenQASM 2 files."""

import secrets
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from quantum_transforms.cases.case import Case
from quantum_transforms.cases.programs import is_program
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.qasm.writer import write_qasm
from quantum_transforms.errors import ProgramError, UsageError
from quantum_transforms.mutation.export_mark import (
    ExportMark,
    marked,
    program_hash,
    source_hash,
    untouched_mark_of,
)
from quantum_transforms.mutation.gate_operators import MUTANT_NAME_STARTS
from quantum_transforms.mutation.mutant_folders import mutant_files
from quantum_transforms.mutation.protocol import MutantSource
from quantum_transforms.mutation.ready_made import FOLDER_PREFIX, MUTATED, ORIGINS, file_stem
from quantum_transforms.mutation.sites import Sites
from quantum_transforms.storage import Storage, file_name


class Export(NamedTuple):
    """Empty `statuses` or `operators` mean all. With `programs`, the layout is QMutBench's."""

    storage: Storage
    folder: str
    statuses: Sequence[str] = ()
    operators: Sequence[str] = ()
    distances: tuple[float, float] | None = None
    programs: Mapping[str, str] | None = None
    """The name of each case's program."""

    def takes(self, operator: str | None, status: str | None, distance: float | None) -> bool:
        return (
            (not self.statuses or status in self.statuses)
            and (not self.operators or operator in self.operators)
            and (
                not self.distances
                or (distance is not None and self.distances[0] <= distance <= self.distances[1])
            )
        )

    def check_folder(self, cases: Sequence[Case]) -> dict[str, list[str]]:
        """The files of earlier exports of these programs, by `source_hash`. This one replaces them.

        Raises `UsageError` if any other file is in the way, or the folder cannot be written.
        """
        storage = self.storage
        programs = {storage.identity(case.source.path) for case in cases if case.source}
        outdated: dict[str, list[str]] = {source_hash(case): [] for case in cases}
        try:
            files = self._files()
            in_the_way = set(self._files_in_the_way(cases, files))
            for path in files:
                is_a_program = storage.identity(path) in programs
                if is_a_program and path in in_the_way:
                    raise FileExistsError(f"{path} is a program of this run, and would be replaced")
                mark = self._mark_of(path)
                if path in in_the_way:
                    _check_replaceable(path, mark, outdated)
                # It need not be in the way: a case's id changes when a program before it is gone.
                if mark and mark.source in outdated and not is_a_program:
                    outdated[mark.source].append(path)
            storage.write(probe := storage.join(self.folder, f".{secrets.token_hex(8)}"), b"probe")
            storage.delete([probe])
        except OSError as error:
            raise UsageError(
                f"--export_mutants: {self.folder} cannot be written: {error}. "
                "Choose another folder."
            ) from None
        return outdated

    def _files(self) -> list[str]:
        """Those that lie where this layout puts its own."""
        storage = self.storage
        if not self.programs:
            return list(filter(is_program, storage.starting_with(self.folder, "")))
        folders = (storage.join(self.folder, name) for name in (ORIGINS, MUTATED))
        return [path for folder in folders for path in storage.walk(folder) if is_program(path)]

    def _mark_of(self, path: str) -> ExportMark | None:
        return untouched_mark_of(self.storage.read(path).decode(errors="replace"), path)

    def _files_in_the_way(self, cases: Sequence[Case], files: Sequence[str]) -> list[str]:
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
            for path in files
            if path.endswith(".qasm")
            and is_a_mutants_name(path[len(self.folder.rstrip("/")) + 1 : -5])
        ]

    def write(self, case_id: str, mutants: MutantSource, change: Change) -> None:
        names = [file_name(case_id)]
        if self.programs:
            folder = FOLDER_PREFIX + self.programs[mutants.case.case_id]
            names = [MUTATED, folder, file_stem(mutants.describe(change), mutants.sites)]
        self._write(names, change.apply(mutants.circuit), mutants)

    def write_original(self, mutants: MutantSource) -> None:
        if self.programs:
            names = [ORIGINS, self.programs[mutants.case.case_id]]
            self._write(names, mutants.circuit, mutants)

    def _write(self, names: list[str], circuit: Circuit, mutants: MutantSource) -> None:
        path = f"{self.storage.join(self.folder, *names)}.qasm"
        mark = ExportMark(source_hash(mutants.case), _original_hash(mutants.sites))
        if self.storage.is_file(path):
            _check_replaceable(path, self._mark_of(path), [mark.source])
        self.storage.write(path, marked(write_qasm(circuit), path, mark).encode())


def _check_replaceable(path: str, mark: ExportMark | None, sources: Collection[str]) -> None:
    if mark is None:
        raise FileExistsError(f"{path} is in the way, and is not as an export of ours left it")
    if mark.source not in sources:
        raise FileExistsError(f"{path} is in the way, and was exported from another program's path")


@lru_cache(maxsize=8)
def _original_hash(original: Sites) -> str:
    return program_hash(write_qasm(original.circuit))


def why_not_exportable(mutants: MutantSource) -> str | None:
    try:
        _original_hash(mutants.sites)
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
