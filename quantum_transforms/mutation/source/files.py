"""Reads a Python file, and writes one mutant into it."""

import io
import tokenize
from importlib.util import decode_source
from pathlib import Path

from quantum_transforms.errors import UsageError
from quantum_transforms.mutation.source.module import Module
from quantum_transforms.mutation.source.mutants import edited_line


def read_module(path: Path) -> Module:
    """Raises `SyntaxError`, `ValueError` or `OSError`."""
    packages = [folder.name for folder in path.parents if (folder / "__init__.py").is_file()]
    return Module(decode_source(path.read_bytes()), packages[-1] if packages else "")


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def replace_line(path: Path, number: int, old: str, new: str) -> None:
    """Every other byte stays as it is, the encoding and the ends of the lines too."""
    data = path.read_bytes()
    encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    lines = io.StringIO(data.decode(encoding), newline="").readlines()
    found = lines[number - 1].strip() if number <= len(lines) else None
    if found != old:
        got = "the end of the file" if found is None else repr(found)
        raise UsageError(
            f"{path}:{number}: got {got}, but expected {old!r}. The file has changed since the "
            "run. Restore it, or score it again."
        )
    lines[number - 1] = edited_line(lines[number - 1], new)
    path.write_bytes("".join(lines).encode(encoding))
