"""Under `ReadCases`: from the user's matrix and paths to cases, with every check before a run."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from quantum_transforms.cases.case import Case, group_cases
from quantum_transforms.cases.matrix import (
    DEMO_MATRIX,
    default_case_id,
    numbered,
    parse_rows,
    read_matrix,
)
from quantum_transforms.cases.programs import find_programs, read_source
from quantum_transforms.cases.row import Row
from quantum_transforms.errors import UsageError
from quantum_transforms.limits import MAX_MATRIX_BYTES
from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS
from quantum_transforms.mutation.gate_operators import MUTANT_NAME_STARTS
from quantum_transforms.mutation.mutant_folders import find_mutant_folders
from quantum_transforms.settings import Settings
from quantum_transforms.storage import Storage
from quantum_transforms.verdicts.oracles.table import ORACLES

_MUTANT_NAMES = (*MUTANT_NAME_STARTS, *(name.replace(".", "_") for name in CONFIG_OPERATORS))


def load_cases(
    storage: Storage,
    settings: Settings,
    matrix: str | None = None,
    programs: Sequence[str] = (),
    rows: Iterable[Mapping[str, Any]] | None = None,
    mutants: str | None = None,
) -> list[Case]:
    """The cases of a matrix file or of `rows`, then of `programs`, then of the originals in a
    folder of ready-made `mutants` that no row tests. With none of these, the cases of the demo."""
    if matrix is not None and rows is not None:
        raise UsageError("got both a matrix file and rows. Give one of them.")
    listed: list[Row] = []
    if matrix is not None:
        listed = _beside(storage, _read_rows(storage, matrix), storage.parent(matrix), matrix)
    elif rows is not None or not (programs or mutants):
        given = map(dict, DEMO_MATRIX if rows is None else rows)
        listed = _beside(storage, parse_rows("the matrix", numbered(given)), "", "the matrix")
    identity = cache(storage.identity)
    folders = find_mutant_folders(storage, mutants) if mutants else {}
    paths = find_programs(storage, programs)
    _check_names([*paths, *folders, *(name for f in folders.values() for name in f.files)])
    tested = {identity(path) for path in (*paths, *(row.path for row in listed if row.path))}
    for path in [*paths, *(path for path in folders if identity(path) not in tested)]:
        blank = Row.model_validate({"circuit.path": path})
        listed.append(blank.changed({"test.case_id": default_case_id(len(listed))}))
    check_rows(listed, settings)
    source_of = cache(partial(read_source, storage))
    substitutes = tuple(
        (override.branch, source_of(_existing(storage, override.value, "--override")))
        for override in settings.override
        if override.column == "circuit.path"
    )
    folder_of = {identity(path): f._replace(path=identity(f.path)) for path, f in folders.items()}
    return [
        case._replace(substitutes=substitutes, folder=folder_of.get(identity(case.source.path)))
        if case.source
        else case
        for case in group_cases(_wanted(listed, settings), source_of, identity)
    ]


def _check_names(paths: Iterable[str]) -> None:
    for path in paths:
        try:
            path.encode()
        except UnicodeEncodeError:
            raise UsageError(
                f"the file name {path!a} is not UTF-8, so no record can hold it. Rename the file."
            ) from None


def _read_rows(storage: Storage, matrix: str) -> list[Row]:
    try:
        return read_matrix(
            matrix, storage.read(_existing(storage, matrix, "--matrix"), MAX_MATRIX_BYTES + 1)
        )
    except OSError as error:
        raise UsageError(f"--matrix: {matrix!r} cannot be read: {error}") from None


def _existing(storage: Storage, path: str, place: str) -> str:
    try:
        is_there = storage.is_file(path)
    except OSError as error:
        raise UsageError(f"{place}: {path!r} cannot be read: {error}") from None
    if not is_there:
        raise UsageError(f"{place}: {path!r} matches nothing. Expected a file. Check the path.")
    return path


def _beside(storage: Storage, rows: list[Row], folder: str, matrix: str) -> list[Row]:
    """The rows with each `circuit.path` taken from the matrix's folder."""
    found: dict[str, str] = {}
    for row in rows:
        if row.path is not None and row.path not in found:
            place = f"{matrix}, case {row.case_id!r}, circuit.path (relative to the matrix)"
            found[row.path] = _existing(
                storage, storage.join(folder, row.path.replace("\\", "/")), place
            )
    return [row.changed({"circuit.path": found[row.path]}) if row.path else row for row in rows]


def _wanted(rows: list[Row], settings: Settings) -> list[Row]:
    """`--operators none` runs controls only, and a row with `mut.applied` true is none."""
    wanted = [row for row in rows if settings.operators or not row.applied]
    if not wanted:
        raise UsageError("--operators none runs controls only, and every row has mut.applied true.")
    return wanted


def check_rows(rows: list[Row], settings: Settings) -> None:
    ids: set[str] = set()
    for row in rows:
        if row.case_id in ids:
            raise UsageError(f"test.case_id {row.case_id!r} is also that of a program. Rename it.")
        ids.add(row.case_id)
    for case_id in ids:
        base, _, name = case_id.rpartition("__")
        if base in ids and name.startswith(_MUTANT_NAMES):
            raise UsageError(
                f"test.case_id {case_id!r} may be that of a mutant of {base!r}. Rename it."
            )
    for override in settings.override:
        if not any(map(override.applies_to, rows)):
            raise UsageError(f"--override: no row has a use for the column {override.column!r}.")
    if ORACLES[settings.oracle].needs_expected and all(row.expected is None for row in rows):
        raise UsageError(
            f"--oracle {settings.oracle} judges by test.expected, and no row has one. Add that "
            "column to a --matrix, or choose another oracle."
        )
