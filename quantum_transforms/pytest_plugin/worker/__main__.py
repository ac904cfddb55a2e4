"""A worker's life: it collects the tests once, and gives each job a clean state to run in."""

import builtins
import contextlib
import os
import pickle
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from importlib import import_module
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any, NoReturn

from quantum_transforms.lifetime import ask_kernel_to_end_with_parent, end_with_parent
from quantum_transforms.pytest_plugin import messages
from quantum_transforms.pytest_plugin.messages import (
    Began,
    Ended,
    Isolation,
    Job,
    Mutant,
    Ready,
    Setup,
)
from quantum_transforms.pytest_plugin.worker import project
from quantum_transforms.pytest_plugin.worker.jobs import JobRunner
from quantum_transforms.pytest_plugin.worker.loading import Loader
from quantum_transforms.pytest_plugin.worker.probes import RECORDER
from quantum_transforms.pytest_plugin.worker.recorder import Recorder
from quantum_transforms.pytest_plugin.worker.session import WorkerSession

# This allocator, which pandas brings, stops and restarts its thread around a fork.
_HARMLESS_THREADS = ("jemalloc_bg_thd",)


def can_fork() -> bool:
    """A fork has no thread but its own, and would wait for ever for a pool of Qiskit or JAX."""
    if sys.platform != "linux":
        return False
    names = []
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):
            names.append((task / "comm").read_text().strip())
    return sum(name not in _HARMLESS_THREADS for name in names) == 1


def _fork(work: Callable[[], None]) -> int:
    with warnings.catch_warnings(action="ignore"):
        pid = os.fork()
    if pid == 0:
        ask_kernel_to_end_with_parent()
        _exit_after(work)
    return pid


def _exit_after(work: Callable[[], None]) -> NoReturn:
    """The usual exit would run the handlers of every library, and wait for their threads."""
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


class Worker:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.folder, self.started = setup, os.getcwd(), time.monotonic()
        self.connection = self._connect()
        self.loader, self.recorder = Loader(setup), Recorder()
        self.is_used = False
        """Whether a job has run in this very process."""
        setattr(builtins, RECORDER, self.recorder)
        self.loader.install()

    def _connect(self) -> "Connection[Any, Any]":
        connection = Client(self.setup.address)
        connection.send(os.getpid())
        return connection

    def serve(self, session: WorkerSession) -> None:
        self.session = session
        # A `conftest.py` may have set variables that a library read when it was imported.
        self.environment = dict(os.environ)
        self._survey()
        seconds = time.monotonic() - self.started
        self.connection.send(Ready(tuple(session.tests), self.can_fork, seconds, session.error))
        self._take_requests()

    def _survey(self) -> None:
        self.can_fork = not self.is_used and can_fork()
        modules = project.project_modules(self.loader.mutated_files)
        self.can_reimport = project.can_be_imported_anew(modules)
        if self.can_fork:
            self.loader.find_functions()
        else:
            end_with_parent(os.getppid())

    def _take_requests(self) -> None:
        while (request := self.connection.recv()) is not None:
            if isinstance(request, messages.Split):
                _fork(self._serve_as_copy)
            elif isinstance(request, messages.Preload):
                self._preload(request.modules)
                self.connection.send(Ended(0))
            else:
                self.connection.send(Ended(self._run(request)))

    def _serve_as_copy(self) -> None:
        self.connection.close()
        self.connection = self._connect()
        self._take_requests()

    def _preload(self, names: tuple[str, ...]) -> None:
        if self.can_fork:
            for name in names:
                # Some modules are only put there by others, and cannot be imported by name.
                with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                    import_module(name)
            self._survey()

    def _run(self, job: Job) -> int:
        """Returns the exit code of the process that ran it."""
        if self.can_fork:
            pid = _fork(lambda: self._run_here(job))
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        self._run_here(job)
        self.is_used = True
        return 0

    def _run_here(self, job: Job) -> None:
        if not job.turns or (job.isolation is Isolation.FORK and self._swap_in(job.mutant)):
            self._begin(job, Isolation.FORK).run(self.session)
        elif self.can_reimport:
            for name in project.project_modules(self.loader.mutated_files):
                del sys.modules[name]
            os.chdir(self.folder)
            os.environ.clear()
            os.environ.update(self.environment)
            self.run_from_the_start(job, Isolation.REIMPORT)
        else:
            self.connection.send(messages.NeedsNewProcess())

    def run_from_the_start(self, job: Job, isolation: Isolation) -> None:
        self.recorder.reached.clear()
        tests = (test for turn in job.turns for test in (*turn.earlier, turn.test))
        files = list(dict.fromkeys(test.path for test in tests))
        WorkerSession(self.setup, files).open(self._begin(job, isolation).run)

    def _swap_in(self, mutant: Mutant | None) -> bool:
        """What has run already, as a module's own circuit has, is not changed by new code."""
        if not self.can_fork or mutant is None:
            return self.can_fork
        has_run = (mutant.path, mutant.edit.statement) in self.recorder.reached
        return not has_run and self.loader.swap_in(mutant)

    def _begin(self, job: Job, isolation: Isolation) -> JobRunner:
        self.connection.send(Began(os.getpid(), isolation, self.is_used))
        self.loader.mutant = mutant = job.mutant
        function = mutant and (mutant.path, mutant.edit.function_line)
        self.recorder.watched = function or job.is_baseline
        if job.turns:
            self.recorder.take_calls()
        return JobRunner(job, self.loader, self.recorder, self.connection.send)


def main() -> None:
    ask_kernel_to_end_with_parent()
    setup, job = pickle.load(sys.stdin.buffer)
    sys.path[:] = setup.import_path
    worker = Worker(setup)
    os.write(1, b"connected")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if job:
        end_with_parent(os.getppid())
        worker.run_from_the_start(job, Isolation.NEW_PROCESS)
        worker.connection.send(Ended(0))
    else:
        WorkerSession(setup).open(worker.serve)


if __name__ == "__main__":
    _exit_after(main)
