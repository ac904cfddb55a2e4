"""Tells a check that failed from code that only crashed."""

import ast
import linecache
import re
import traceback
from collections.abc import Collection, Sequence
from typing import NamedTuple

import pytest

from quantum_transforms.errors import describe
from quantum_transforms.mutation.source.module import FRAMEWORKS, Function, called_name, parse
from quantum_transforms.pytest_plugin.messages import Mutant, Outcome, Result
from quantum_transforms.pytest_plugin.worker.project import is_library, real_path

_TEST_MODULE = re.compile(r"(^|[._])(test(s|ing|tools|utils?)?|conftest|unittest|pytest)($|[._])")
_CHECKING_FUNCTION = re.compile(r"_*(assert|check|verify|expect_)")
_COMPARING_PACKAGES = ("numpy", "scipy", "collections", "autograd")


class _Frame(NamedTuple):
    path: str
    line: int
    module: str
    function: str
    """The qualified name."""

    @property
    def is_of_tests(self) -> bool:
        return bool(_TEST_MODULE.search(self.module))

    @property
    def checks(self) -> bool:
        return bool(_CHECKING_FUNCTION.match(self.function.rpartition(".")[2]))


def outcome_of(
    error: BaseException, test_file: str, mutant: Mutant | None, sources: Collection[str]
) -> Outcome:
    """`sources` are the files that were named for mutation."""
    if isinstance(error, BaseExceptionGroup):
        parts = [outcome_of(each, test_file, mutant, sources) for each in error.exceptions]
        return min(parts, key=lambda each: each.result is not Result.FAILED)
    frames = [
        _Frame(
            real_path(frame.f_code.co_filename),
            line,
            str(frame.f_globals.get("__name__")),
            frame.f_code.co_qualname.replace("<locals>.", ""),
        )
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    own = [
        index
        for index, frame in enumerate(frames)
        if frame.path == test_file or (frame.is_of_tests and not is_library(frame.path))
    ]
    is_in_mutant = mutant is not None and any(
        (frame.path, frame.function) == (mutant.path, mutant.edit.function) for frame in frames
    )
    caller, below = (frames[own[-1]], frames[own[-1] + 1 :]) if own else (None, frames[-1:])
    is_check = not is_in_mutant and (
        _is_raised_by_a_check(below, sources)
        if isinstance(error, AssertionError | pytest.fail.Exception)
        else _is_a_failed_comparison(error, [frames[index] for index in own], below)
    )
    place = (caller.path, caller.line) if caller else ("", 0)
    return Outcome(Result.FAILED if is_check else Result.CRASHED, describe(error), place=place)


def _is_raised_by_a_check(below: Sequence[_Frame], sources: Collection[str]) -> bool:
    """An `assert` in a framework, or in the code under test, is no check of the tests."""
    if not below or below[0].checks:
        return True
    if any(frame.path in sources for frame in below):
        return False
    return below[-1].is_of_tests or not is_library(below[-1].path)


def _is_a_failed_comparison(
    error: BaseException, callers: Sequence[_Frame], below: Sequence[_Frame]
) -> bool:
    """A result can be too wrong to compare: an outcome is missing, or a state has another size."""
    is_plain = isinstance(error, KeyError | IndexError | ValueError)
    if not callers or not is_plain or type(error).__module__.partition(".")[0] in FRAMEWORKS:
        return False
    if not all(each.is_of_tests or each.module.startswith(_COMPARING_PACKAGES) for each in below):
        return False
    is_lookup = isinstance(error, KeyError) and not below
    return any(_is_checking(frame, or_about_to=is_lookup) for frame in callers)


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
