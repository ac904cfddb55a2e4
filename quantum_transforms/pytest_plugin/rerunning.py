"""Runs tests again, silently, while a marked function returns another circuit."""

import contextlib
import signal
from collections.abc import Iterator
from typing import Any, NamedTuple

import pytest

from quantum_transforms import marking
from quantum_transforms.marking import Mark
from quantum_transforms.pytest_plugin.calls import Target
from quantum_transforms.pytest_plugin.pytest_internals import (
    forget_value,
    reports_only_to,
    run_again,
    tear_down,
)


class Rerun(NamedTuple):
    failure: str | None
    """The first line of the error, if the test failed."""
    timed_out: bool = False


class _TimeoutError(BaseException):
    """No `Exception`, so that a test's own retry loop does not swallow it."""


class Rerunner:
    def __init__(self, session: pytest.Session, requests: dict[Any, Any]) -> None:
        self.session, self.requests = session, requests
        self.reports: list[Any] = []
        self.calls = 0
        self.seconds_in_tests = 0.0
        self._timed_out = False

    @contextlib.contextmanager
    def silenced(self) -> Iterator[None]:
        with reports_only_to(self.session.config, self):
            try:
                yield
            finally:
                tear_down(self.session, None)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reports.append(report)

    @contextlib.contextmanager
    def returning(self, target: Target, circuit: Any) -> Iterator[None]:
        def swap(mark: Mark, returned: Any) -> Any:
            if not target.is_(mark, returned):
                return returned
            self.calls += 1
            return circuit.copy()

        self.calls = 0
        marking.interceptors.append(swap)
        try:
            yield
        finally:
            marking.interceptors.pop()
            for fixture in target.fixtures:
                forget_value(fixture, self.requests[fixture])

    def run(self, test: Any, timeout: float) -> Rerun:
        self.reports.clear()
        tear_down(self.session, test)
        with self._time_limit(timeout):
            run_again(test)
        self.seconds_in_tests += sum(report.duration for report in self.reports)
        failed = next((report for report in self.reports if report.failed), None)
        if failed is None:
            return Rerun(None, self._timed_out)
        lines = failed.longreprtext.strip().splitlines() or ["it failed"]
        return Rerun(lines[0][:200], self._timed_out)

    @contextlib.contextmanager
    def _time_limit(self, seconds: float) -> Iterator[None]:
        """A mutant can keep a repeat-until-success loop going for ever."""

        def expire(*_: object) -> None:
            self._timed_out = True
            raise _TimeoutError

        self._timed_out = False
        if not hasattr(signal, "setitimer"):
            yield
            return
        usual = signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, usual)
