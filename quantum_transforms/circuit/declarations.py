"""The registers that a program's text declares, for work on the text as it was written."""

import re
from typing import NamedTuple

from quantum_transforms.circuit.source import without_comments

_DECLARATION = re.compile(
    r"\b([qc])reg\s+(\w+)\s*\[\s*(\d{1,100})\s*\]|\b(qubit|bit)\b\s*(?:\[\s*(\d{1,100})\s*\]\s*)?(\w+)\s*[;=]"
)
_VERSION = re.compile(r"\s*OPENQASM\s+(\d+)")
_ONLY_IN_VERSION_3 = re.compile(r"stdgates\.inc|^\s*(qubit|bit)\b", re.MULTILINE)


class Register(NamedTuple):
    """`size` is None for a single qubit or bit of OpenQASM 3, which takes no index."""

    name: str
    size: int | None
    is_quantum: bool

    @property
    def members(self) -> list[str]:
        return [self.name] if self.size is None else [f"{self.name}[{i}]" for i in range(self.size)]


def registers(text: str) -> list[Register]:
    """In order. Those whose size is not a plain number are missed."""
    return [
        Register(
            old_name or name,
            int(digits) if (digits := old_size or size) else None,
            (old + new)[0] == "q",
        )
        for old, old_name, old_size, new, size, name in _DECLARATION.findall(without_comments(text))
    ]


def is_version_3(text: str) -> bool:
    code = without_comments(text)
    version = _VERSION.match(code)
    return version[1] == "3" if version else bool(_ONLY_IN_VERSION_3.search(code))
