"""What a program's text declares, for work on the text as it was written."""

import re

from quantum_transforms.circuit.program import Register
from quantum_transforms.circuit.source import without_comments

_DECLARATION = re.compile(
    r"\b[qc]reg\s+(\w+)\s*\[\s*(\d{1,100})\s*\]"
    r"|\b(?:qubit|bit)\b\s*(?:\[\s*(\d{1,100})\s*\]\s*)?(\w+)\s*[;=]"
)
_VERSION = re.compile(r"\s*OPENQASM\s+(\d+)")
_LIBRARY_OF_VERSION_2 = re.compile(r"""["'](qelib1|hqslib1|hqslib1_dev)\.inc["']""")
_SIGN_OF_VERSION_2 = re.compile(r"\b(qreg|opaque)\b")
_SIGN_OF_VERSION_3 = re.compile(
    r"stdgates\.inc|[@$]|=\s*measure\b|\b(qubit|bit)\s*(\[[^\]]*\]\s*|\s)\w+\s*[;=]"
    r"|[;}]\s*(const|def|for|input|let|while)\s+\w+[\s\[(]"
)


def registers(text: str) -> list[Register]:
    """Quantum and classical ones, in order. Those whose size is not a plain number are missed."""
    return [
        Register(old_name or name, int(digits) if (digits := old_size or size) else None)
        for old_name, old_size, size, name in _DECLARATION.findall(without_comments(text))
    ]


def is_version_3(text: str) -> bool:
    """A file without a version line is of version 3, unless all that it shows is of version 2."""
    code = without_comments(text)
    if version := _VERSION.match(code):
        return version[1] != "2"
    if _LIBRARY_OF_VERSION_2.search(code):
        return False
    return bool(_SIGN_OF_VERSION_3.search(code) or not _SIGN_OF_VERSION_2.search(code))
