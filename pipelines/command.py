"""What every command does around its graph: exit codes, the run's folder, and a clean end."""

import contextlib
import logging
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from quantum_transforms.errors import OpenPortsError, RunFailedError, UsageError
from quantum_transforms.isolation import OPT_IN, isolated
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import preload
from quantum_transforms.workers.pool import close_shared_workers

OK, UNDER_THRESHOLD, BAD_USAGE, NOT_TRUSTWORTHY, UNFINISHED, INTERRUPTED = 0, 1, 2, 3, 4, 130

_ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
_process_is_ours = threading.Event()


def exit_code(command: Callable[[], int]) -> int:
    """Runs a command, and turns what users can cause into one message and a code."""
    try:
        return command()
    except OpenPortsError as error:
        print(f"error: {error}, {_restart_isolated()}. {OPT_IN}", file=sys.stderr)
        return BAD_USAGE
    except UsageError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_USAGE
    except (RunFailedError, OSError) as error:
        if logging.getLogger().isEnabledFor(logging.INFO):
            traceback.print_exc()
        print(f"error: the run did not finish: {error}", *_notes(error), sep="\n", file=sys.stderr)
        return UNFINISHED
    except MemoryError:
        print("error: the run did not finish: it ran out of memory.", file=sys.stderr)
        return UNFINISHED
    except KeyboardInterrupt as error:
        print("Interrupted.", *_notes(error), sep="\n", file=sys.stderr)
        return INTERRUPTED


def _restart_isolated() -> str:
    """Returns only if it cannot, and says why."""
    if not _process_is_ours.is_set():
        return "which only a command of its own can enter"
    for path in (each.rpartition("=")[2] for each in sys.argv[1:]):
        if os.path.exists(path) and Path(path).is_fifo():
            return f"where the command starts anew, and the pipe {path} is used up. Give a file"
    if command := isolated([sys.executable, *sys.orig_argv[1:]]):
        close_shared_workers()
        sys.stdout.flush()
        os.execvp(command[0], command)
    return "and this system gives none: `unshare --user --map-root-user --net true` fails"


def show(printer: Callable[..., None], *arguments: object) -> None:
    """Prints a summary. If nobody is reading, Rich would exit with a code of its own."""
    from rich.console import Console

    with contextlib.suppress(SystemExit):
        printer(*arguments, Console(highlight=False))


def _notes(error: BaseException) -> list[str]:
    return getattr(error, "__notes__", [])


def _interrupt_once(_number: int, _frame: object) -> NoReturn:
    """A terminal that closes sends two signals, and the second would break off the cancelling."""
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def run_and_exit(main: Callable[[], int]) -> NoReturn:
    """The whole life of a command's process."""
    _process_is_ours.set()
    # A job on a cluster must be cancelled too when the terminal closes, unless under `nohup`.
    for number in _ENDING_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _interrupt_once)
    try:
        code = main()
    except Exception:
        # Python's own exit code for this would say that the score is too low.
        traceback.print_exc()
        code = UNFINISHED
    finally:
        with contextlib.suppress(KeyboardInterrupt):
            close_shared_workers()
    if code not in (UNFINISHED, INTERRUPTED):
        sys.exit(code)
    # Beam's threads and processes may be waiting for a worker that will never answer.
    import psutil

    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.terminate()
    sys.stdout.flush()
    os._exit(code)


def preload_if_local(settings: Settings, beam_arguments: Sequence[str]) -> None:
    """Lets the workers import the frameworks while this process imports Beam."""
    if all(
        re.fullmatch(r"(--runner)?=?(direct(runner)?)?", each.lower()) for each in beam_arguments
    ):
        preload(settings)


def quiet_unless(verbose: bool) -> None:
    logging.basicConfig(level=logging.INFO if verbose else logging.CRITICAL, force=True)
    logging.captureWarnings(True)
    if not verbose:
        logging.disable(logging.ERROR)
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")
