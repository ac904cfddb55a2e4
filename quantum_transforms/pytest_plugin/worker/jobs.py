"""Runs one job's tests in a session that is ready for them, and reports as it goes."""

import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any

from quantum_transforms import marking
from quantum_transforms.errors import without_addresses
from quantum_transforms.pytest_plugin import pytest_internals
from quantum_transforms.pytest_plugin.messages import (
    Findings,
    Job,
    Outcome,
    Result,
    Running,
    Test,
    Turn,
)
from quantum_transforms.pytest_plugin.worker.comparing import compare_circuits, keep_circuits
from quantum_transforms.pytest_plugin.worker.loading import Loader
from quantum_transforms.pytest_plugin.worker.project import project_modules, real_path
from quantum_transforms.pytest_plugin.worker.randomness import random_state, seed_randomness
from quantum_transforms.pytest_plugin.worker.recorder import Call, Recorder
from quantum_transforms.pytest_plugin.worker.session import WorkerSession

_MOST_RERUNS, _SECONDS_OF_RERUNS, _SECONDS_OF_RANDOM_RERUNS = 8, 0.03, 0.2


class JobRunner:
    def __init__(
        self, job: Job, loader: Loader, recorder: Recorder, send: Callable[[Any], None]
    ) -> None:
        self.job, self.loader, self.recorder, self.send = job, loader, recorder, send
        self.setup = loader.setup
        self.calls: list[tuple[Test | None, list[Call]]] = []

    def run(self, session: WorkerSession) -> None:
        self.calls.append((None, self.recorder.take_calls()))
        known, has_failed = set(sys.modules), False
        with tempfile.TemporaryDirectory(dir=self.setup.scratch, ignore_cleanup_errors=True) as tmp:
            if session.items:
                pytest_internals.use_temporary_folder(session.session.config, Path(tmp))
            for turn, following in zip_longest(self.job.turns, self.job.turns[1:]):
                self.send(outcome := self._take(session, turn, following))
                has_failed |= outcome.result.is_failure or not outcome.is_steady
                if outcome.result is Result.FAILED:
                    break
            self.send(Running(None))
            session.tear_down()
        findings = Findings(is_complete=True, reached=frozenset(self.recorder.reached))
        # Reading a circuit can run the user's code, as when a gate makes its definition.
        self.recorder.is_paused = True
        if self.job.is_baseline:
            findings = self._keep_baseline(findings, known)
        elif self.job.mutant and not has_failed:
            change, test = compare_circuits(self.setup.scratch, self.job.mutant, self.calls)
            findings = findings._replace(difference=change, seen_by=test)
        self.send(findings)

    def _keep_baseline(self, findings: Findings, known: set[str]) -> Findings:
        for test, calls in self.calls[1:] if self.job.turns else self.calls:
            keep_circuits(self.setup.scratch, test, calls)
        project = project_modules(self.loader.mutated_files)
        return findings._replace(
            marks=frozenset(marking.marks),
            project_files=frozenset(map(real_path, project.values())) | self.loader.mutated_files,
            new_libraries=tuple(
                name for name in list(sys.modules) if name not in known and name not in project
            ),
        )

    def _run_once(self, session: WorkerSession, test: Test, next_test: Test | None) -> Outcome:
        self.send(Running(test))
        return session.run(test, next_test, self.loader)

    def _run_again(self, session: WorkerSession, test: Test) -> Outcome:
        """With new fixtures, since the test may have changed a wide one."""
        session.tear_down()
        return self._run_once(session, test, None)

    def _take(self, session: WorkerSession, turn: Turn, following: Turn | None) -> Outcome:
        for test, next_test in pairwise((*turn.earlier, turn.test)):
            self._run_once(session, test, next_test)
        if not turn.earlier:
            seed_randomness(self.setup.seed, self.job.draw, turn.test.nodeid)
        before = random_state() if self.job.is_baseline else None
        outcome = self._run_once(session, turn.test, following and following.test)
        self.calls.append((turn.test, self.recorder.take_calls()))
        self.recorder.is_paused = True
        if (
            outcome.result.is_failure
            and without_addresses(outcome.message) not in turn.known_failures
        ):
            outcome = self._repeat_failure(session, turn, outcome)
        elif before and outcome.result is Result.PASSED:
            seconds = _SECONDS_OF_RERUNS if before == random_state() else _SECONDS_OF_RANDOM_RERUNS
            outcome = self._repeat_pass(session, turn.test, outcome, seconds)
        self.recorder.is_paused = False
        return outcome._replace(was_repeated=turn.repeats > 0)

    def _repeat_failure(self, session: WorkerSession, turn: Turn, first: Outcome) -> Outcome:
        """The random numbers go on from where they are, so a failure by luck shows."""
        for _ in range(turn.repeats):
            again = self._run_again(session, turn.test)
            if not again.result.is_failure:
                return first._replace(is_steady=False)
            is_same = without_addresses(again.message) == without_addresses(first.message)
            first = first._replace(repeated_exactly=is_same and first.repeated_exactly is not False)
        return first

    def _repeat_pass(
        self, session: WorkerSession, test: Test, first: Outcome, seconds: float
    ) -> Outcome:
        """A quick look for flakiness, which seeds could hide. One set of parameters is enough."""
        spent, is_due = 0.0, self.recorder.reached and not any(test.indices)
        for _ in range(_MOST_RERUNS if is_due and first.seconds < 5 * seconds else 0):
            again = self._run_again(session, test)
            if again.result.is_failure:
                return first._replace(is_steady=False)
            if (spent := spent + again.seconds) > seconds:
                break
        return first
