"""All that is used of pytest's private API. Contract tests hold each function."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

SUPPORTED_VERSIONS = range(8, 10)
"""The major versions of pytest. It is the user's own, so the plug-in checks it when it starts."""


@contextmanager
def reports_only_to(config: pytest.Config, plugin: object) -> Iterator[None]:
    """Keeps test reports from the terminal and from other plug-ins, those of subtests too."""
    hook: Any = config.hook.pytest_runtest_logreport
    usual = hook.get_hookimpls()
    hook._hookimpls.clear()
    config.pluginmanager.register(plugin)
    try:
        yield
    finally:
        config.pluginmanager.unregister(plugin)
        hook._hookimpls[:] = usual


def tear_down(session: pytest.Session, next_test: pytest.Item | None) -> None:
    """Ends the fixtures that the next test does not share; with None, all of them."""
    session._setupstate.teardown_exact(next_test)


def run_again(test: Any) -> None:
    """Runs a test that has run before. Its failure is reported as one line."""
    # Formatting a traceback takes longer than most tests do.
    test.repr_failure = test._repr_failure_py = lambda error, style=None: error.exconly()
    test._report_sections.clear()
    # With its parent as the next item, only the test's own fixtures are torn down.
    runtestprotocol(test, nextitem=test.parent)


def fixtures_of(test: pytest.Item) -> set[Any]:
    """The definitions of all that a running test uses, those that were set up earlier too."""
    request = getattr(test, "_request", None)
    return set(request._fixture_defs.values()) if request else set()


def forget_value(fixture: Any, request: pytest.FixtureRequest) -> None:
    """Tears a fixture down, so that the next test sets it up again."""
    if fixture.cached_result is not None:
        fixture.finish(request)
