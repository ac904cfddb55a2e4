"""Notes which statements run, and takes snapshots of the circuits that each call leaves."""

import contextlib
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.branches.tracing.snapshots import queued_operations, snapshots_of
from quantum_transforms.circuit.trace import Snapshot
from quantum_transforms.mutation.source.module import FRAMEWORKS
from quantum_transforms.pytest_plugin.messages import Place
from quantum_transforms.seeds import digest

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
    yielded: dict[str, Snapshot] = field(default_factory=dict)

    def note(self, value: Any) -> None:
        """A generator may go on to change a circuit or a list that it has given."""
        if _is_container(value) and not isinstance(value, list):
            with contextlib.suppress(Exception):
                self.yielded |= snapshots_of(value, f"given {len(self.given)}")[0]
        self.given.append(list(value) if type(value) is list else value)


class Recorder:
    def __init__(self) -> None:
        self.reached: set[Place] = set()
        self.reach = self.reached.add
        self.only_function: Place | None = None
        """If given, the calls of other functions are not kept."""
        self.is_paused = False
        self._calls: list[Call] = []
        self._counts = Counter[Any]()
        self._entered: dict[FrameType, _Entered] = {}

    def take_calls(self) -> list[Call]:
        calls, self._calls = self._calls, []
        self._counts.clear()
        return calls

    def enter(self, path: str, line: int) -> None:
        function = path, line
        if self.is_paused or self.only_function not in (None, function):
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

    def returns[Value](self, value: Value) -> Value:
        if entered := self._entered.get(sys._getframe(1)):
            entered.given.append(value)
        return value

    def yields[Value](self, value: Value) -> Value:
        if entered := self._entered.get(sys._getframe(1)):
            entered.note(value)
        return value

    def builds[Value](self, circuit: Value) -> Value:
        if (entered := self._entered.get(sys._getframe(1))) and len(entered.built) < _MOST_ITEMS:
            entered.built.append(circuit)
        return circuit

    def yields_from[Value](self, values: Iterable[Value]) -> Iterable[Value]:
        entered = self._entered.get(sys._getframe(1))
        return _Noting(iter(values), entered) if entered else values

    def leave(self) -> None:
        frame = sys._getframe(1)
        if entered := self._entered.pop(frame, None):
            try:
                circuits, is_whole = _circuits_of(entered, frame)
            except Exception:
                # An object may be half built, and looking at it must not fail the user's test.
                circuits, is_whole = {}, False
            self._calls.append(Call(entered.function, entered.key, circuits, is_whole))


class _Noting:
    """Stands between `yield from` and its iterator, which still gets `throw` and `close`."""

    def __init__(self, values: Any, entered: _Entered) -> None:
        self._values, self._entered = values, entered

    def __iter__(self) -> "_Noting":
        return self

    def __next__(self) -> Any:
        self._entered.note(value := next(self._values))
        return value

    def __getattr__(self, name: str) -> Any:
        return getattr(self._values, name)


def _is_container(value: Any) -> bool:
    """Whether it may be a circuit, or a list of operations, or a variable of Qrisp's."""
    return hasattr(type(value), "append") or type(value).__module__.startswith("qrisp")


def _is_transparent(value: Any) -> bool:
    """Whether no circuit can be hidden in it."""
    if isinstance(value, list | tuple):
        return all(map(_is_transparent, value[:_MOST_ITEMS]))
    package = type(value).__module__.partition(".")[0]
    return package in (*FRAMEWORKS, "builtins", "numpy", "sympy") or _is_container(value)


def _described(value: Any, depth: int = 0) -> Any:
    """The same in every process for the same argument, so an object is known by its type alone."""
    kind = type(value)
    if kind is int:
        return hex(value)
    if kind in (bool, float, complex, str) or issubclass(kind, np.number):
        return value
    if issubclass(kind, np.ndarray) and value.dtype != object:
        return np.asarray(value).flat[:_MOST_ITEMS].tobytes()
    if kind in (list, tuple) and depth < 2:
        return [_described(each, depth + 1) for each in value[:_MOST_ITEMS]]
    return type(value).__name__


def _circuits_of(entered: _Entered, frame: FrameType) -> tuple[dict[str, Snapshot], bool]:
    """What a function gives and what it was given; if that is not all, its own variables too."""
    given = [each for each in entered.given if each is not None]
    circuits, is_all_given = snapshots_of(given, "result")
    circuits |= entered.yielded
    values = {name: frame.f_globals.get(name) for name in frame.f_code.co_names}
    values |= entered.arguments
    owner = values.pop("self", None)
    if _is_container(owner):
        values["self"] = owner
    for name, argument in entered.arguments.items():
        if argument is owner or not _is_transparent(argument):
            attributes = getattr(argument, "__dict__", {})
            values |= {f"{name}.{attribute}": value for attribute, value in attributes.items()}
    circuits |= queued_operations()
    for name, value in values.items():
        circuits |= snapshots_of(value, name)[0]
    others = [each for each in entered.arguments.values() if each is not owner]
    if circuits and is_all_given and (given or _is_transparent(others)):
        return circuits, True
    for name, value in frame.f_locals.items():
        # A single operation is mostly a loop's variable, and says nothing of the whole.
        if _is_container(value) and value is not entered.arguments.get(name):
            circuits |= snapshots_of(value, f"local {name}")[0]
    for number, circuit in enumerate(entered.built):
        circuits |= snapshots_of(circuit, f"built {number}")[0]
    return circuits, False
