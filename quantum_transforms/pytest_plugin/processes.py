"""Starts worker processes, and holds one conversation with each. Nothing here knows of verdicts."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from quantum_transforms.errors import RunFailedError
from quantum_transforms.workers.threads import ONE_THREAD

# The first worker should not have to wait for these to be imported.
if TYPE_CHECKING:
    from quantum_transforms.pytest_plugin.messages import Job, Setup

_ENVIRONMENT = ONE_THREAD | {"QISKIT_PARALLEL": "FALSE", "PYTHONHASHSEED": "0"}
"""The user's own values win. With one hash seed, a set has one order in every worker."""
_SECONDS_TO_END = 1


class WorkerProcess:
    def __init__(self, connection: "Connection[Any, Any]") -> None:
        self.connection = connection
        self.process = psutil.Process(connection.recv())
        self.is_gone, self._first_size = False, 0

    def send(self, message: Any) -> None:
        with contextlib.suppress(OSError):
            self.connection.send(message)

    def receive(self, seconds: float | None = None) -> Any:
        """Raises `TimeoutError`, or `EOFError` if the process has gone."""
        try:
            if self.connection.poll(seconds):
                return self.connection.recv()
        except (OSError, EOFError) as error:
            self.is_gone = True
            raise EOFError from error
        raise TimeoutError

    def growth(self) -> int:
        """The bytes of memory that it has gained since this was first asked."""
        with contextlib.suppress(psutil.Error):
            size = self.process.memory_info().rss
            self._first_size = self._first_size or size
            return int(size - self._first_size)
        return 0

    def finish(self) -> None:
        """Gives it a moment to end its pytest session."""
        self.send(None)
        with contextlib.suppress(EOFError, TimeoutError):
            self.receive(_SECONDS_TO_END)

    def kill(self) -> None:
        self.is_gone = True
        kill_tree(self.process)


def kill_tree(process: psutil.Process) -> None:
    """With the processes that its tests have started."""
    with contextlib.suppress(psutil.Error):
        for each in (*process.children(recursive=True), process):
            with contextlib.suppress(psutil.Error):
                each.kill()


def describe_exit(code: int | None) -> str:
    if code is None or code >= 0:
        return "its process ended" + ("" if code is None else f" with code {code}")
    return f"its process was ended by a signal: {signal.strsignal(-code) or -code}"


class Starter:
    """Workers connect to a socket file in a folder that only this user can open.

    The first is started at once, and so has loaded pytest by the time that it is told its work.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.listener = folder, Listener()
        self.scratch = tempfile.TemporaryDirectory(prefix="mutate-", ignore_cleanup_errors=True)
        self.lock = threading.RLock()
        """Held from a start until its connection, so that no two are mixed up."""
        self._log = Path(self.scratch.name, "errors.log")
        self._started: list[subprocess.Popen[bytes]] = []
        self._connected: list[WorkerProcess] = []
        self._is_closed = False
        self._waiting = [self._launch()]

    def _launch(self) -> "subprocess.Popen[bytes]":
        # Unlike a plain `python -m`, this puts no folder of the user's before the standard library.
        command = [sys.executable, "-P", "-m", "quantum_transforms.pytest_plugin.worker"]
        with self._log.open("ab") as log:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                # Hypothesis would keep the mutants' counterexamples among the user's own.
                env=_ENVIRONMENT | dict(os.environ, HYPOTHESIS_STORAGE_DIRECTORY=self.scratch.name),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        self._started = [each for each in self._started if each.poll() is None] + [process]
        return process

    def set_up(self, setup: "Setup") -> None:
        """The first worker goes on to collect the tests, while the user's session runs them."""
        self.setup = setup
        self._tell(self._waiting[0], None)

    def _tell(self, process: "subprocess.Popen[bytes]", job: "Job | None") -> None:
        assert process.stdin is not None
        with contextlib.suppress(OSError), process.stdin:
            process.stdin.write(pickle.dumps((self.setup, self.listener.address, job)))

    def start(self, job: "Job | None" = None) -> WorkerProcess:
        """With a job, the worker runs that one from its very first import, and ends."""
        with self.lock:
            if self._is_closed:
                raise RunFailedError("it was stopped")
            if self._waiting:
                process = self._waiting.pop()
            else:
                self._tell(process := self._launch(), job)
            assert process.stdout is not None
            # The worker lets go of its output once it has connected, or when it fails to.
            with process.stdout:
                if process.stdout.read().endswith(b"connected"):
                    return self.accept()
        raise RunFailedError(f"a worker did not start: {self.last_words()}")

    def accept(self) -> WorkerProcess:
        self._connected = [each for each in self._connected if not each.is_gone]
        self._connected.append(process := WorkerProcess(self.listener.accept()))
        return process

    def last_words(self) -> str:
        lines = self._log.read_text(errors="replace").strip().splitlines()
        return " ".join(lines[-3:])[-500:] or "it gave no reason"

    def close(self) -> None:
        with self.lock:
            self._is_closed = True
        for process in self._connected:
            process.kill()
        while self._started:
            with (started := self._started.pop()):
                if started.poll() is None:
                    kill_tree(psutil.Process(started.pid))
        self.listener.close()
        self.scratch.cleanup()
