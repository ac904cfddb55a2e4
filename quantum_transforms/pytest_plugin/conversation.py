"""Follows one job in a worker process to its end, and ends it if it hangs."""

import contextlib
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import psutil

from quantum_transforms.pytest_plugin import messages
from quantum_transforms.pytest_plugin.messages import (
    Findings,
    Isolation,
    Job,
    Outcome,
    Result,
    Test,
)
from quantum_transforms.pytest_plugin.processes import WorkerProcess, describe_exit, kill_tree

Limit = Callable[[Test], float]
"""The seconds that a test may take."""

_SECONDS_OF_A_STALL = 0.2


class Reply(NamedTuple):
    outcomes: list[Outcome]
    """One for each turn that was taken. The first is always taken."""
    findings: Findings
    isolation: Isolation


class Conversation:
    """`start_limit` is the seconds for all that is no test, such as importing the project."""

    def __init__(self, process: WorkerProcess, job: Job, limit: Limit, start_limit: float) -> None:
        self.process, self.job, self.limit, self.start_limit = process, job, limit, start_limit
        self.runner, self.seconds = process.process, start_limit
        self.began = messages.Began(self.runner.pid, job.isolation, lacks_threads=False)
        self.outcomes, self.findings = list[Outcome](), Findings()
        self.is_declined = self.is_past_the_tests = self.has_timed_out = False

    def follow(self) -> Reply | None:
        """None if the job needs another kind of process."""
        while not isinstance(message := self._next(), messages.Ended):
            self._note(message)
        # A fork that hangs may only be waiting for a thread that it does not have.
        if self.is_declined or (self.has_timed_out and self.began.lacks_threads):
            return None
        if not self.is_past_the_tests and len(self.outcomes) < len(self.job.turns):
            self.outcomes.append(
                Outcome(Result.TIMED_OUT, f"it timed out after {self.seconds:.0f} s")
                if self.has_timed_out
                else Outcome(Result.CRASHED, describe_exit(message.exit_code))
            )
        return Reply(self.outcomes, self.findings, self.began.isolation)

    def _note(self, message: Any) -> None:
        if isinstance(message, messages.Began):
            self.began = message
            with contextlib.suppress(psutil.Error):
                self.runner = psutil.Process(message.pid)
        elif isinstance(message, messages.Running):
            self.seconds = self.limit(message.test) if message.test else self.start_limit
            self.is_past_the_tests = message.test is None
        elif isinstance(message, Outcome):
            self.outcomes.append(message)
        elif isinstance(message, Findings):
            self.findings = message
        else:
            self.is_declined = True

    def _next(self) -> Any:
        end, used = time.monotonic() + self.seconds, None
        while True:
            try:
                return self.process.receive(_SECONDS_OF_A_STALL)
            except EOFError:
                return messages.Ended(None)
            except TimeoutError:
                used_before, used = used, self._processor_time()
            if time.monotonic() > end or (self.began.lacks_threads and used == used_before):
                self.has_timed_out = True
                kill_tree(self.runner)
                end = time.monotonic() + self.start_limit

    def _processor_time(self) -> float:
        try:
            return float(sum(self.runner.cpu_times()))
        except psutil.Error:
            return time.monotonic()
