"""Reads the mutants that are files. Beam's process has the file systems, and a worker parses."""

from collections.abc import Sequence

from quantum_transforms.cases.programs import read_source
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.packed import PackedProgram
from quantum_transforms.circuit.source import Source
from quantum_transforms.mutation.mutant_files import read_changes
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import WITH_PARSERS, Dispatch
from quantum_transforms.workers.process import TaskError


def with_files_read(
    target: MutationTarget, keys: Sequence[int], dispatch: Dispatch
) -> tuple[MutationTarget, dict[int, str]]:
    """The target with the changes of those mutants loaded, and why the others are invalid."""
    source = target.source
    paths = ((key, source.path_of(target.case, key)) for key in keys)
    files = [(key, read_source(dispatch.storage, path)) for key, path in paths if path]
    results = dispatch.call_for_each([WITH_PARSERS], _read, files, target.program)
    loaded: dict[str, dict[int, Change]] = {}
    problems = {}
    for (key, file), result in zip(files, results, strict=True):
        if isinstance(result, TaskError):
            problems[key] = f"{file.path}: {result}"
        elif isinstance(result, str):
            problems[key] = result
        else:
            for binding, change in result.items():
                loaded.setdefault(binding, {})[key] = change
    return target._replace(loaded=loaded), problems


def _read(
    files: Sequence[tuple[int, Source]], program: PackedProgram, settings: Settings
) -> list[dict[str, Change] | str]:
    return read_changes(files, program, settings.limits)
