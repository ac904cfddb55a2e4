"""Whether a compiled circuit, or a simulator's answer, is right for the circuit that was given.

It imports nothing of ours but the semantics, and is copied with those into the scripts.
"""

from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.branches.compilers.semantics import (
    Apply,
    Meaning,
    NoMeaningError,
    Read,
    When,
    evolve,
    outcomes,
    places_of,
)

MOST_WIRES = 14
PHASE, STATE, OUTCOMES = "global phase", "state", "outcomes"
# A count is this unlikely by chance with a probability under 5e-18, by Chernoff's bound.
LEAST_SURPRISE = 40


class Promise(NamedTuple):
    """What a route says that it keeps."""

    phase: bool = False
    """Whether it keeps the global phase of a circuit that has only gates."""
    zeros: bool = False
    """Whether it may assume that all qubits start at 0."""
    tolerance: float = 1e-3


class Compiled(NamedTuple):
    """`start` and `end` give the wire that holds each old one, before the circuit and after it."""

    circuit: Any
    start: Any = None
    end: Any = None


class Simulated(NamedTuple):
    """A state vector or a density matrix, whose first wire is the most significant; or counts."""

    result: Any


class Difference(NamedTuple):
    symptom: str
    size: float
    message: str


def measures(actions: list[Any]) -> bool:
    return any(
        isinstance(each, Read) or (isinstance(each, When) and measures(each.body + each.otherwise))
        for each in actions
    )


def input_state(count: int, zeros: bool) -> Any:
    """Two operations that agree on one random state are the same, but for a chance of zero."""
    if count > MOST_WIRES:
        raise NoMeaningError(f"it has over {MOST_WIRES} qubits")
    if zeros:
        return np.eye(1, 2**count, dtype=complex).reshape([2] * count)
    state = np.random.default_rng(1).normal(size=(2**count, 2)) @ [1, 1j]
    return (state / np.linalg.norm(state)).reshape([2] * count)


def placed(before: Meaning, after: Meaning, result: Compiled, state: Any) -> tuple[Any, Any, Any]:
    """The wires of `after`, its input with spare wires at 0, and where the old wires end."""
    start = [(result.start or {}).get(wire, wire) for wire in before.wires]
    end = [(result.end or result.start or {}).get(wire, wire) for wire in before.wires]
    if len(set(start)) < len(start):
        raise NoMeaningError("it has dropped an idle qubit, and given its name to another")
    used = [wire for each in after.actions for wire in places_of(each)[0]]
    wires = list(dict.fromkeys(start + end + used))
    wider = 0 * input_state(len(wires), zeros=True)
    wider[(..., *[0] * (len(wires) - len(start)))] = state
    return wires, wider, [wires.index(wire) for wire in end]


def final_states(actions: list[Any], state: Any, wires: list[Any], end: Any) -> Any:
    """A row for each path: its state on the wires at `end`, where all others are back at 0."""
    order = [*end, *(axis for axis in range(len(wires)) if axis not in end)]
    paths = evolve(actions, [({}, state)], wires)
    return np.array([each.transpose(order).reshape(2 ** len(end), -1)[:, 0] for _, each in paths])


def compiled_difference(
    before: Meaning, after: Meaning, result: Compiled, promise: Promise
) -> Difference | None:
    """Of a circuit that measures, only the outcomes count: a pass may change what is left."""
    state = input_state(len(before.wires), promise.zeros)
    wires, wider, end = placed(before, after, result, state)
    if measures(before.actions):
        wanted = outcomes(before.actions, state, before.wires, before.bits)
        return outcome_difference(
            wanted, outcomes(after.actions, wider, wires, before.bits), promise
        )
    rows = final_states(before.actions, state, before.wires, range(len(before.wires)))
    promise = promise._replace(phase=promise.phase and has_phase(before) and has_phase(after))
    return state_difference(rows, final_states(after.actions, wider, wires, end), promise)


def simulated_difference(before: Meaning, result: Any, promise: Promise) -> Difference | None:
    state = input_state(len(before.wires), zeros=True)
    if isinstance(result, dict):
        wanted = outcomes(before.actions, state, before.wires, before.bits)
        is_exact = isinstance(next(iter(result.values())), float)
        return (outcome_difference if is_exact else count_difference)(wanted, result, promise)
    rows = final_states(before.actions, state, before.wires, range(len(before.wires)))
    if np.ndim(result) == 1:
        if len(rows) > 1:
            raise NoMeaningError("one state vector cannot show a mixed state")
        promise = promise._replace(phase=promise.phase and has_phase(before))
        return state_difference(rows, np.array([result]), promise)
    size = float(np.linalg.norm(rows.T @ rows.conj() - result))
    message = f"Its density matrix is off by {size:.3g}."
    return None if size <= promise.tolerance else Difference(STATE, size, message)


def has_phase(meaning: Meaning) -> bool:
    return meaning.has_phase and all(isinstance(each, Apply) for each in meaning.actions)


def state_difference(wanted: Any, found: Any, promise: Promise) -> Difference | None:
    """The distance of two mixtures comes from their rows' overlaps, with no density matrix."""
    pairs = (wanted, wanted), (found, found), (wanted, found)
    first, second, shared = (np.linalg.norm(a.conj() @ b.T) ** 2 for a, b in pairs)
    size = float(np.sqrt(np.maximum(first + second - 2 * shared, 0) / 2))
    if not size <= promise.tolerance:
        return Difference(STATE, size, f"Its final state is off by {size:.3g}, whatever the phase.")
    angle = float(np.angle(np.vdot(wanted[0], found[0])))
    if promise.phase and abs(angle) > promise.tolerance:
        return Difference(PHASE, abs(angle) / np.pi, f"Its global phase is off by {angle:.4g}.")
    return None


def outcome_difference(wanted: Any, found: Any, promise: Promise) -> Difference | None:
    gaps = {bits: abs(wanted.get(bits, 0) - found.get(bits, 0)) for bits in {*wanted, *found}}
    size, worst = sum(gaps.values()) / 2, max(sorted(gaps), key=gaps.__getitem__)
    right, wrong = wanted.get(worst, 0), found.get(worst, 0)
    message = f"The outcome {worst} should have the probability {right:.4g}, and has {wrong:.4g}."
    return None if size <= promise.tolerance else Difference(OUTCOMES, size, message)


def count_difference(wanted: Any, counts: Any, promise: Promise) -> Difference | None:
    shots = sum(counts.values())
    found = {bits: count / shots for bits, count in counts.items()}
    shares = [[side.get(bits, 0) for bits in {*wanted, *found}] for side in (wanted, found)]
    p, q = np.clip(shares, 1e-7, 1 - 1e-7)
    surprise = shots * (q * np.log(q / p) + (1 - q) * np.log((1 - q) / (1 - p)))
    return outcome_difference(wanted, found, promise) if max(surprise) > LEAST_SURPRISE else None
