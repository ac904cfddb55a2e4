"""The far end of `external.py`: what runs in the other environment."""

import json
import os
import sys

from quantum_transforms.branches.pipes import ABSTAINED, RAISED, RETURNED, receive, send
from quantum_transforms.branches.protocol import UnsupportedError
from quantum_transforms.branches.table import check_installed, load_local_branch, local_versions
from quantum_transforms.errors import describe
from quantum_transforms.lifetime import end_with_parent


def print_versions(name: str) -> None:
    check_installed(name)
    print(json.dumps(local_versions(name)))


def serve(name: str) -> None:
    end_with_parent(os.getppid())
    # Whatever the framework prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        method, arguments = receive(sys.stdin.buffer)
        try:
            reply = RETURNED, getattr(load_local_branch(name), method)(*arguments)
        except UnsupportedError as reason:
            reply = ABSTAINED, str(reason)
        except Exception as error:
            reply = RAISED, describe(error)
        send(replies, reply)
