"""The far end of `elsewhere.py`: what runs in the other environment."""

import json
import os
import pickle
import sys
from typing import Any

import numpy as np

from quantum_transforms.branches.protocol import UnsupportedError
from quantum_transforms.errors import describe
from quantum_transforms.lifetime import end_with_parent

RETURNED, ABSTAINED, RAISED = range(3)


class _PortablePickler(pickle.Pickler):
    """One version of NumPy may not read the pickles of another."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return _array, (
                value.tolist() if value.dtype == object else value.tobytes(),
                value.dtype.str,
            )
        return NotImplemented


def _array(data: Any, dtype: str) -> Any:
    return np.frombuffer(data, dtype) if isinstance(data, bytes) else np.array(data, object)


def send(pipe: Any, message: Any) -> None:
    _PortablePickler(pipe, protocol=5).dump(message)
    pipe.flush()


def receive(pipe: Any) -> Any:
    return pickle.load(pipe)


def print_versions(name: str) -> None:
    from quantum_transforms.branches.registry import check_installed, package_versions

    check_installed(name)
    print(json.dumps(package_versions(name)))


def serve(name: str) -> None:
    from quantum_transforms.branches.registry import load_branch

    end_with_parent(os.getppid())
    # Whatever the framework prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        method, arguments = receive(sys.stdin.buffer)
        try:
            reply = RETURNED, getattr(load_branch(name), method)(*arguments)
        except UnsupportedError as reason:
            reply = ABSTAINED, str(reason)
        except Exception as error:
            reply = RAISED, describe(error)
        send(replies, reply)
