"""Notes which statements run, and takes snapshots of the circuits that each call leaves."""

import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from quantum_transforms.branches.tracing.snapshots import queued_operations, snapshots_of
from quantum_transforms.circuit.trace import Snapshot
from quantum_transforms.pytest_plugin.messages import Place
from quantum_transforms.seeds import digest

_Value = TypeVar("_Value")

_MOST_CALLS = 200
"""Of one function in one test."""
_MOST_ITEMS = 64


class Call(NamedTuple):
    function: Place
    key: tuple[str, int]
    """A hash of its plain arguments, and how many calls before it had the same."""
    circuits: dict[str, Snapshot]
    is_whole: bool
    """Whether the circuits are all that came of it. If not, it may have run others."""


@dataclass
class _Entered:
    function: Place
    key: tuple[str, int]
    arguments: dict[str, Any]
    given: list[Any] = field(default_factory=list)
    built: list[Any] = field(default_factory=list)


class Recorder:
    def __init__(self) -> None:
        self.reached: set[Place] = set()
        self.reach = self.reached.add
        self.watched: Place | bool = True
        """The one function whose calls are kept, or all, or none."""
        self._calls: list[Call] = []
        self._counts = Counter[Any]()
        self._entered: dict[FrameType, _Entered] = {}

    def take_calls(self) -> list[Call]:
        calls, self._calls = self._calls, []
        self._counts.clear()
        return calls

    def enter(self, path: str, line: int) -> None:
        function = path, line
        if self.watched is not True and self.watched != function:
            return
        self._counts[function] += 1
        if self._counts[function] == _MOST_CALLS + 1:
            self._calls.append(Call(function, ("more", 0), {}, is_whole=False))
        if self._counts[function] > _MOST_CALLS:
            return
        frame = sys._getframe(1)
        arguments = dict(frame.f_locals) if line else {}
        described = digest(list(map(_described, arguments.values())))
        self._counts[function, described] += 1
        key = described, self._counts[function, described]
        self._entered[frame] = _Entered(function, key, arguments)

    def gives(self, value: _Value) -> _Value:
        if entered := self._entered.get(sys._getframe(1)):
            entered.given.append(value)
        return value

    def builds(self, circuit: _Value) -> _Value:
        if (entered := self._entered.get(sys._getframe(1))) and len(entered.built) < _MOST_ITEMS:
            entered.built.append(circuit)
        return circuit

    def gives_each(self, values: Iterable[_Value]) -> Iterable[_Value]:
        entered = self._entered.get(sys._getframe(1))
        return _noting(iter(values), entered.given) if entered else values

    def leave(self) -> None:
        frame = sys._getframe(1)
        if entered := self._entered.pop(frame, None):
            try:
                circuits, is_whole = _circuits_of(entered, frame)
            except Exception:
                # An object may be half built, and looking at it must not fail the user's test.
                circuits, is_whole = {}, False
            self._calls.append(Call(entered.function, entered.key, circuits, is_whole))


def _noting(values: Iterator[_Value], noted: list[Any]) -> Generator[_Value, Any, Any]:
    sent = None
    while True:
        try:
            value = next(values) if sent is None else values.send(sent)  # type: ignore[attr-defined]
        except StopIteration as stop:
            return stop.value
        noted.append(value)
        sent = yield value


def _described(value: Any, depth: int = 0) -> Any:
    """The same in every process for the same argument, so an object is known by its type alone."""
    if value is None or isinstance(value, int | float | complex | str | np.number):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        return np.ndarray.tobytes(value.reshape(-1)[:_MOST_ITEMS])
    if isinstance(value, list | tuple) and depth < 2:
        return [_described(each, depth + 1) for each in value[:_MOST_ITEMS]]
    return type(value).__name__


def _circuits_of(entered: _Entered, frame: FrameType) -> tuple[dict[str, Snapshot], bool]:
    """What a function gives and what it was given; if that is not all, its own variables too."""
    given = [each for each in entered.given if each is not None]
    circuits, is_all_given = snapshots_of(given, "result")
    values = {name: frame.f_globals.get(name) for name in frame.f_code.co_names}
    values |= entered.arguments
    owner = values.pop("self", None)
    values |= {f"self.{name}": value for name, value in getattr(owner, "__dict__", {}).items()}
    if owner is not None and hasattr(type(owner), "append"):
        values["self"] = owner
    queued = queued_operations()
    for name, value in values.items():
        circuits |= snapshots_of(value, name)[0]
    if queued or (circuits and is_all_given):
        return circuits | queued, True
    for name, value in frame.f_locals.items():
        # A single operation is mostly a loop's variable, and says nothing of the whole.
        is_container = hasattr(type(value), "append") or hasattr(value, "qs")
        if is_container and value is not entered.arguments.get(name):
            circuits |= snapshots_of(value, f"local {name}")[0]
    for number, circuit in enumerate(entered.built):
        circuits |= snapshots_of(circuit, f"built {number}")[0]
    return circuits, False
