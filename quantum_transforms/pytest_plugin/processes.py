"""Starts worker processes, and holds one conversation with each. Nothing here knows of verdicts."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import Any

import psutil

from quantum_transforms.errors import RunFailedError
from quantum_transforms.pytest_plugin.messages import Job, Setup
from quantum_transforms.workers.threads import ONE_THREAD

_ENVIRONMENT = ONE_THREAD | {"QISKIT_PARALLEL": "FALSE", "PYTHONHASHSEED": "0"}
"""The user's own values win. With one hash seed, a set has one order in every worker."""
_SECONDS_TO_END = 1


class WorkerProcess:
    def __init__(self, connection: "Connection[Any, Any]") -> None:
        self.connection = connection
        self.process = psutil.Process(connection.recv())
        self._first_size = 0

    def send(self, message: Any) -> None:
        with contextlib.suppress(OSError):
            self.connection.send(message)

    def receive(self, seconds: float | None = None) -> Any:
        """Raises `TimeoutError`, or `EOFError` if the process has gone."""
        try:
            if self.connection.poll(seconds):
                return self.connection.recv()
        except OSError as error:
            raise EOFError from error
        raise TimeoutError

    def growth(self) -> int:
        """The bytes of memory that it has gained since this was first asked."""
        with contextlib.suppress(psutil.Error):
            size = self.process.memory_info().rss
            self._first_size = self._first_size or size
            return int(size - self._first_size)
        return 0

    def kill(self) -> None:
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
    """Workers connect to a socket file in a folder that only this user can open."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.listener = folder, Listener()
        self.lock = threading.RLock()
        """Held from a start until its connection, so that no two are mixed up."""
        self._started: list[subprocess.Popen[bytes]] = []
        self._is_closed = False

    def start(self, setup: Setup, job: Job | None = None) -> WorkerProcess:
        """With a job, the worker runs that one from its very first import, and ends."""
        # Unlike `python -m`, this puts no folder of the user's before the standard library.
        command = [sys.executable, "-P", "-m", "quantum_transforms.pytest_plugin.worker"]
        with self.lock, log_of(setup).open("ab") as log:
            if self._is_closed:
                raise RunFailedError("it was stopped")
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=_ENVIRONMENT | dict(os.environ),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
            self._started = [each for each in self._started if each.poll() is None] + [process]
            assert process.stdin is not None
            assert process.stdout is not None
            with process.stdout, contextlib.suppress(OSError), process.stdin:
                process.stdin.write(pickle.dumps((setup, job)))
                process.stdin.close()
                # The worker lets go of its output once it has connected, or when it fails to.
                if process.stdout.read().endswith(b"connected"):
                    return self.accept()
        raise RunFailedError(f"a worker did not start: {last_words(setup)}")

    def accept(self) -> WorkerProcess:
        return WorkerProcess(self.listener.accept())

    def close(self, is_orderly: bool) -> None:
        """In an orderly end, the workers get a moment to end their sessions."""
        with self.lock:
            self._is_closed = True
        for each in self._started:
            with contextlib.suppress(subprocess.TimeoutExpired):
                each.wait(_SECONDS_TO_END if is_orderly else 0)
            if each.returncode is None:
                kill_tree(psutil.Process(each.pid))
                each.wait()
        self.listener.close()


def log_of(setup: Setup) -> Path:
    return Path(setup.scratch, "errors.log")


def last_words(setup: Setup) -> str:
    lines = log_of(setup).read_text(errors="replace").strip().splitlines()
    return " ".join(lines[-3:])[-500:] or "it gave no reason"
