"""Lets one process at a time hold a run's folder, on any file system.

An object store has no locks, but lists a file as soon as it is written. So each process writes a
lease and then looks for others: of two that start together, at least one sees the other.
"""

import contextlib
import itertools
import secrets
import threading
import time
from collections.abc import Callable, Iterator

import fasteners

from quantum_transforms.errors import RunFailedError
from quantum_transforms.storage import Storage, is_local, is_partial

CheckHeld = Callable[[], None]
"""Raises `RunFailedError` if another process has taken the folder over."""

SECONDS_BETWEEN_RENEWALS = 3.0
_MISSED_RENEWALS = 5
_LOCK, _LEASES, _REVOKED = ".lock", ".leases", ".revoked"


@contextlib.contextmanager
def locked(storage: Storage, folder: str) -> Iterator[CheckHeld | None]:
    """Gives None if another process holds the folder."""
    if not is_local(folder):
        with _leased(storage, storage.join(folder, _LEASES)) as check:
            yield check
        return
    lock = fasteners.InterProcessLock(storage.join(folder, _LOCK))
    if not lock.acquire(blocking=False):
        yield None
        return
    try:
        yield lambda: None
    finally:
        lock.release()


@contextlib.contextmanager
def _leased(storage: Storage, leases: str) -> Iterator[CheckHeld | None]:
    own, is_over = storage.join(leases, secrets.token_hex(8)), threading.Event()

    def renew() -> None:
        for count in itertools.count(1):
            if is_over.wait(SECONDS_BETWEEN_RENEWALS):
                return
            with contextlib.suppress(OSError):
                storage.write(own, str(count).encode())

    def check() -> None:
        if storage.is_file(own + _REVOKED):
            raise RunFailedError("another process took the run over while this one was silent")

    storage.write(own, b"0")
    (renewing := threading.Thread(target=renew, daemon=True)).start()
    try:
        yield check if _outlasts_others(storage, leases, own) else None
    finally:
        is_over.set()
        renewing.join(SECONDS_BETWEEN_RENEWALS)
        with contextlib.suppress(OSError):
            storage.delete([own])


def _outlasts_others(storage: Storage, leases: str, own: str) -> bool:
    """A lease that is not renewed for a while is revoked. No two clocks are compared."""

    def others() -> dict[str, bytes]:
        listed, found = storage.walk(leases), {}
        for path in listed:
            is_void = path.endswith(_REVOKED) or path + _REVOKED in listed or is_partial(path)
            if path != own and not is_void:
                with contextlib.suppress(FileNotFoundError):
                    found[path] = storage.read(path)
        return found

    silent = others()
    end = time.monotonic() + _MISSED_RENEWALS * SECONDS_BETWEEN_RENEWALS
    while silent and time.monotonic() < end:
        time.sleep(SECONDS_BETWEEN_RENEWALS / 3)
        now = others()
        if any(now.get(path, count) != count for path, count in silent.items()):
            return False
        silent = {path: count for path, count in silent.items() if path in now}
    for path in silent:
        # The mark stays for good, since the lease's holder may only be asleep.
        storage.write(path + _REVOKED, b"revoked")
    return True
