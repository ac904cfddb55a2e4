"""What every command does around its graph: exit codes, the run's folder, and a clean end."""

import contextlib
import logging
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import NoReturn

from quantum_transforms.errors import RunFailedError, UsageError
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import preload
from quantum_transforms.workers.pool import close_shared_workers

OK, UNDER_THRESHOLD, BAD_USAGE, NOT_TRUSTWORTHY, UNFINISHED, INTERRUPTED = 0, 1, 2, 3, 4, 130


def exit_code(command: Callable[[], int]) -> int:
    """Runs a command, and turns what users can cause into one message and a code."""
    try:
        return command()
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


def show(printer: Callable[..., None], *arguments: object) -> None:
    """Prints a summary. If nobody is reading, Rich would exit with a code of its own."""
    from rich.console import Console

    with contextlib.suppress(SystemExit):
        printer(*arguments, Console(highlight=False))


def _notes(error: BaseException) -> list[str]:
    return getattr(error, "__notes__", [])


def run_and_exit(main: Callable[[], int]) -> NoReturn:
    """The whole life of a command's process."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        code = main()
    except Exception:
        # Python's own exit code for this would say that the score is too low.
        traceback.print_exc()
        code = UNFINISHED
    finally:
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
