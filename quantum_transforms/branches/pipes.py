"""The messages between a branch in another environment and its proxy in this one."""

import pickle
from typing import Any

import numpy as np

RETURNED, ABSTAINED, RAISED = range(3)
TESTER = "tester."
"""Starts the name of a method of the branch's `Tester`. Alone, it asks whether there is one."""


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
