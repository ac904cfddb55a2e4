"""All that is used of pytest's private API. Contract tests hold each function."""

import ast
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.assertion import rewrite

SUPPORTED_VERSIONS = range(8, 10)
"""The major versions of pytest. It is the user's own, so the plug-in checks it when it starts."""


def keep_hook_from_plugins(config: pytest.Config, name: str, keep: Callable[[Any], bool]) -> None:
    """Only the plug-ins that `keep` accepts are called for that hook from now on."""
    hook = getattr(config.hook, name)
    hook._hookimpls[:] = [each for each in hook.get_hookimpls() if keep(each.plugin)]


def tear_down(session: pytest.Session, next_test: pytest.Item | None) -> None:
    """Ends the fixtures that the next test does not share; with None, all of them."""
    session._setupstate.teardown_exact(next_test)


def run_again(test: Any, next_test: pytest.Item | None) -> None:
    """Runs a test, which may have run before. Its failure is reported as one line."""
    # Formatting a traceback takes longer than most tests do.
    test.repr_failure = test._repr_failure_py = lambda error, style=None: error.exconly()
    test._report_sections.clear()
    test.ihook.pytest_runtest_protocol(item=test, nextitem=next_test)


def use_temporary_folder(config: Any, folder: Path) -> None:
    """Makes `tmp_path` give folders within an empty one that exists."""
    if factory := getattr(config, "_tmp_path_factory", None):
        factory._basetemp = folder


def intercept_rewritten_imports(execute: Callable[[ModuleType, pytest.Config], bool]) -> None:
    """`execute` is offered each module whose asserts pytest rewrites, and says if it has run it."""
    usual = rewrite.AssertionRewritingHook.exec_module

    def exec_module(hook: Any, module: ModuleType) -> None:
        if not execute(module, hook.config):
            usual(hook, module)

    rewrite.AssertionRewritingHook.exec_module = exec_module  # type: ignore[method-assign, assignment]


def rewrite_asserts(tree: ast.Module, text: str, path: str, config: pytest.Config) -> None:
    rewrite.rewrite_asserts(tree, text.encode(), path, config)
