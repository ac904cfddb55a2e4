"""Finds program files and reads them, with the files that they include."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from quantum_transforms.circuit.source import Source, included_names
from quantum_transforms.errors import ProgramError, UsageError
from quantum_transforms.limits import MAX_PROGRAM_BYTES
from quantum_transforms.storage import Storage

SUFFIXES = (".qasm", ".qasm2", ".qasm3")


def find_programs(storage: Storage, patterns: Iterable[str]) -> list[str]:
    """Files, the programs at any depth in folders, and the matches of globs: each path once."""
    found: dict[str, None] = {}
    for pattern in patterns:
        try:
            paths = _matching(storage, pattern)
        except OSError as error:
            raise UsageError(f"--programs: {pattern!r} cannot be read: {error}") from None
        if not paths:
            raise UsageError(
                f"--programs: {pattern!r} matches nothing. Expected an OpenQASM file, a folder "
                f"with {', '.join(SUFFIXES)} files, or a glob. Check the path."
            )
        found.update(dict.fromkeys(paths))
    return list(found)


def _matching(storage: Storage, pattern: str) -> list[str]:
    if storage.is_file(pattern):
        return [pattern]
    return list(filter(is_program, storage.walk(pattern))) or storage.match(pattern)


def is_program(path: str) -> bool:
    # macOS leaves a hidden twin of each file on foreign disks.
    return path.lower().endswith(SUFFIXES) and not PurePosixPath(path).name.startswith("._")


def read_source(storage: Storage, path: str) -> Source:
    """Never raises for a bad file: that costs its own case an ERROR, later."""
    try:
        text = _read_text(storage, path, MAX_PROGRAM_BYTES)
        return Source(path, text, tuple(_read_includes(storage, path, text).items()))
    except ProgramError as error:
        return Source(path, problem=str(error))


def _read_text(storage: Storage, path: str, allowance: int) -> str:
    try:
        data = storage.read(path, allowance + 1)
    except OSError as error:
        raise ProgramError(f"it cannot be read: {error}") from None
    if len(data) > allowance:
        raise ProgramError(f"it is larger than {MAX_PROGRAM_BYTES >> 20} MiB, which is the limit.")
    if b"\0" in data:
        raise ProgramError("it is binary or UTF-16. Expected OpenQASM text, saved as UTF-8.")
    # Only comments may hold other bytes, and they are dropped.
    return "\n".join(data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").split("\r"))


def _read_includes(storage: Storage, path: str, text: str) -> dict[str, str]:
    folder = storage.parent(path)
    includes: dict[str, str] = {}
    waiting, allowance = included_names(text), MAX_PROGRAM_BYTES - len(text)
    while waiting:
        name = waiting.pop()
        if name in includes:
            raise ProgramError(f"it includes {name!r} more than once. Remove the repeat.")
        parts = PurePosixPath(name.replace("\\", "/")).parts
        included = storage.join(folder, *parts) if parts else folder
        if {"/", ".."} & set(parts) or ":" in name or not storage.is_beside(included, folder):
            raise ProgramError(
                f"it includes {name!r}, which is not beside it. Copy that file into its folder."
            )
        try:
            includes[name] = _read_text(storage, included, allowance)
        except ProgramError as error:
            raise ProgramError(f"in its include {name!r}: {error}") from None
        allowance -= len(includes[name])
        waiting += included_names(includes[name])
    return includes
