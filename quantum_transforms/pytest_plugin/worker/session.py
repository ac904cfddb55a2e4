"""A silent pytest session that collects the tests, and then runs them as it is told."""

import os
import time
from collections.abc import Callable, Generator, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from quantum_transforms.errors import describe
from quantum_transforms.pytest_plugin import pytest_internals
from quantum_transforms.pytest_plugin.messages import Outcome, Result, Setup, Test
from quantum_transforms.pytest_plugin.worker import PLUGIN_NAME
from quantum_transforms.pytest_plugin.worker.failures import Layout, outcome_of, worst_of
from quantum_transforms.pytest_plugin.worker.loading import Loader
from quantum_transforms.pytest_plugin.worker.project import real_path
from quantum_transforms.pytest_plugin.worker.randomness import seed_randomness

_OPTIONS = {
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "usepdb": False,
    "trace": False,
    "log_file": os.devnull,
    "basetemp": None,
    "maxfail": 0,
}


class WorkerSession:
    """With `files`, only those are collected."""

    __name__ = PLUGIN_NAME

    def __init__(self, setup: Setup, files: Sequence[str] = ()) -> None:
        self.setup, self.files = setup, files
        self.items: dict[Any, pytest.Item] = {}
        self.tests: list[Test] = []
        self.error = ""
        """Why the tests could not be collected."""
        self._num_cases: dict[pytest.Item, int] = {}
        self._errors: list[BaseException] = []
        self._reports: list[Any] = []

    def open(self, work: Callable[["WorkerSession"], None]) -> None:
        """Calls `work` once, even if the tests could not be collected."""
        self._work = [work]
        seed_randomness(self.setup.seed)
        code = pytest.main(list(self.setup.arguments), plugins=[self])
        if self._work:
            self.error = self.error or f"pytest could not start (exit code {int(code)})"
            work(self)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        vars(config.option).update(_OPTIONS)
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        if self.files:
            session.config.args[:], session.config.option.pyargs = self.files, False

        # Other plug-ins would write this session's results over the user's reports and caches.
        def is_conftest(plugin: Any) -> bool:
            return isinstance(plugin, ModuleType) and plugin.__name__.endswith("conftest")

        keep = partial(pytest_internals.keep_hook_from_plugins, session.config)
        keep("pytest_runtest_logreport", lambda plugin: plugin is self)
        keep("pytest_terminal_summary", lambda _: False)
        # This one may have to stop what the start of the session has started.
        keep("pytest_sessionfinish", is_conftest)

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, Any, Any]:
        made = yield
        if isinstance(made, list):
            self._num_cases |= dict.fromkeys(made, len(made))
        return made

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if isinstance(node, pytest.Collector) and not self.error:
            self.error = describe(call.excinfo.value.__cause__ or call.excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.session = session
        for item in session.items:
            indices = tuple(item.callspec.indices.values()) if hasattr(item, "callspec") else ()
            function = item.nodeid.partition("::")[2]
            function = function.partition("[")[0] if indices else function
            num_cases = self._num_cases.get(item, 1)
            self.tests.append(Test(str(item.path), function, indices, item.nodeid, num_cases))
            self.items[self.tests[-1].key] = item
        # A doctest's file is source, and not test code.
        files = {str(item.path) for item in session.items if isinstance(item, pytest.Function)}
        self.test_files = set(map(real_path, files))
        self._work.pop()(self)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: Any) -> None:
        # testtools hands pytest only the text of an exception, and calls every one a failure.
        if listen := getattr(getattr(item, "instance", None), "addOnException", None):
            listen(lambda raised: self._errors.append(raised[1]))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, Any]:
        report = yield
        is_told = self._errors and hasattr(getattr(item, "instance", None), "addOnException")
        if report.failed and call.excinfo and not is_told:
            self._errors.append(call.excinfo.value)
        return report

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._reports.append(report)

    def run(self, test: Test, next_test: Test | None, loader: Loader) -> Outcome:
        """The fixtures that `next_test` does not share end with it, and may fail it."""
        item, started = self.items.get(test.key), time.perf_counter()
        cases = [item] if item else []
        if item is None or self._num_cases.get(item, 1) != test.num_cases:
            # Its parameters come from the mutant, so they are not those that it had.
            cases = [each for key, each in self.items.items() if key[:2] == test.key[:2]]
        if not cases:
            return Outcome(Result.CRASHED, self.error or "the test was not collected")
        self.tear_down(cases[0])
        followers = [*cases[1:], next_test and self.items.get(next_test.key)]
        outcome = worst_of(
            [self._run(*each, loader) for each in zip(cases, followers, strict=True)]
        )
        return outcome._replace(seconds=time.perf_counter() - started)

    def _run(self, item: pytest.Item, next_item: pytest.Item | None, loader: Loader) -> Outcome:
        self._errors.clear()
        self._reports.clear()
        pytest_internals.run_again(item, next_item)
        if failed := next((each for each in self._reports if each.failed), None):
            root = Path(real_path(str(item.config.rootpath)))
            layout = Layout(root, self.test_files, self.setup.files, loader.mutated_files)
            outcomes = [outcome_of(each, layout, loader.mutant) for each in self._errors]
            # A strict `xfail` that passes is a failure without an exception.
            return worst_of(outcomes or [Outcome(Result.FAILED, failed.longreprtext[:200])])
        # The report of the test itself follows those of its subtests.
        calls = [each for each in self._reports if each.when == "call"]
        has_passed = calls and (calls[-1].passed or hasattr(calls[-1], "wasxfail"))
        return Outcome(Result.PASSED if has_passed else Result.SKIPPED)

    def tear_down(self, next_item: pytest.Item | None = None) -> None:
        if self.items:
            try:
                pytest_internals.tear_down(self.session, next_item)
            except (Exception, pytest.fail.Exception):
                # The fixture belongs to tests that are over, and is gone either way.
                return
