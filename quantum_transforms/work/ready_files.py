"""Finds ready-made mutants, and reads those of one slice."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from quantum_transforms.cases.case import MutantFolder
from quantum_transforms.cases.programs import is_program, read_source
from quantum_transforms.circuit.edit import Change, change_between
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError, UsageError
from quantum_transforms.mutation.ready_made import FOLDER_PREFIX, MUTATED, ORIGINS
from quantum_transforms.seeds import digest
from quantum_transforms.settings import Settings
from quantum_transforms.storage import Storage
from quantum_transforms.work.dispatch import Dispatch
from quantum_transforms.work.experiment import load_parsers, parse_program
from quantum_transforms.work.packed import unpack
from quantum_transforms.work.slices import Subject
from quantum_transforms.work.workers import TaskError


def find_mutant_folders(storage: Storage, root: str) -> dict[str, MutantFolder]:
    """By the path of each original program."""
    origins = list(filter(is_program, storage.walk(storage.join(root, ORIGINS))))
    stamps = storage.stamps(mutated := storage.join(root, MUTATED))
    files: dict[str, list[str]] = {}
    for path in filter(is_program, stamps):
        folder, _, name = path[len(mutated) + 1 :].replace("\\", "/").partition("/")
        files.setdefault(folder, []).append(name)
    if not origins or not files:
        raise UsageError(
            f"--mutants: {root!r} has no mutants. Expected {ORIGINS}/NAME.qasm, and its mutants in "
            f"{MUTATED}/{FOLDER_PREFIX}NAME/."
        )
    folder_of = {path: FOLDER_PREFIX + PurePosixPath(path).stem for path in origins}
    if orphans := sorted(files.keys() - set(folder_of.values())):
        raise UsageError(
            f"--mutants: {storage.join(mutated, orphans[0])} has no program in {ORIGINS}. Add it."
        )
    found = {}
    for origin, name in folder_of.items():
        folder, names = storage.join(mutated, name), tuple(files.get(name, ()))
        found[origin] = MutantFolder(
            folder, names, digest([stamps[f"{folder}/{each}"] for each in names])
        )
    return found


def with_files_read(
    subject: Subject, keys: Sequence[int], dispatch: Dispatch
) -> tuple[Subject, dict[int, str]]:
    """The subject with the changes of those mutants loaded, and why the others are invalid."""
    if not subject.folder or not keys:
        return subject, {}
    storage, folder = dispatch.storage, subject.folder
    sources = [
        (key, read_source(storage, storage.join(folder.path, folder.files[key]))) for key in keys
    ]
    read = dispatch.call_for_each([(load_parsers,)], _changes, sources, subject.program)
    loaded, problems = {}, {}
    for (key, source), result in zip(sources, read, strict=True):
        if isinstance(result, TaskError):
            problems[key] = f"{source.path}: {result}"
        elif isinstance(result, str):
            problems[key] = result
        else:
            loaded[key] = result
    return subject._replace(loaded=loaded), problems


def _changes(
    sources: Sequence[tuple[int, Source]], program: bytes, settings: Settings
) -> list[Change | str]:
    original = unpack(program)
    return [_change(key, source, original, settings) for key, source in sources]


def _change(key: int, source: Source, original: Circuit, settings: Settings) -> Change | str:
    """Or why the file is no mutant of the original."""
    try:
        mutant = parse_program(source, settings.limits)
    except ProgramError as error:
        return str(error)
    if (mutant.num_qubits, mutant.num_clbits) != (original.num_qubits, original.num_clbits):
        return f"{source.path}: it has other numbers of qubits or bits than its original."
    return change_between(key, original, mutant)
