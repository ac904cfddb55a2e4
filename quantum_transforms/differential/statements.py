"""Cuts a program's text into pieces for the shrinker. Our reader judges what comes of it."""

import re
from collections.abc import Iterator, Sequence

from quantum_transforms.circuit.program import Register

NEUTRAL_NAME = re.compile(r"own\d+")
PLAIN_NUMBER = re.compile(r"-?(\d*\.?\d+(e[-+]?\d+)?|\w+)")

_NOT_OPERATIONS = re.compile(
    r"(OPENQASM|include|gate|opaque|[qc]reg|qubit|bit|barrier|const|for|let|def)\b"
)


def statements(code: str) -> list[str]:
    """Those at the top level, of a text without comments."""
    found, depth, start = [], 0, 0
    for mark in re.finditer(r"[;{}]", code):
        depth += {"{": 1, "}": -1, ";": 0}[mark[0]]
        if not depth and not re.match(r"\s*else\b", code[mark.end() : mark.end() + 80]):
            found.append(" ".join(code[start : mark.end()].split()))
            start = mark.end()
    return found


def angle_spans(code: str) -> Iterator[tuple[int, int]]:
    """Where each argument of each gate call is."""
    position = 0
    for call in re.finditer(r"(\bgate\s+)?\b(?!if\b)\w+\s*\(", code):
        if call.start() < position or call[1]:
            continue
        depth, start = 1, call.end()
        for mark in re.compile(r"[(),]").finditer(code, start):
            depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
            if not depth or (depth == 1 and mark[0] == ","):
                yield start, mark.start()
                start = position = mark.end()
            if not depth:
                break


def _whole_registers(declared: Sequence[Register]) -> re.Pattern[str]:
    names = "|".join(each.name for each in declared if each.size) or "(?!)"
    return re.compile(rf"\b({names})\b(?=\s*(?:[,;]|->|=[^=]))")


def is_broadcast(statement: str, declared: Sequence[Register]) -> bool:
    return not _NOT_OPERATIONS.match(statement) and bool(
        _whole_registers(declared).search(statement)
    )


def spelled_out(statement: str, declared: Sequence[Register]) -> list[str]:
    """A broadcast, as one statement for each index."""
    if not is_broadcast(statement, declared):
        return [statement]
    pattern = _whole_registers(declared)
    size = next(each.size for each in declared if each.name in pattern.findall(statement))
    return [pattern.sub(rf"\1[{index}]", statement) for index in range(size or 0)]
