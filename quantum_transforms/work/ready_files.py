"""Finds ready-made mutants, and reads those of one slice."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import PurePosixPath

from quantum_transforms.cases.case import MutantFolder
from quantum_transforms.cases.programs import is_program, read_source
from quantum_transforms.circuit.edit import Change, change_between
from quantum_transforms.circuit.program import PHYSICAL
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError, UsageError
from quantum_transforms.mutation.export_mark import original_of, program_hash
from quantum_transforms.mutation.ready_made import FOLDER_PREFIX, MUTATED, ORIGINS
from quantum_transforms.seeds import digest
from quantum_transforms.settings import Settings
from quantum_transforms.storage import Storage
from quantum_transforms.work.dispatch import Dispatch
from quantum_transforms.work.experiment import load_parsers, parse_program
from quantum_transforms.work.packed import circuit_of, unpack
from quantum_transforms.work.slices import Subject
from quantum_transforms.work.workers import TaskError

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
    origins = list(filter(is_program, storage.walk(storage.join(root, ORIGINS))))
    files, mutated = mutant_files(storage, root), storage.join(root, MUTATED)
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
        if original_of(source.text) not in (None, original):
            raise UsageError(
                f"--mutants: {source.path} was exported from another version of {origin}. "
                "Export the mutants again, or restore the program."
            )
        return digest(source.text, source.includes, source.problem)

    # An object store answers many requests at once, and a disk gains nothing from threads.
    with ThreadPoolExecutor(_READS_AT_ONCE if "://" in folder else 1) as threads:
        return MutantFolder(folder, tuple(names), digest(list(threads.map(content_of, names))))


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
    loaded: dict[str, dict[int, Change]] = {}
    problems = {}
    for (key, source), result in zip(sources, read, strict=True):
        if isinstance(result, TaskError):
            problems[key] = f"{source.path}: {result}"
        elif isinstance(result, str):
            problems[key] = result
        else:
            for binding, change in result.items():
                loaded.setdefault(binding, {})[key] = change
    return subject._replace(loaded=loaded), problems


def _changes(
    sources: Sequence[tuple[int, Source]], program: bytes, settings: Settings
) -> list[dict[str, Change] | str]:
    """For each file, its change at each binding, or why it is no mutant of the original."""
    found: list[dict[str, Change] | str] = []
    for key, source in sources:
        try:
            found.append(
                {b: _change(key, source, program, b, settings) for b in unpack(program).angles}
            )
        except ProgramError as error:
            found.append(str(error))
    return found


def _change(key: int, source: Source, program: bytes, binding: str, settings: Settings) -> Change:
    original = circuit_of(program, binding)
    read = parse_program(source, settings.limits, json.loads(binding or "{}"))
    mutant = read.circuit
    if not (read.is_measured or unpack(program).program.is_measured or mutant.outputs):
        # A mutant that leaves a device's qubit idle is still measured where its original is.
        final = original.operations[original.body_length :]
        operations = mutant.operations[: mutant.body_length] + final
        mutant = replace(mutant, num_clbits=original.num_clbits, operations=operations)
    # Physical qubits are not declared, so their number is that of the last one used.
    if read.names.quantum and read.names.quantum[0].name == PHYSICAL:
        mutant = replace(mutant, num_qubits=max(mutant.num_qubits, original.num_qubits))
    if (mutant.num_qubits, mutant.width) != (original.num_qubits, original.width):
        raise ProgramError(
            f"{source.path}: it has other numbers of qubits or bits than its original."
        )
    return change_between(key, original, mutant)
