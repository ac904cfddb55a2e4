"""A worker for each core. A job that hangs or brings its process down costs only itself."""

import contextlib
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from typing import Any, TypeVar

import psutil

from quantum_transforms.errors import RunFailedError
from quantum_transforms.pytest_plugin import messages
from quantum_transforms.pytest_plugin.messages import (
    Findings,
    Isolation,
    Job,
    Outcome,
    Ready,
    Result,
    Setup,
    Test,
)
from quantum_transforms.pytest_plugin.processes import (
    Starter,
    WorkerProcess,
    describe_exit,
    kill_tree,
    last_words,
)

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")

Limit = Callable[[Test], float]
"""The seconds that a test may take."""

_LEAST_SECONDS, _START_FACTOR = 10, 5
_MOST_GROWTH = 500 * 2**20
"""Libraries keep parts of each import of the project, so a process that is used again grows."""


@dataclass
class Reply:
    """It has an outcome for each turn that was taken, and for at least one."""

    outcomes: list[Outcome] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)
    isolation: Isolation = Isolation.FORK
    is_shared: bool = False


class Worker:
    """Starts its process when it first needs one, and again whenever that is lost."""

    def __init__(self, pool: "Pool", process: WorkerProcess | None = None) -> None:
        self.pool, self.process = pool, process
        self._num_preloaded = 0

    def discard_process(self) -> None:
        if self.process:
            self.process.kill()
        self.process, self._num_preloaded = None, 0

    def run(self, job: Job, limit: Limit) -> Reply:
        if job.isolation < Isolation.NEW_PROCESS:
            process = self._prepared()
            process.send(job)
            if reply := self._follow(process, job, limit):
                if reply.is_shared and process.growth() > _MOST_GROWTH:
                    self.discard_process()
                return reply
        process = self.pool.starter.start(self.pool.setup, job)
        try:
            return self._follow(process, job, limit) or Reply()
        finally:
            process.kill()

    def _prepared(self) -> WorkerProcess:
        if self.process is None:
            self.process = self.pool.starter.start(self.pool.setup)
            self.pool.await_ready(self.process)
        if new := tuple(self.pool.libraries[self._num_preloaded :]):
            self._num_preloaded += len(new)
            self.process.send(messages.Preload(new))
            try:
                self.process.receive()
            except EOFError:
                self.pool.libraries.clear()
                self.discard_process()
                return self._prepared()
        return self.process

    def _follow(self, process: WorkerProcess, job: Job, limit: Limit) -> Reply | None:
        """None if the job needs a new process."""
        reply, runner, seconds = Reply(), process.process, self.pool.start_limit
        is_declined, is_whole, mishap = False, False, None
        while True:
            try:
                message = process.receive(None if mishap else seconds)
            except TimeoutError:
                mishap = Outcome(Result.TIMED_OUT, f"it timed out after {seconds:.0f} s")
                kill_tree(runner)
                continue
            except EOFError:
                message = messages.Ended(None)
                if process is self.process:
                    self.discard_process()
            if isinstance(message, messages.Began):
                reply.isolation, reply.is_shared = message.isolation, message.is_shared
                with contextlib.suppress(psutil.Error):
                    runner = psutil.Process(message.pid)
            elif isinstance(message, messages.Running):
                seconds = limit(message.test) if message.test else self.pool.start_limit
                is_whole = message.test is None
            elif isinstance(message, Outcome):
                reply.outcomes.append(message)
            elif isinstance(message, Findings):
                reply.findings = message
            elif isinstance(message, messages.NeedsNewProcess):
                is_declined = True
            else:
                break
        if not is_whole and len(reply.outcomes) < len(job.turns):
            reply.outcomes.append(
                mishap or Outcome(Result.CRASHED, describe_exit(message.exit_code))
            )
        return None if is_declined else reply


class Pool:
    """The first worker starts at once, and so collects the tests while the user's session does."""

    def __init__(self, starter: Starter, setup: Setup) -> None:
        self.starter, self.setup = starter, setup
        self.libraries: list[str] = []
        """Those that tests import only when they run."""
        self.start_limit = 0.0
        self._first = starter.start(setup)
        self._workers: list[Worker] = []
        self._idle = queue.LifoQueue[Worker]()
        self._threads: ThreadPoolExecutor | None = None

    def await_ready(self, process: WorkerProcess) -> Ready:
        try:
            ready: Ready = process.receive()
        except EOFError:
            raise RunFailedError(
                f"a worker ended as it started: {last_words(self.setup)}"
            ) from None
        if ready.error:
            raise RunFailedError(f"a worker could not collect the tests: {ready.error}")
        return ready

    def open(self, size: int) -> Sequence[Test]:
        """Returns the tests."""
        ready = self.await_ready(self._first)
        self.start_limit = _LEAST_SECONDS + _START_FACTOR * ready.seconds
        self._workers = [Worker(self, self._first)]
        self._workers += (Worker(self, self._copy(ready)) for _ in range(size - 1))
        for worker in reversed(self._workers):
            self._idle.put(worker)
        # These threads last to the end, since Linux ends a worker with the thread that started it.
        self._threads = ThreadPoolExecutor(size)
        return ready.tests

    def _copy(self, ready: Ready) -> WorkerProcess | None:
        if not ready.can_fork:
            return None
        with self.starter.lock:
            self._first.send(messages.Split())
            return self.starter.accept()

    def map(
        self, work: Callable[[Worker, _Item], _Value], items: Sequence[_Item]
    ) -> Iterator[tuple[_Item, _Value]]:
        """In the order in which they finish."""

        def on_a_worker(item: _Item) -> tuple[_Item, _Value]:
            worker = self._idle.get()
            try:
                return item, work(worker, item)
            finally:
                self._idle.put(worker)

        assert self._threads is not None
        futures: list[Any] = [self._threads.submit(on_a_worker, item) for item in items]
        return (future.result() for future in as_completed(futures))

    def close(self) -> None:
        is_orderly = bool(self._workers) and self._idle.qsize() == len(self._workers)
        if self._threads:
            self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers if is_orderly else ():
            if worker.process:
                worker.process.send(None)
        self.starter.close(is_orderly)
