"""Copies of this process, and whether one can be trusted to have all that it needs."""

import contextlib
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import psutil

from quantum_transforms.lifetime import ask_kernel_to_end_with_parent

CAN_FORK = sys.platform == "linux"
"""The system libraries of macOS may crash in a fork, and Windows has none."""

# This allocator, which pandas brings, stops and restarts its thread around a fork.
_HARMLESS_THREADS = ("jemalloc_bg_thd",)


def has_threads() -> bool:
    """A fork has no thread but its own, and would wait for ever for a pool of Qiskit or JAX."""
    names = []
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):
            names.append((task / "comm").read_text().strip())
    return sum(name not in _HARMLESS_THREADS for name in names) > 1


def _fork(work: Callable[[], object], *, ends_with_parent: bool = True) -> int:
    """Returns the id of the copy, which does the work and ends."""
    with warnings.catch_warnings(action="ignore"):
        pid = os.fork()
    if pid == 0:
        if ends_with_parent:
            ask_kernel_to_end_with_parent()
        exit_after(work)
    return pid


def run_in_a_fork(work: Callable[[], None]) -> int:
    """Returns its exit code. The processes that it has started and left are ended too."""

    def work_as_a_group() -> None:
        os.setpgid(0, 0)
        work()

    pid = _fork(work_as_a_group)
    # Until it is reaped, no other group can get its id.
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def fork_a_sibling(work: Callable[[], None]) -> None:
    """The copy is no child of this process, which may be killed with all its children.

    It ends with this one's parent. It looks for that on a timer, since it must have no thread.
    """
    parent = psutil.Process(os.getppid())

    def look(*_: object) -> None:
        with contextlib.suppress(psutil.Error):
            if parent.status() != psutil.STATUS_ZOMBIE:
                return
        os._exit(1)

    def watched_work() -> None:
        signal.signal(signal.SIGALRM, look)
        signal.setitimer(signal.ITIMER_REAL, 1, 1)
        work()

    os.waitpid(_fork(lambda: _fork(watched_work, ends_with_parent=False)), 0)


def exit_after(work: Callable[[], object]) -> NoReturn:
    """The usual exit would run the handlers of every library, and wait for their threads."""
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
