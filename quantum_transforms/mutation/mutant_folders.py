"""Finds the folders of ready-made mutants, and identifies them by their content."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath

from quantum_transforms.cases.case import MutantFolder
from quantum_transforms.cases.programs import is_program, read_source
from quantum_transforms.errors import UsageError
from quantum_transforms.mutation.export_mark import mark_of, program_hash
from quantum_transforms.mutation.ready_made import FOLDER_PREFIX, MUTATED, ORIGINS
from quantum_transforms.seeds import digest
from quantum_transforms.storage import Storage

_READS_AT_ONCE = 32


def mutant_files(storage: Storage, root: str) -> dict[str, list[str]]:
    """By the name of each program's folder of mutants, the files in it."""
    mutated = storage.join(root, MUTATED)
    files: dict[str, list[str]] = {}
    for path in filter(is_program, storage.walk(mutated)):
        folder, _, name = path[len(mutated) + 1 :].replace("\\", "/").partition("/")
        files.setdefault(folder, []).append(name)
    return files


def find_mutant_folders(storage: Storage, root: str) -> dict[str, MutantFolder]:
    """By the path of each original program."""
    try:
        origins = list(filter(is_program, storage.walk(storage.join(root, ORIGINS))))
        files, mutated = mutant_files(storage, root), storage.join(root, MUTATED)
    except OSError as error:
        raise UsageError(f"--mutants: {root!r} cannot be read: {error}") from None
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
    return {
        origin: _identified(storage, origin, storage.join(mutated, name), files.get(name, []))
        for origin, name in folder_of.items()
    }


def _identified(storage: Storage, origin: str, folder: str, names: list[str]) -> MutantFolder:
    """Reads every file, since a size and a time can stay while the content changes."""
    original = program_hash(read_source(storage, origin).text)

    def content_of(name: str) -> str:
        source = read_source(storage, storage.join(folder, name))
        if (mark := mark_of(source.text)) and mark.original != original:
            raise UsageError(
                f"--mutants: {source.path} was exported from another version of {origin}. "
                "Export the mutants again, or restore the program."
            )
        return digest(source.text, source.includes, source.problem)

    # An object store answers many requests at once, and a disk gains nothing from threads.
    with ThreadPoolExecutor(_READS_AT_ONCE if "://" in folder else 1) as threads:
        return MutantFolder(folder, tuple(names), digest(list(threads.map(content_of, names))))
