"""The comment that ends an exported file. It says that we wrote the file, and of which program."""

import posixpath
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.source import without_comments
from quantum_transforms.seeds import digest

_MARK = "// Exported by quantum-transforms. Source: {}. Original: {}. Checksum: {}.\n"
_MARKED = re.compile(
    r"// Exported by quantum-transforms\. Source: (\w+)\. Original: (\w+)\. Checksum: \w+\.\s*\Z"
)


class ExportMark(NamedTuple):
    source: str
    """The `source_hash` of the case, which stays when its program is edited."""
    original: str
    """The `program_hash` of the exported program that the file is, or is a mutant of."""


def source_hash(case: Case) -> str:
    """Of the path as it was given, so that the same command writes the same files anywhere."""
    return digest(posixpath.normpath(case.source.path) if case.source else "grover")[:8]


def program_hash(text: str) -> str:
    """The same whatever a program's comments and spacing."""
    return digest("".join(without_comments(text).split()))[:16]


def marked(text: str, path: str, mark: ExportMark) -> str:
    name = PurePosixPath(path.replace("\\", "/")).name
    return text + _MARK.format(*mark, digest(name, text.split())[:16])


def mark_of(text: str) -> ExportMark | None:
    found = _MARKED.search(text)
    return ExportMark(found[1], found[2]) if found else None


def untouched_mark_of(text: str, path: str) -> ExportMark | None:
    """A file that somebody has edited or renamed since we wrote it is theirs, and has none."""
    if (found := _MARKED.search(text)) is None:
        return None
    mark = ExportMark(found[1], found[2])
    return mark if marked(text[: found.start()], path, mark).split() == text.split() else None
