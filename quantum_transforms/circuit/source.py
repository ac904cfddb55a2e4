"""A program's text, with everything needed to parse it on a machine that lacks the file."""

import re
from typing import NamedTuple

STANDARD_INCLUDES = ("qelib1.inc", "stdgates.inc", "hqslib1.inc", "hqslib1_dev.inc")

_STRING_OR_COMMENT = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_VERSION = re.compile(r"\A\s*OPENQASM\s+[\d.]+\s*;")
_INCLUDE = re.compile(r"""\binclude\s*["']([^"'\n]*)["']""")


class Source(NamedTuple):
    """`problem` says why the file could not be read; then there is no text."""

    path: str
    text: str = ""
    includes: tuple[tuple[str, str], ...] = ()
    problem: str | None = None
    flat: tuple[tuple[str, str], ...] = ()
    """In place of the text, for a circuit that was given in Python. For each set of parameter
    values, as `parameters_key` writes it: the program as JSON."""


def without_comments(text: str) -> str:
    """Keeps every line where it was."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def with_includes_inlined(source: Source) -> str:
    """The program as one text, for importers that cannot open its files."""
    # An included file may have a version line of its own, which a program has only at its start.
    bodies = {name: _VERSION.sub("", without_comments(text)) for name, text in source.includes}

    def inlined(text: str) -> str:
        statement = _INCLUDE.pattern + r"\s*;"
        return re.sub(
            statement,
            lambda found: inlined(bodies[found[1]]) if found[1] in bodies else found[0],
            without_comments(text),
        )

    return inlined(source.text) if bodies else source.text


def included_names(text: str) -> list[str]:
    """The user's own files that `text` includes."""
    names = _INCLUDE.findall(without_comments(text))
    return [name for name in names if name not in STANDARD_INCLUDES]
