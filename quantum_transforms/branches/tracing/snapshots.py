"""Finds the circuits among any Python values."""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from types import ModuleType
from typing import Any

from quantum_transforms.branches.tracing import of_cirq, of_pennylane, of_qiskit, of_qrisp
from quantum_transforms.circuit.trace import MOST_STEPS, Snapshot

_READERS = {"qiskit": of_qiskit, "cirq": of_cirq, "qrisp": of_qrisp, "pennylane": of_pennylane}
_MOST_PARTS, _MOST_DEPTH = 16, 6


def snapshots_of(value: Any, name: str) -> tuple[dict[str, Snapshot], bool]:
    """Those of a circuit, a gate, a tree of operations or a container, and whether that is all."""
    if isinstance(value, dict):
        value = list(islice(value.values(), _MOST_PARTS + 1))
    if not isinstance(value, list | tuple):
        reader = _reader_of(type(value))
        snapshot = reader.snapshot(value) if reader else None
        return ({name: snapshot} if snapshot else {}), snapshot is not None
    first = next(_leaves(value), None)
    if (reader := _reader_of(type(first))) is None and not any(
        _reader_of(type(each)) for each in value[:_MOST_PARTS]
    ):
        return {}, first is None
    if reader in (of_cirq, of_pennylane):
        leaves = list(islice(_leaves(value), MOST_STEPS + 1))
        if snapshot := reader.snapshot_of_operations(leaves):
            return {name: snapshot}, True
    found, is_all = dict[str, Snapshot](), len(value) <= _MOST_PARTS
    for index, part in enumerate(value[:_MOST_PARTS]):
        more, is_part_all = snapshots_of(part, f"{name}[{index}]")
        found |= more
        is_all &= is_part_all
    return found, is_all


def queued_operations() -> dict[str, Snapshot]:
    """PennyLane's gates go to a circuit that the function never holds."""
    snapshot = of_pennylane.snapshot_of_queue() if "pennylane" in sys.modules else None
    return {"queue": snapshot} if snapshot else {}


def _reader_of(kind: type) -> ModuleType | None:
    packages = (str(each.__module__).partition(".")[0] for each in kind.__mro__)
    return next((_READERS[package] for package in packages if package in _READERS), None)


def _leaves(tree: Sequence[Any], depth: int = 0) -> Iterator[Any]:
    for part in tree:
        if isinstance(part, list | tuple) and depth < _MOST_DEPTH:
            yield from _leaves(part, depth + 1)
        else:
            yield part
