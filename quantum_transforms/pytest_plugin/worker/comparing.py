"""Keeps the circuits that the user's own code built, and compares a mutant's with them."""

import pickle
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from quantum_transforms.circuit.trace import Snapshot, Trace
from quantum_transforms.engines.difference import Difference, difference
from quantum_transforms.pytest_plugin.messages import Mutant, Place, Test
from quantum_transforms.pytest_plugin.worker.recorder import Call
from quantum_transforms.seeds import digest

_SECONDS = 2.0
"""For the circuits of one test, or of one mutant. What is left after that stays undecided."""

_Traces = dict[str, Trace | None]
_UNDECIDED = Difference(None)


def _file(scratch: str, test: Test | None, function: Place) -> Path:
    return Path(scratch, f"circuits-{digest(test and test.key, function)}")


def _trace(snapshot: Snapshot) -> Trace | None:
    trace = Trace()
    try:
        snapshot(trace)
    except Exception:
        # It is too long, or the framework cannot say what it does. Either way it is undecided.
        return None
    return trace


def _traces(call: Call) -> _Traces:
    return {name: _trace(snapshot) for name, snapshot in call.circuits.items()}


def keep_circuits(scratch: str, test: Test | None, calls: Sequence[Call]) -> None:
    """None stands for the import and collection of the tests."""
    by_function: dict[Place, list[Call]] = {}
    for call in calls:
        by_function.setdefault(call.function, []).append(call)
    for function, own in by_function.items():
        end, kept = time.monotonic() + _SECONDS / len(by_function), {}
        for call in own:
            kept[call.key] = _traces(call)
            if time.monotonic() > end:
                break
        _file(scratch, test, function).write_bytes(pickle.dumps(kept))


def compare_circuits(
    scratch: str, mutant: Mutant, calls_by_test: Iterable[tuple[Test | None, Sequence[Call]]]
) -> tuple[Difference, str]:
    """The first difference that is more than a phase, and the test that could have seen it."""
    function, end = (mutant.path, mutant.edit.function_line), time.monotonic() + _SECONDS
    found: list[tuple[Difference, str]] = []
    for test, calls in calls_by_test:
        file = _file(scratch, test, function)
        originals = pickle.loads(file.read_bytes()) if calls and file.exists() else {}
        for call in (each for each in calls if each.function == function):
            is_comparable = call.key in originals and time.monotonic() < end
            change = _of_call(originals[call.key], call, mutant) if is_comparable else _UNDECIDED
            found.append((change, test.nodeid if test else ""))
            if change.differs and not change.is_only_phase:
                return found[-1]
    return max(found, key=lambda each: each[0].weight, default=(_UNDECIDED, ""))


def _of_call(originals: _Traces, call: Call, mutant: Mutant) -> Difference:
    traces, changes = _traces(call), []
    for name in originals.keys() | traces.keys():
        old, new = (each.get(name, Trace()) for each in (originals, traces))
        changes.append(difference(old, new, mutant.inputs) if old and new else _UNDECIDED)
    # The edit may have gone into a circuit that was run and dropped within the call.
    if not changes or (not call.is_whole and all(each.is_identical for each in changes)):
        return _UNDECIDED
    return max(changes, key=lambda each: each.weight)._replace(is_whole=call.is_whole)
