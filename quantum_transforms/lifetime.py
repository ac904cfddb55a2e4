"""Keeps a helper process from outliving the one that started it, even after `kill -9`."""

import ctypes
import os
import signal
import sys
import threading
import time

_SET_PARENT_DEATH_SIGNAL = 1


def end_with_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    ask_kernel_to_end_with_parent()


def ask_kernel_to_end_with_parent() -> None:
    """Linux's own way, which needs no thread, and ends a process that hangs with the GIL held."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
