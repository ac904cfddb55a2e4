"""A program's syntax tree, from the specification's own parser.

That parser takes a millisecond or two for each statement, and programs have up to 200,000. But
nearly all of them differ from an earlier one only in names and numbers. So each shape of statement,
such as `w(1) w[1];`, is parsed once, and its tree is filled in. The parser gets what is left of the
program, with a marker in place of each run of such statements.
"""

import contextlib
import io
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import openqasm3
from openqasm3 import ast
from openqasm3.parser import QASM3ParsingError

from quantum_transforms.circuit.qasm.dialects import MARK, NEW_KEYWORDS, OLD_KEYWORDS, respell
from quantum_transforms.circuit.source import without_comments
from quantum_transforms.errors import ProgramError

_KEYWORD = "|".join((*OLD_KEYWORDS, *NEW_KEYWORDS))
_NAME = re.compile(rf"(?<![\w.$#])(?:(?!(?:{_KEYWORD})\b)[^\W\d]\w*|\$\d+)")
_NUMBER = re.compile(r"(?<![\w.$])(?>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?![\w.])")
_TOKEN = re.compile(f"{_NUMBER.pattern}|{_NAME.pattern}")

# Strings, pragmas and annotations may hold anything.
_FREE_TEXT = r""""[^"\n]*"|'[^'\n]*'|(?:\bpragma\b|@[^\W\d])[^\n]*\n?"""
_SIMPLE_STATEMENT = re.compile(
    r"""(?<=[;{])(\s*+)(?!pragma\b)((?:[^;{}"'#@]++|@(?!\w))++;)(?!\s*else\b)|""" + _FREE_TEXT
)
_NEEDS_ITS_CONTEXT = re.compile(r"\b(break|continue|return|else)\b")
_HEAD_ON_ITS_OWN_LINE = re.compile(r"(if|for|while)\b[^\n]*\n")
_RUN = f"{MARK}run"

_CANNOT_RUN = {
    "extern": "`extern` functions are not supported: their code is not in the program. "
    "Write the function as a subroutine, with `def`.",
    **dict.fromkeys(
        ("defcalgrammar", "defcal", "cal"),
        "pulse-level calibrations (`defcalgrammar`, `defcal` and `cal`) are not supported. "
        "Define the gates with `gate`, and remove the calibrations.",
    ),
    # The parser would drop the operator.
    "measure": "a compound assignment from `measure` is not supported. Measure into a bit first.",
}
_UNSUPPORTED = re.compile(
    rf"{_FREE_TEXT}|\b(extern|defcalgrammar|defcal|cal)\b|(?:[-+*/&|^%]|<<|>>)=\s*(measure)\b"
)


class LineError(ProgramError):
    """A problem, with the line that it is on."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


@lru_cache(maxsize=8)
def parse(text: str, version: int) -> Sequence[Any]:
    """The statements of a file. Nodes are shared, so nothing may change them.

    Each statement that starts a line has a span. Raises `LineError`.
    """
    code = respell(without_comments(text), version)
    for found in _UNSUPPORTED.finditer(code) if version == 3 else ():
        if word := found[1] or found[2]:
            raise LineError(_CANNOT_RUN[word], 1 + code.count("\n", 0, found.start()))
    outline, runs = _lift_simple_statements(code)
    statements: list[Any] = _copy(_parse(outline.rstrip()), _leaf, runs)
    assert not runs, "a marker was not read as a statement"
    return statements


def _lift_simple_statements(code: str) -> tuple[str, dict[str, list[Any]]]:
    """The code with markers, and the statements that each marker stands for."""
    outline: list[str] = []
    runs: dict[str, list[Any]] = {}
    run: list[Any] = []
    line, copied = 1, 0
    for found in _SIMPLE_STATEMENT.finditer(code):
        gap, text = found.groups()
        if text is None:
            continue
        try:
            statement = _simple_statement(text)
        except LineError:
            # The parser will meet this in its place, and word the error there.
            break
        if statement is None:
            continue
        if found.start() > copied or not runs:
            runs[marker := f"{_RUN}{len(runs)}"] = run = []
            outline += [before := code[copied : found.start()], f"{marker};"]
            line += before.count("\n")
        line += (blank_lines := gap.count("\n"))
        run.append(_at_line(statement, line))
        line += (own_lines := text.count("\n"))
        outline.append("\n" * (blank_lines + own_lines))
        copied = found.end()
    return "".join([*outline, code[copied:]]), runs


@lru_cache(maxsize=2**14)
def _simple_statement(text: str) -> Any:
    """The tree of one statement, or None if it has to be parsed in its place."""
    template = _template(_NAME.sub("w", _NUMBER.sub("1", text)))
    if template is None:
        return None
    tokens = _TOKEN.findall(text)
    return _copy(template, lambda placeholder: _leaf(tokens[int(placeholder[1:])]), {})


@lru_cache(maxsize=2**12)
def _template(shape: str) -> Any:
    """The tree of a shape, with the identifiers w0, w1 and so on for its names and numbers."""
    if _NEEDS_ITS_CONTEXT.search(shape) or _HEAD_ON_ITS_OWN_LINE.match(shape):
        return None
    _parse(shape)
    numbers = count()
    try:
        (template,) = _parse(_TOKEN.sub(lambda _: f"w{next(numbers)}", shape))
    except LineError:
        return None
    placeholders: list[str] = []

    def note(name: str) -> Any:
        placeholders.append(name)
        return ast.Identifier(name)

    template = _copy(template, note, {}, spans=False)
    # What looked like a number may have been part of a longer literal.
    return template if len(placeholders) == next(numbers) else None


@lru_cache(maxsize=2**12)
def _leaf(token: str) -> Any:
    if token[0] not in "0123456789.":
        return ast.Identifier(token.removesuffix(MARK))
    return ast.IntegerLiteral(int(token)) if token.isdigit() else ast.FloatLiteral(float(token))


def _copy(
    tree: Any, leaf: Callable[[str], Any], runs: dict[str, list[Any]], spans: bool = True
) -> Any:
    """A tree with `leaf(name)` for each identifier, and each marker's run moved into its place."""
    kind = type(tree)
    if kind is ast.Identifier:
        return leaf(tree.name)
    if kind is tuple:
        return tuple(_copy(list(tree), leaf, runs, spans))
    if kind is list:
        copies = []
        for item in tree:
            if runs and (marker := _marker_of(item)) in runs:
                copies += runs.pop(marker)
            else:
                copies.append(_copy(item, leaf, runs, spans))
        return copies
    if not isinstance(tree, ast.QASMNode):
        return tree
    node: Any = object.__new__(kind)
    node.__dict__ = {
        name: value and _copy(value, leaf, runs, spans) for name, value in vars(tree).items()
    }
    if not spans:
        node.span = None
    return node


def _marker_of(node: Any) -> str:
    is_name = type(node) is ast.ExpressionStatement and type(node.expression) is ast.Identifier
    return node.expression.name if is_name else ""


def _at_line(statement: Any, line: int) -> Any:
    placed: Any = object.__new__(type(statement))
    placed.__dict__ = {**vars(statement), "span": ast.Span(line, 0, line, 0)}
    return placed


@lru_cache(maxsize=32)
def _parse(code: str) -> list[Any]:
    if not code:
        return []
    try:
        # ANTLR prints what it also raises.
        with contextlib.redirect_stderr(io.StringIO()):
            statements: list[Any] = openqasm3.parse(code).statements
    except QASM3ParsingError as error:
        raise _worded(error) from None
    return statements


def _worded(error: QASM3ParsingError) -> LineError:
    cause = error.__cause__.args[0] if error.__cause__ and error.__cause__.args else None
    token = getattr(cause, "offendingToken", None)
    if token is None:
        message = re.sub(r"^L\d+(:C\d+)?: ", "", str(error))
        return LineError(f"{message}.".replace(MARK, ""), error.line or 1)
    if token.text == "<EOF>" or token.text.startswith(_RUN):
        return LineError("a bracket is left open, or a semicolon is missing.", token.line)
    return LineError(
        f"unexpected {token.text.removesuffix(MARK)!r}. "
        "Check this statement and the end of the one before.",
        token.line,
    )
