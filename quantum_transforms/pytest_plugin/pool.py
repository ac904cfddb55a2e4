"""A worker for each core. A job that hangs or brings its process down costs only itself."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed

from quantum_transforms.errors import RunFailedError
from quantum_transforms.pytest_plugin import messages
from quantum_transforms.pytest_plugin.conversation import Conversation, Limit, Reply
from quantum_transforms.pytest_plugin.messages import Isolation, Job, Ready, Test
from quantum_transforms.pytest_plugin.processes import Starter, WorkerProcess

_LEAST_SECONDS, _START_FACTOR = 10, 5
_MOST_GROWTH = 500 * 2**20
"""Libraries keep parts of each import of the project, so a process that is used again grows."""


class Worker:
    """One core's processes. Each starts when it is first needed, and again if it is lost."""

    def __init__(self, pool: "Pool", forking: WorkerProcess | None) -> None:
        self.pool, self.forking = pool, forking
        self.in_place: WorkerProcess | None = None
        """Borrowed from the pool for one item of work."""
        self._num_preloaded = 0

    def run(self, job: Job, limit: Limit) -> Reply:
        """In the cheapest kind of process that can run it."""
        reply, ready = None, self.pool.ready
        if job.isolation < Isolation.IN_PLACE and ready.can_fork:
            (process := self._forking()).send(job)
            reply = Conversation(process, job, limit, self.pool.start_limit).follow()
        can_run_in_place = ready.can_reimport or not job.turns
        if reply is None and job.isolation <= Isolation.IN_PLACE and can_run_in_place:
            reply = self._run_in_place(job._replace(isolation=Isolation.IN_PLACE), limit)
        if reply is None:
            process = self.pool.starter.start(job)
            reply = Conversation(process, job, limit, self.pool.start_limit).follow()
            process.kill()
        assert reply is not None
        return reply

    def _run_in_place(self, job: Job, limit: Limit) -> Reply | None:
        if self.in_place is None or self.in_place.is_gone:
            self.give_back()
            self.in_place = self.pool.reusable.borrow()
        self.in_place.send(messages.InPlace(job))
        return Conversation(self.in_place, job, limit, self.pool.start_limit).follow()

    def discard_used_process(self) -> None:
        if self.in_place:
            self.in_place.kill()

    def give_back(self) -> None:
        if self.in_place:
            if self.in_place.growth() > _MOST_GROWTH:
                self.in_place.kill()
            self.pool.reusable.give_back(self.in_place)
        self.in_place = None

    def _forking(self) -> WorkerProcess:
        if self.forking is None or self.forking.is_gone:
            self.forking, self._num_preloaded = self.pool.start_process()[0], 0
        if new := tuple(self.pool.libraries[self._num_preloaded :]):
            self._num_preloaded += len(new)
            self.forking.send(messages.Preload(new))
            try:
                self.forking.receive(self.pool.start_limit)
            except (EOFError, TimeoutError):
                self.pool.libraries.clear()
                self.forking.kill()
                return self._forking()
        return self.forking


class _Reusable:
    """The processes that run jobs in place. One takes seconds to start, so none is waited for."""

    def __init__(self, pool: "Pool", first: WorkerProcess, most: int) -> None:
        self.pool, self.num_startable = pool, most - 1
        self.idle = queue.SimpleQueue[WorkerProcess | BaseException]()
        self.idle.put(first)
        self._lock = threading.Lock()

    def borrow(self) -> WorkerProcess:
        with self._lock:
            if self.idle.empty() and self.num_startable:
                self.num_startable -= 1
                self._start_one()
        if isinstance(process := self.idle.get(), BaseException):
            self.idle.put(process)
            raise process
        return process

    def give_back(self, process: WorkerProcess) -> None:
        if process.is_gone:
            self._start_one()
        else:
            self.idle.put(process)

    def _start_one(self) -> None:
        def arrive(started: Future[tuple[WorkerProcess, Ready]]) -> None:
            self.idle.put(started.exception() or started.result()[0])

        self.pool.starting.submit(self.pool.start_process).add_done_callback(arrive)


class Pool:
    def __init__(self, starter: Starter, size: int) -> None:
        self.starter, self.size = starter, size
        self.libraries: list[str] = []
        """Those that tests import only when they run."""
        # These threads last to the end, since Linux ends a process with the thread that started it.
        self.starting, self._threads = ThreadPoolExecutor(size), ThreadPoolExecutor(size)
        self._workers: list[Worker] = []
        self._idle = queue.LifoQueue[Worker]()

    def start_process(self) -> tuple[WorkerProcess, Ready]:
        process = self.starter.start()
        try:
            ready: Ready = process.receive()
        except EOFError:
            raise RunFailedError(f"a worker ended early: {self.starter.last_words()}") from None
        if ready.error:
            raise RunFailedError(f"a worker could not collect the tests: {ready.error}")
        return process, ready

    def open(self) -> Sequence[Test]:
        """Returns the tests."""
        self._first, self.ready = self.start_process()
        self.start_limit = _LEAST_SECONDS + _START_FACTOR * self.ready.seconds
        self._workers = [Worker(self, self._copy_of(self._first)) for _ in range(self.size)]
        self.reusable = _Reusable(self, self._first, self.size)
        for worker in self._workers:
            self._idle.put(worker)
        return self.ready.tests

    def _copy_of(self, process: WorkerProcess) -> WorkerProcess | None:
        if not self.ready.can_fork:
            return None
        with self.starter.lock:
            process.send(messages.Split())
            return self.starter.accept()

    def map[Item, Value](
        self, work: Callable[[Worker, Item], Value], items: Sequence[Item]
    ) -> Iterator[tuple[Item, Value]]:
        """In the order in which they finish."""

        def on_a_worker(item: Item) -> tuple[Item, Value]:
            worker = self._idle.get()
            try:
                return item, work(worker, item)
            finally:
                worker.give_back()
                self._idle.put(worker)

        futures = [self._threads.submit(on_a_worker, item) for item in items]
        return (future.result() for future in as_completed(futures))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._workers and self._idle.qsize() == len(self._workers):
            # Its session may have started something that only its end stops.
            self._first.finish()
        self.starter.close()
        if self._workers:
            self.reusable.idle.put(RunFailedError("it was stopped"))
