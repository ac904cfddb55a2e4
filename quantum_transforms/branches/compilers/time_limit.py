"""Ends a pass that loops. It counts the processor's time, so a busy machine ends none."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

FATAL_SIGNAL = signal.SIGVTALRM
"""Ends the process if the loop is in compiled code, where no exception can be raised."""

_PATIENCE_WITH_COMPILED_CODE = 3


class OutOfTime(BaseException):
    """No `Exception`, so that a pass which catches those cannot go on."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE_WITH_COMPILED_CODE * seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.setitimer(signal.ITIMER_PROF, 0)
