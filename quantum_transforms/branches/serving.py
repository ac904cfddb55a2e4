"""The far end of `external.py`: what runs in the other environment."""

import json
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

from quantum_transforms.branches.pipes import ABSTAINED, RAISED, RETURNED, TESTER, receive, send
from quantum_transforms.branches.protocol import UnsupportedError
from quantum_transforms.branches.table import (
    load_local_branch,
    local_tester,
    local_versions,
    missing_package,
)
from quantum_transforms.errors import describe
from quantum_transforms.lifetime import end_with_parent


def print_versions(name: str) -> None:
    if package := missing_package(name):
        raise SystemExit(f"pip has not installed {package} there.")
    print(json.dumps(local_versions(name)))


def _answer(name: str, method: str, arguments: Sequence[Any]) -> Any:
    branch = load_local_branch(name)
    if not method.startswith(TESTER):
        return getattr(branch, method)(*arguments)
    tester, method = local_tester(branch), method.removeprefix(TESTER)
    return getattr(tester, method)(*arguments) if method else tester is not None


def serve(name: str) -> None:
    end_with_parent(os.getppid())
    # The user's Ctrl-C reaches the pipeline, which then ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever the framework prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        method, arguments = receive(sys.stdin.buffer)
        try:
            reply = RETURNED, _answer(name, method, arguments)
        except (UnsupportedError, ImportError) as reason:
            reply = ABSTAINED, str(reason)
        # A panic of Rust code is no `Exception`.
        except BaseException as error:
            reply = RAISED, describe(error)
        send(replies, reply)
