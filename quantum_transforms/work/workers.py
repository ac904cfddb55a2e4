"""Worker processes, so that a framework that crashes or hangs takes nothing else with it.

They also give a local run all its cores, through pipes and with no listening port.
"""

import contextlib
import os
import re
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import loky

from quantum_transforms.errors import ProgramError, describe
from quantum_transforms.kernel_cache import cache_folder
from quantum_transforms.lifetime import end_with_parent

_Result = TypeVar("_Result")

Need = tuple[Hashable, ...]
"""A function and its arguments, which a process must have called once: an import, say."""

_LOAD_TIMEOUT = 900
# A library that is loaded when no memory is left does not raise `MemoryError`.
_OUT_OF_MEMORY = re.compile(
    r"MemoryError|Cannot allocate memory|bad_alloc|failed to map segment|can't start new thread"
)
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")


class TaskError(Exception):
    """A task raised, crashed or ran out of time. The message is a sentence that says which."""

    def __init__(self, message: str, timed_out: bool = False, crashed: bool = False) -> None:
        super().__init__(message)
        self.timed_out, self.crashed = timed_out, crashed


class ShutDownError(RuntimeError):
    """The workers were stopped on purpose. Unlike a `TaskError`, this ends the run."""


def _prepare_process(parent: int, verbose: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if not verbose:
        sink = os.open(os.devnull, os.O_WRONLY)
        os.dup2(sink, 1)
        os.dup2(sink, 2)
    with contextlib.suppress(OSError):
        # Out of memory, Linux should end this process and not the one that runs the pipeline.
        Path("/proc/self/oom_score_adj").write_text("1000")
    end_with_parent(parent)


def _guarded(function: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Any, Any]:
    try:
        return function(*args), None
    except ProgramError as error:
        return None, str(error)
    except BaseException as error:
        # As text, since a framework's exceptions may not survive the way back.
        return None, _describe_failure(describe(error))


def _describe_failure(cause: str) -> str:
    if _OUT_OF_MEMORY.search(cause):
        return f"It ran out of memory ({cause})."
    return f"It raised {cause}"


def _load(function: Callable[..., Any], *args: Any) -> None:
    function(*args)


_starter = ThreadPoolExecutor(1)


class _Process:
    def __init__(self, verbose: bool) -> None:
        environment = {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD}
        environment["NUMBA_CACHE_DIR"] = str(cache_folder())
        # loky would take the import of a framework for a leak, and restart the process.
        environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"
        self.executor = loky.ProcessPoolExecutor(
            1, initializer=_prepare_process, initargs=(os.getpid(), verbose), env=environment
        )
        # Linux takes the end of the thread that started a process for the death of its parent.
        _starter.submit(self.executor.submit, int).result()
        self.has: set[Need] = set()
        self.busy = self.loading = False
        self.alive = True

    def run(self, timeout: float, function: Callable[..., Any], *args: Any) -> Any:
        try:
            result, problem = self.executor.submit(_guarded, function, args).result(timeout)
        except TimeoutError:
            self.stop()
            message = f"It timed out after {timeout:g} s. Raise --timeout if it needs longer."
            raise TaskError(message, timed_out=True) from None
        except loky.BrokenProcessPool as error:
            self.stop()
            raise TaskError(_describe_crash(error), crashed=True) from None
        except MemoryError as error:
            # There was no room for the result on its way back.
            raise TaskError(_describe_failure(describe(error))) from None
        if problem is not None:
            raise TaskError(problem)
        return result

    def stop(self) -> None:
        self.alive = False
        self.executor.shutdown(kill_workers=True)


def _describe_crash(error: BaseException) -> str:
    # A task that fails while it is unpacked breaks the pool, whose own message blames pickling.
    if lines := str(error.__cause__ or "").strip('\n"').splitlines():
        return _describe_failure(lines[-1])
    report = str(error)
    code = re.search(r"exit codes of the workers are \{(.*?)\}", report)
    if code and "SIGKILL" in code[1]:
        return "Its process was killed (SIGKILL), most likely because it ran out of memory."
    if code and "SIGSEGV" in code[1]:
        return "Its process crashed with a segmentation fault (SIGSEGV)."
    return f"Its process crashed ({code[1] if code else report.splitlines()[0]})."


class Workers:
    """Up to `size` processes, started as needed. Any thread may call."""

    def __init__(self, size: int, verbose: bool = False) -> None:
        self.size, self.verbose = size, verbose
        self._processes: list[_Process] = []
        self._changed = threading.Condition()
        self._closed = False
        self._load_time: dict[Need, float] = {}
        self._waited: dict[Need, float] = defaultdict(float)

    def call(
        self, needs: list[Need], timeout: float, function: Callable[..., _Result], *args: Any
    ) -> _Result:
        """Runs a function in a process that has met its `needs`, which `timeout` does not count."""
        process, missing = self._acquire(needs)
        try:
            self._load(process, missing)
            result: _Result = process.run(timeout, function, *args)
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

    def _load(self, process: _Process, missing: list[Need]) -> None:
        for index, need in enumerate(missing):
            started = time.monotonic()
            try:
                process.run(_LOAD_TIMEOUT, _load, *need)
            except TaskError:
                process.has -= set(missing[index:])
                raise
            self._load_time[need], self._waited[need] = time.monotonic() - started, 0
        process.loading = False

    def _acquire(self, needs: list[Need]) -> tuple[_Process, list[Need]]:
        """Waits for a process that has the needs, until that has cost more than loading would."""
        with self._changed:
            while not self._closed:
                idle = [process for process in self._processes if not process.busy]
                if idle and (best := self._best(idle, needs)).has >= set(needs):
                    return self._take(best, needs)
                room = len(self._processes) < self.size
                holders = [process for process in self._processes if process.has >= set(needs)]
                overdue = all(self._waited[n] >= self._load_time.get(n, 1e9) for n in needs)
                if (idle or room) and (overdue or not holders):
                    return self._take(self._best_or_new(idle, needs), needs)
                in_vain = (idle or room) and not all(process.loading for process in holders)
                started = time.monotonic()
                self._changed.wait(0.05)
                for need in needs if in_vain else ():
                    self._waited[need] += time.monotonic() - started
        raise ShutDownError("the run was stopped")

    def _best(self, idle: list[_Process], needs: list[Need]) -> _Process:
        return min(idle, key=lambda process: (len(set(needs) - process.has), len(process.has)))

    def _best_or_new(self, idle: list[_Process], needs: list[Need]) -> _Process:
        if idle:
            return self._best(idle, needs)
        self._processes.append(_Process(self.verbose))
        return self._processes[-1]

    def _take(self, process: _Process, needs: list[Need]) -> tuple[_Process, list[Need]]:
        missing = [need for need in needs if need not in process.has]
        process.has.update(needs)
        process.busy, process.loading = True, bool(missing)
        for need in missing:
            self._waited[need] = 0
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


def available_cores() -> int:
    return int(loky.cpu_count())


def shared_workers(size: int | None, verbose: bool = False) -> Workers:
    """The workers of this process, which all its pipelines and threads use."""
    key = (size or available_cores(), verbose)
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
