"""A pool of worker processes, which sends each task to one that has what it needs loaded."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import loky

from quantum_transforms.workers.process import TaskError, WorkerProcess

_LOAD_TIMEOUT = 900


class WorkerSetup(NamedTuple):
    """A call that a process must have made once before a task: an import, say."""

    function: Callable[..., object]
    arguments: tuple[Hashable, ...] = ()


def _set_up(setup: WorkerSetup) -> None:
    """The result stays in the worker, since it may not survive the way back."""
    setup.function(*setup.arguments)


class _Member(WorkerProcess):
    """A process, with what the pool knows of it."""

    def __init__(self, verbose: bool) -> None:
        super().__init__(verbose)
        self.has: set[WorkerSetup] = set()
        self.busy = self.loading = False


class ShutDownError(RuntimeError):
    """The workers were stopped on purpose. Unlike a `TaskError`, this ends the run."""


class Workers:
    """Up to `size` processes, started as needed. Any thread may call."""

    def __init__(self, size: int, verbose: bool = False) -> None:
        self.size, self.verbose = size, verbose
        self._processes: list[_Member] = []
        self._changed = threading.Condition()
        self._closed = False
        self._load_time: dict[WorkerSetup, float] = {}
        self._waited: dict[WorkerSetup, float] = defaultdict(float)

    def call[Result](
        self,
        setups: list[WorkerSetup],
        timeout: float,
        function: Callable[..., Result],
        *args: Any,
    ) -> Result:
        """Runs a function in a process that has made the `setups`, which are not timed."""
        process, missing = self._acquire(setups)
        try:
            self._load(process, missing)
            result: Result = process.run(timeout, function, *args)
            return result
        except Exception:
            if self._closed:
                raise ShutDownError("the run was stopped") from None
            raise
        finally:
            with self._changed:
                process.busy = process.loading = False
                self._processes = [each for each in self._processes if each.alive]
                self._changed.notify_all()

    def _load(self, process: _Member, missing: list[WorkerSetup]) -> None:
        for index, setup in enumerate(missing):
            started = time.monotonic()
            try:
                process.run(_LOAD_TIMEOUT, _set_up, setup)
            except TaskError:
                process.has -= set(missing[index:])
                raise
            self._load_time[setup], self._waited[setup] = time.monotonic() - started, 0
        process.loading = False

    def _acquire(self, setups: list[WorkerSetup]) -> tuple[_Member, list[WorkerSetup]]:
        """Waits for a process that has the setups, until that has cost more than loading would."""
        with self._changed:
            while not self._closed:
                idle = [process for process in self._processes if not process.busy]
                if idle and (best := self._best(idle, setups)).has >= set(setups):
                    return self._take(best, setups)
                room = len(self._processes) < self.size
                holders = [process for process in self._processes if process.has >= set(setups)]
                overdue = all(self._waited[n] >= self._load_time.get(n, 1e9) for n in setups)
                if (idle or room) and (overdue or not holders):
                    return self._take(self._best_or_new(idle, setups), setups)
                in_vain = (idle or room) and not all(process.loading for process in holders)
                started = time.monotonic()
                self._changed.wait(0.05)
                for setup in setups if in_vain else ():
                    self._waited[setup] += time.monotonic() - started
        raise ShutDownError("the run was stopped")

    def _best(self, idle: list[_Member], setups: list[WorkerSetup]) -> _Member:
        return min(idle, key=lambda process: (len(set(setups) - process.has), len(process.has)))

    def _best_or_new(self, idle: list[_Member], setups: list[WorkerSetup]) -> _Member:
        if idle:
            return self._best(idle, setups)
        self._processes.append(_Member(self.verbose))
        return self._processes[-1]

    def _take(
        self, process: _Member, setups: list[WorkerSetup]
    ) -> tuple[_Member, list[WorkerSetup]]:
        missing = [setup for setup in setups if setup not in process.has]
        process.has.update(setups)
        process.busy, process.loading = True, bool(missing)
        for setup in missing:
            self._waited[setup] = 0
        return process, missing

    def rest(self) -> None:
        """Ends the idle processes, to free their memory. A later call starts new ones."""
        with self._changed:
            idle = [process for process in self._processes if not process.busy]
            self._processes = [process for process in self._processes if process.busy]
        for process in idle:
            process.stop()

    def close(self) -> None:
        """Ends every process at once, whatever it is doing."""
        with self._changed:
            self._closed = True
            processes = list(self._processes)
        for process in processes:
            process.stop()


_shared: dict[tuple[int, bool], Workers] = {}
_shared_lock = threading.Lock()
_pools_on_this_machine = 1


def available_cores() -> int:
    return int(loky.cpu_count())


def share_cores(pools: int) -> None:
    """A runner may start several processes on one machine, and each has a pool."""
    global _pools_on_this_machine
    _pools_on_this_machine = pools


def shared_workers(size: int | None, verbose: bool = False) -> Workers:
    """The workers of this process, which all its pipelines and threads use."""
    key = (size or max(1, available_cores() // _pools_on_this_machine), verbose)
    with _shared_lock:
        if key not in _shared:
            _shared[key] = Workers(*key)
        return _shared[key]


def rest_shared_workers() -> None:
    for workers in list(_shared.values()):
        workers.rest()


def close_shared_workers() -> None:
    """For the end of the process: later calls fail."""
    for workers in list(_shared.values()):
        workers.close()
