"""Tells a check that failed from code that only crashed."""

import ast
import doctest
import linecache
import re
import traceback
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import pytest

from quantum_transforms.errors import describe
from quantum_transforms.marking import plain_name
from quantum_transforms.mutation.source.module import FRAMEWORKS, Function, called_name, parse
from quantum_transforms.pytest_plugin.messages import Mutant, Outcome, Result
from quantum_transforms.pytest_plugin.worker.project import is_library, real_path

_TESTING_LIBRARY = re.compile(r"(^|[._])(test(ing|tools|_utils?)|unittest|pytest)($|[._])")
_HELPER_FILE = re.compile(r"test|helper|support|fixture")
_CHECKING_FUNCTION = re.compile(r"_*(assert|check|verify|expect)(_|[A-Z]|$)")
_COMPARING_PACKAGES = ("numpy", "scipy", "collections", "autograd")


class _Frame(NamedTuple):
    path: str
    line: int
    module: str
    function: str
    """The qualified name."""

    @property
    def is_of_a_testing_library(self) -> bool:
        return is_library(self.path) and bool(_TESTING_LIBRARY.search(self.module))

    @property
    def is_named_as_a_check(self) -> bool:
        return bool(_CHECKING_FUNCTION.match(self.function.rpartition(".")[2]))


class Layout(NamedTuple):
    """What is known of the project's files, by their real paths."""

    root: Path
    with_tests: Collection[str]
    named: Collection[str]
    """For mutation."""
    with_mutants: Collection[str]

    def is_test_code(self, file: str) -> bool:
        path = Path(file)
        if file in self.with_tests or path.name == "conftest.py":
            return True
        if file in self.named or is_library(file):
            return False
        folders = (each.name for each in path.parents if each.is_relative_to(self.root))
        if path.name.startswith("test_") or any(name in ("test", "tests") for name in folders):
            return True
        return file not in self.with_mutants and bool(_HELPER_FILE.search(path.stem))


def worst_of(outcomes: Iterable[Outcome]) -> Outcome:
    """A failed check outweighs a crash, and that outweighs a pass."""
    order = (Result.FAILED, Result.CRASHED, Result.PASSED, Result.SKIPPED)
    return min(outcomes, key=lambda each: order.index(each.result))


def outcome_of(error: BaseException, layout: Layout, mutant: Mutant | None) -> Outcome:
    # An exception group has the first of these, and a doctest with several failures the second.
    parts = getattr(error, "exceptions", None) or getattr(error, "failures", None)
    if isinstance(parts, list | tuple) and all(isinstance(part, BaseException) for part in parts):
        return worst_of(outcome_of(part, layout, mutant) for part in parts)
    if isinstance(error, doctest.DocTestFailure):
        return Outcome(Result.FAILED, f"expected {error.example.want!r}, got {error.got!r}"[:500])
    if isinstance(error, doctest.UnexpectedException):
        return Outcome(Result.CRASHED, describe(error.exc_info[1]))
    frames = [
        _Frame(
            real_path(frame.f_code.co_filename),
            line,
            str(frame.f_globals.get("__name__")),
            plain_name(frame.f_code.co_qualname),
        )
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    callers = [frame for frame in frames if layout.is_test_code(frame.path)]
    below = frames[len(frames) - frames[::-1].index(callers[-1]) :] if callers else frames[-1:]
    is_in_mutant = mutant is not None and any(
        (frame.path, frame.function) == (mutant.path, mutant.edit.function) for frame in frames
    )
    is_check = not is_in_mutant and (
        _is_raised_by_a_check(below, layout)
        if isinstance(error, AssertionError | pytest.fail.Exception)
        else _is_a_failed_comparison(error, callers, below)
    )
    return Outcome(Result.FAILED if is_check else Result.CRASHED, describe(error))


def _is_raised_by_a_check(below: Sequence[_Frame], layout: Layout) -> bool:
    """An `assert` in a framework, or in the code under test, is no check of the tests."""
    if not below or (below[0].is_named_as_a_check and below[0].path not in layout.with_mutants):
        return True
    is_of_libraries = all(is_library(each.path) and each.path not in layout.named for each in below)
    return is_of_libraries and below[-1].is_of_a_testing_library


def _is_a_failed_comparison(
    error: BaseException, callers: Sequence[_Frame], below: Sequence[_Frame]
) -> bool:
    """A result can be too wrong to compare: an outcome is missing, or a state has another size."""
    is_plain = isinstance(error, KeyError | IndexError | ValueError)
    if not is_plain or type(error).__module__.partition(".")[0] in FRAMEWORKS:
        return False
    for frame in below:
        if not (frame.is_of_a_testing_library or frame.module.startswith(_COMPARING_PACKAGES)):
            return False
    is_lookup = isinstance(error, KeyError) and not below
    return any(_is_checking(frame, or_about_to=False) for frame in callers) or (
        is_lookup and _is_checking(callers[-1], or_about_to=True)
    )


def _is_checking(frame: _Frame, or_about_to: bool) -> bool:
    def holds_line(node: ast.AST) -> bool:
        return getattr(node, "lineno", 0) <= frame.line <= getattr(node, "end_lineno", 0)

    tree = parse("".join(linecache.getlines(frame.path)))
    functions = (node for node in ast.walk(tree) if isinstance(node, Function) and holds_line(node))
    checks = (
        node
        for function in functions
        for node in ast.walk(function)
        if isinstance(node, ast.Assert | ast.Call)
        and (isinstance(node, ast.Assert) or _CHECKING_FUNCTION.match(called_name(node)))
    )
    return any(holds_line(each) or (or_about_to and each.lineno > frame.line) for each in checks)
