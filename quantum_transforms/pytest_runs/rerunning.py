"""Runs tests again, silently, while a marked function returns another circuit."""

import contextlib
import signal
from collections.abc import Iterator
from typing import Any, NamedTuple

import pytest
from _pytest.runner import runtestprotocol

from quantum_transforms import marking
from quantum_transforms.marking import Mark
from quantum_transforms.pytest_runs.calls import Target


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
        """Keeps the reports from the terminal and from other plug-ins, those of subtests too."""
        hook: Any = self.session.config.hook.pytest_runtest_logreport
        usual = hook.get_hookimpls()
        hook._hookimpls.clear()
        self.session.config.pluginmanager.register(self)
        try:
            yield
        finally:
            self.session._setupstate.teardown_exact(None)
            self.session.config.pluginmanager.unregister(self)
            hook._hookimpls[:] = usual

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
                if fixture.cached_result is not None:
                    fixture.finish(self.requests[fixture])

    def run(self, test: Any, timeout: float) -> Rerun:
        self.reports.clear()
        # Formatting a traceback takes longer than most tests do.
        test.repr_failure = test._repr_failure_py = lambda error, style=None: error.exconly()
        test._report_sections.clear()
        self.session._setupstate.teardown_exact(test)
        with self._time_limit(timeout):
            # With its parent as the next item, only the test's own fixtures are torn down.
            runtestprotocol(test, nextitem=test.parent)
        self.seconds_in_tests += sum(report.duration for report in self.reports)
        failed = next((report for report in self.reports if report.failed), None)
        return Rerun(
            failed and (failed.longreprtext.strip().splitlines() or ["it failed"])[0][:200],
            self._timed_out,
        )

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
