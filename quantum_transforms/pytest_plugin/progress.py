"""Says how far a long run has come, in a terminal and in a log alike."""

import time
from collections.abc import Callable
from typing import Any

_FIRST_SECONDS = 3
_SECONDS_IN_A_TERMINAL, _SECONDS_IN_A_LOG = 0.5, 30


class Progress:
    """A terminal gets one line that is written over, and a log gets a new one now and then."""

    def __init__(self, reporter: Any) -> None:
        self.reporter = reporter
        self._due = time.monotonic() + _FIRST_SECONDS

    def start(self, what: str, total: int) -> Callable[[], None]:
        """Returns what to call as each is done."""
        started, done = time.monotonic(), 0

        def tick() -> None:
            nonlocal done
            done += 1
            if self.reporter and (now := time.monotonic()) > self._due:
                left = (now - started) / done * (total - done)
                about = f"{left:.0f} s" if left < 120 else f"{left / 60:.0f} min"
                self._show(f"{done:,} of {total:,} {what}; about {about} left")

        return tick

    def _show(self, line: str) -> None:
        if self.reporter.isatty():
            self.reporter.ensure_newline()
            self.reporter.write(f"\r\x1b[K{line}", flush=True)
            self._due = time.monotonic() + _SECONDS_IN_A_TERMINAL
        else:
            self.reporter.write(f"\n{line}", flush=True)
            self._due = time.monotonic() + _SECONDS_IN_A_LOG
