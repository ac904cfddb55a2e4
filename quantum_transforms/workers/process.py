"""One worker process, and the words for each way in which its tasks can fail."""

import contextlib
import os
import re
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import loky

from quantum_transforms.errors import ProgramError, describe
from quantum_transforms.kernels.cache import cache_folder
from quantum_transforms.lifetime import end_with_parent
from quantum_transforms.workers.threads import ONE_THREAD

# A library that is loaded when no memory is left does not raise `MemoryError`.
_OUT_OF_MEMORY = re.compile(
    r"MemoryError|Cannot allocate memory|bad_alloc|failed to map segment|can't start new thread"
)


class TaskError(Exception):
    """A task raised, crashed or ran out of time. The message is a sentence that says which."""

    def __init__(self, message: str, timed_out: bool = False, crashed: bool = False) -> None:
        super().__init__(message)
        self.timed_out, self.crashed = timed_out, crashed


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


_starter = ThreadPoolExecutor(1)


class WorkerProcess:
    def __init__(self, verbose: bool) -> None:
        environment = dict(ONE_THREAD)
        environment["NUMBA_CACHE_DIR"] = str(cache_folder())
        # What some passes do depends on the order of a set, and a finding must come again.
        environment["PYTHONHASHSEED"] = "0"
        # loky would take the import of a framework for a leak, and restart the process.
        environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"
        self.executor = loky.ProcessPoolExecutor(
            1, initializer=_prepare_process, initargs=(os.getpid(), verbose), env=environment
        )
        # Linux takes the end of the thread that started a process for the death of its parent.
        _starter.submit(self.executor.submit, int).result()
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
