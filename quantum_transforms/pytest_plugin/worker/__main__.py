"""A worker's life: it collects the tests once, and gives each job a clean state to run in."""

import builtins
import contextlib
import gc
import os
import pickle
import sys
import time
import warnings
from importlib import import_module
from multiprocessing.connection import Client, Connection
from typing import Any

from quantum_transforms.lifetime import ask_kernel_to_end_with_parent, end_with_parent
from quantum_transforms.pytest_plugin import messages
from quantum_transforms.pytest_plugin.messages import Began, Ended, Isolation, Job, Ready, Setup
from quantum_transforms.pytest_plugin.worker import project
from quantum_transforms.pytest_plugin.worker.forking import (
    CAN_FORK,
    exit_after,
    fork_a_sibling,
    has_threads,
    run_in_a_fork,
)
from quantum_transforms.pytest_plugin.worker.jobs import JobRunner
from quantum_transforms.pytest_plugin.worker.loading import Loader, Swaps
from quantum_transforms.pytest_plugin.worker.probes import RECORDER
from quantum_transforms.pytest_plugin.worker.recorder import Recorder
from quantum_transforms.pytest_plugin.worker.session import WorkerSession


class JobServer:
    def __init__(self, setup: Setup, address: str) -> None:
        self.setup, self.address = setup, address
        self.folder, self.started = os.getcwd(), time.monotonic()
        self.connection = self._connect()
        self.loader, self.recorder = Loader(setup), Recorder()
        self.has_threads = False
        self.is_used = False
        """Whether a job has run in this very process."""
        setattr(builtins, RECORDER, self.recorder)
        self.loader.install()

    def _connect(self) -> "Connection[Any, Any]":
        connection = Client(self.address)
        connection.send(os.getpid())
        return connection

    def serve(self, session: WorkerSession) -> None:
        # A `conftest.py` may have set variables that a library read when it was imported.
        self.session, self.environment = session, dict(os.environ)
        self._survey()
        seconds = time.monotonic() - self.started
        tests = tuple(session.tests)
        self.connection.send(Ready(tests, CAN_FORK, self.can_reimport, seconds, session.error))
        self._take_requests()

    def _survey(self) -> None:
        self.has_threads |= CAN_FORK and has_threads()
        modules = project.project_modules(self.loader.mutated_files)
        self.can_reimport = project.can_be_imported_anew(modules)
        gc.unfreeze()
        self.loader.find_functions()
        # The collector would write to every object, and so make each fork copy all its memory.
        gc.freeze()

    def _take_requests(self) -> None:
        while (request := self.connection.recv()) is not None:
            if isinstance(request, messages.Split):
                fork_a_sibling(self._serve_as_copy)
            elif isinstance(request, messages.Preload):
                self._preload(request.modules)
                self.connection.send(Ended(0))
            elif isinstance(request, messages.InPlace):
                self._run_in_place(request.job)
                self.connection.send(Ended(0))
            else:
                self.connection.send(Ended(self._run_in_a_fork(request)))

    def _serve_as_copy(self) -> None:
        self.connection.close()
        self.connection = self._connect()
        with contextlib.suppress(EOFError):
            self._take_requests()

    def _preload(self, names: tuple[str, ...]) -> None:
        for name in names:
            # Some modules are only put there by others, and cannot be imported by name.
            with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                import_module(name)
        self._survey()

    def _run_in_a_fork(self, job: Job) -> int:
        """Returns the fork's exit code."""
        swaps = self._swaps_for(job)

        def work() -> None:
            if swaps is None:
                self._reimport_and_run(job)
                return
            for function, code in swaps:
                function.__code__ = code
            self._begin(job, Isolation.FORK).run(self.session)

        return run_in_a_fork(work)

    def _swaps_for(self, job: Job) -> Swaps | None:
        """None if new code is not enough, as when a module's own circuit has been built already."""
        if job.reimports or job.mutant is None:
            return None if job.reimports else []
        has_run = (job.mutant.path, job.mutant.edit.statement) in self.recorder.reached
        return None if has_run else self.loader.swaps_for(job.mutant)

    def _run_in_place(self, job: Job) -> None:
        if not self.is_used:
            end_with_parent(os.getppid())
        self.has_threads = False
        if job.turns:
            self._reimport_and_run(job)
        else:
            self._begin(job, Isolation.IN_PLACE).run(self.session)
        self.is_used = True

    def _reimport_and_run(self, job: Job) -> None:
        if not self.can_reimport:
            self.connection.send(messages.Declined())
            return
        for name in project.project_modules(self.loader.mutated_files):
            del sys.modules[name]
        os.chdir(self.folder)
        os.environ.clear()
        os.environ.update(self.environment)
        self.run_from_the_start(job, max(job.isolation, Isolation.REIMPORT))

    def run_from_the_start(self, job: Job, isolation: Isolation) -> None:
        self.recorder.reached.clear()
        tests = (test for turn in job.turns for test in (*turn.earlier, turn.test))
        files = list(dict.fromkeys(test.path for test in tests))
        WorkerSession(self.setup, files).open(self._begin(job, isolation).run)

    def _begin(self, job: Job, isolation: Isolation) -> JobRunner:
        self.connection.send(Began(os.getpid(), isolation, self.has_threads))
        self.loader.mutant = mutant = job.mutant
        self.recorder.only_function = mutant and (mutant.path, mutant.edit.function_line)
        self.recorder.is_paused = not (mutant or job.is_baseline)
        if job.turns:
            self.recorder.take_calls()
        return JobRunner(job, self.loader, self.recorder, self.connection.send)


def main() -> None:
    ask_kernel_to_end_with_parent()
    setup, address, job = pickle.load(sys.stdin.buffer)
    sys.path[:] = setup.import_path
    worker = JobServer(setup, address)
    os.write(1, b"connected")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if job:
        end_with_parent(os.getppid())
        worker.run_from_the_start(job, Isolation.NEW_PROCESS)
        worker.connection.send(Ended(0))
    else:
        WorkerSession(setup).open(worker.serve)


if __name__ == "__main__":
    exit_after(main)
