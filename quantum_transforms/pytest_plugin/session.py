"""One run of `pytest --mutate`: the tests as usual, and then their score."""

import time
from collections import Counter
from collections.abc import Generator
from typing import Any

import pytest

from quantum_transforms import marking
from quantum_transforms.engines.selection import load_engines
from quantum_transforms.errors import UsageError
from quantum_transforms.mutation.gate_operators import GATE_OPERATORS
from quantum_transforms.pytest_plugin.calls import CallLog
from quantum_transforms.pytest_plugin.pytest_internals import SUPPORTED_VERSIONS, fixtures_of
from quantum_transforms.pytest_plugin.rerunning import Rerunner
from quantum_transforms.pytest_plugin.scoring import TargetScorer
from quantum_transforms.records.batch import Batch
from quantum_transforms.records.summary import PytestFacts, is_trustworthy, is_under
from quantum_transforms.report.terminal import summary_text
from quantum_transforms.settings import Settings
from quantum_transforms.validation import percentage

_OPTIONS = {
    "operators": "operators",
    "sample": "mutants_per_row",
    "seed": "seed",
    "run_id": "run_id",
}


class MutationSession:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        if pytest.version_tuple[0] not in SUPPORTED_VERSIONS:
            expected = " or ".join(map(str, SUPPORTED_VERSIONS))
            raise pytest.UsageError(
                f"--mutate: got pytest {pytest.__version__}, but expected version {expected}. "
                f"Install pytest<{SUPPORTED_VERSIONS.stop}."
            )
        given = {name: config.getoption(f"mutate_{flag}") for flag, name in _OPTIONS.items()}
        try:
            self.settings = Settings(
                **{name: value for name, value in given.items() if value is not None}
            )
        except UsageError as error:
            raise pytest.UsageError(f"--mutate: {error}") from None
        threshold = config.getoption("mutate_fail_under")
        try:
            self.threshold = None if threshold is None else percentage(threshold)
        except ValueError as error:
            raise pytest.UsageError(f"--mutate-fail-under: {error}") from None
        if others := set(self.settings.operators) - set(GATE_OPERATORS):
            raise pytest.UsageError(f"--mutate-operators: {others.pop()} is not a gate operator.")
        if config.getoption("numprocesses", None):
            raise pytest.UsageError("--mutate runs in one process. Add -n 0.")
        self.log = CallLog()
        self.requests: dict[Any, Any] = {}
        self.seconds: dict[str, float] = {}
        self.lines: list[str] = []
        self.is_rerunning = False
        self.has_failed = False
        marking.interceptors.append(self.log.note)

    def pytest_unconfigure(self) -> None:
        marking.interceptors.clear()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self.log.test = item
        return (yield)

    def pytest_runtest_teardown(self, item: Any) -> None:
        if not self.is_rerunning:
            self.log.note_cached_fixtures(item, fixtures_of(item))

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, Any]:
        self.requests[fixturedef] = request
        self.log.fixtures.append(fixturedef)
        try:
            return (yield)
        finally:
            self.log.fixtures.pop()

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" and report.passed and not hasattr(report, "wasxfail"):
            self.seconds[report.nodeid] = report.duration

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, Any]:
        result = yield
        marking.interceptors.clear()
        if session.testsfailed:
            self.lines = ["No mutant was run: the tests must pass unmutated first."]
        elif not self.log.targets and not self.config.getoption("collectonly"):
            self.lines, self.has_failed = (
                ["No test called a function that is marked with @mutate."],
                True,
            )
        elif not self.config.getoption("collectonly"):
            self._score(session)
        return result

    def _score(self, session: pytest.Session) -> None:
        load_engines()
        self.is_rerunning, started = True, time.perf_counter()
        rerunner, numbers = Rerunner(session, self.requests), Counter[str]()
        batches, flaky = list[Batch](), set[str]()
        with rerunner.silenced():
            for target in self.log.targets:
                name = target.mark.name
                scorer = TargetScorer(
                    target, f"{name}-{numbers[name]}", rerunner, self.seconds, self.settings
                )
                numbers[name] += 1
                batches += scorer.batches()
                flaky |= scorer.flaky
        facts: PytestFacts = {
            "flaky_tests": sorted(flaky),
            "seconds": time.perf_counter() - started,
            "seconds_in_tests": rerunner.seconds_in_tests,
        }
        notes = [
            f"{test} is flaky: it failed on a mutant, and then passed on it."
            for test in sorted(flaky)
        ]
        notes += [
            f"No test calls {mark.name}."
            for mark in dict.fromkeys(marking.marks)
            if mark.name not in numbers
        ]
        self._store(batches, notes, facts)

    def _store(self, batches: list[Batch], notes: list[str], facts: PytestFacts) -> None:
        # Beam takes seconds to import, and a run that ends early never needs it.
        from quantum_transforms.mutation_pipeline import store_batches

        try:
            folder = store_batches(
                batches, self.settings, self.config.getoption("mutate_output"), notes, facts
            )
        except UsageError as error:
            message = str(error).partition(", and add --reuse")[0].removesuffix(".")
            message = message.replace("--run_id", "--mutate-run-id")
            raise pytest.UsageError(f"{message.replace('--output', '--mutate-output')}.") from None
        summary, threshold = folder.summary(), self.threshold
        self.lines = summary_text(folder, summary).splitlines()
        if is_under(summary, threshold):
            self.lines.append(f"The score is under --mutate-fail-under {threshold:g}.")
        self.has_failed = is_under(summary, threshold) or not is_trustworthy(summary)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.has_failed and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.lines:
            terminalreporter.section("mutation score")
            terminalreporter.write_line("\n".join(self.lines))
