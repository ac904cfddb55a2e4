"""The comment that ends an exported file. It says that we wrote the file, and of which program."""

import re

from quantum_transforms.circuit.source import without_comments
from quantum_transforms.seeds import digest

_MARK = "// Exported by quantum-transforms. Original: {original}. Checksum: {checksum}.\n"
_MARKED = re.compile(r"// Exported by quantum-transforms\. Original: (\w+)\. Checksum: \w+\.\s*\Z")


def program_hash(text: str) -> str:
    """The same whatever a program's comments and spacing."""
    return digest("".join(without_comments(text).split()))[:16]


def marked(text: str, original: str) -> str:
    """`original` is the `program_hash` of the exported program that this is a mutant of."""
    return text + _MARK.format(original=original, checksum=digest(text.split())[:16])


def original_of(text: str) -> str | None:
    found = _MARKED.search(text)
    return found[1] if found else None


def is_untouched_export(text: str) -> bool:
    """A file that somebody has edited since we wrote it is theirs."""
    found = _MARKED.search(text)
    return bool(found and marked(text[: found.start()], found[1]).split() == text.split())
