"""The user's pytest session: the tests as usual, and then their score."""

import contextlib
import gc
import sys
from collections.abc import Generator
from typing import Any

import pytest

from quantum_transforms.errors import RunFailedError, UsageError
from quantum_transforms.pytest_plugin.baseline import Baseline
from quantum_transforms.pytest_plugin.messages import Setup
from quantum_transforms.pytest_plugin.options import read_options
from quantum_transforms.pytest_plugin.pool import Pool
from quantum_transforms.pytest_plugin.processes import Starter
from quantum_transforms.pytest_plugin.progress import Progress
from quantum_transforms.pytest_plugin.pytest_internals import SUPPORTED_VERSIONS
from quantum_transforms.pytest_plugin.scoring import Scoring, choose_targets, run_baseline
from quantum_transforms.pytest_plugin.storing import refuse_finished_run
from quantum_transforms.pytest_plugin.targets import Target, marks_by_file
from quantum_transforms.records.summary import is_trustworthy, is_under
from quantum_transforms.report.terminal import summary_text
from quantum_transforms.workers.pool import available_cores


class MutationSession:
    def __init__(self, config: pytest.Config, starter: Starter) -> None:
        if pytest.version_tuple[0] not in SUPPORTED_VERSIONS:
            expected = " or ".join(map(str, SUPPORTED_VERSIONS))
            raise pytest.UsageError(
                f"--mutate: got pytest {pytest.__version__}, but expected version {expected}. "
                f"Install pytest<{SUPPORTED_VERSIONS.stop}."
            )
        self.config, self.import_path = config, tuple(sys.path)
        self.seconds: dict[str, float | None] = {}
        self.lines: list[str] = []
        self.has_failed = False
        try:
            self.options = read_options(config)
            refuse_finished_run(self.options)
            self.pool = self._start_pool(starter, frozenset(map(str, self.options.sources)))
            self.named = [Target.read(path, self.options) for path in self.options.sources]
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None

    def _start_pool(self, starter: Starter, files: frozenset[str]) -> Pool:
        starter.set_up(
            Setup(
                arguments=self._arguments_of_workers(),
                import_path=self.import_path,
                files=files,
                has_marks=self.options.uses_marks,
                scratch=starter.scratch.name,
                seed=self.options.settings.seed,
            )
        )
        return Pool(starter, self.options.settings.workers or available_cores())

    def _arguments_of_workers(self) -> tuple[str, ...]:
        """These take effect before a plug-in could change them, so they are given as flags."""
        given = self.config.invocation_params.args
        end = given.index("--") if "--" in given else len(given)
        # A worker has imported this package before pytest could rewrite it.
        own = ["-W", "ignore::pytest.PytestAssertRewriteWarning"]
        own += ["--capture=no"] if hasattr(self.config.option, "capture") else []
        own += ["--no-cov"] if hasattr(self.config.option, "no_cov") else []
        return (*given[:end], *own, *given[end:])

    def pytest_runtest_logreport(self, report: Any) -> None:
        taken = self.seconds.get(report.nodeid) or 0
        if report.when == "setup":
            self.seconds[report.nodeid] = report.duration if report.passed else None
        elif report.when == "call":
            has_passed = report.passed or hasattr(report, "wasxfail")
            self.seconds[report.nodeid] = taken + report.duration if has_passed else None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, Any]:
        result = yield
        try:
            if session.testsfailed:
                self.lines = ["No mutant was run: the tests must pass unmutated first."]
            elif any(taken is not None for taken in self.seconds.values()):
                # A test may have left this process in another folder.
                with contextlib.chdir(self.options.folder):
                    self._score()
            else:
                self.lines, self.has_failed = ["No mutant was run: no test has passed."], True
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None
        except (RunFailedError, OSError) as error:
            self.lines, self.has_failed = [f"No score: {error}"], True
        except KeyboardInterrupt:
            self.lines = ["Interrupted. Run the same command to go on from here."]
            raise
        finally:
            self.pool.close()
        return result

    def _baseline(self, progress: Progress) -> Baseline:
        baseline = run_baseline(self.pool, self.seconds, progress)
        marked = marks_by_file(baseline.marks).keys() if self.options.uses_marks else set()
        if marked <= baseline.project_files:
            return baseline
        # These are installed, and so got no probes before their marks were seen.
        self.pool.close()
        files = self.pool.starter.setup.files.union(marked)
        self.pool = self._start_pool(Starter(self.options.folder), files)
        return run_baseline(self.pool, self.seconds, progress)

    def _score(self) -> None:
        # Else this process goes through all of its frameworks' objects again and again as it ends.
        gc.collect()
        gc.freeze()
        progress = Progress(self.config.pluginmanager.get_plugin("terminalreporter"))
        baseline, threshold = self._baseline(progress), self.options.threshold
        targets = choose_targets(self.named, baseline, self.options)
        folder, summary = Scoring(self.pool, baseline, targets, self.options).run(progress)
        self.lines = summary_text(folder, summary).splitlines()
        # A change that touches no circuit has nothing to answer for.
        is_spared = self.options.since and not summary["mutation"]["mutants"]
        if is_low := is_under(summary, threshold) and not is_spared:
            self.lines.append(f"The score is under --mutate-fail-under {threshold:g}.")
        self.has_failed = is_low or not is_trustworthy(summary)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.has_failed and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.lines:
            terminalreporter.section("mutation score")
            terminalreporter.write_line("\n".join(self.lines))
