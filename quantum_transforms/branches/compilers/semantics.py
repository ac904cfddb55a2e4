"""What a circuit does, as plain data, and a small exact simulator of that.

It imports nothing of ours, since it is copied into the scripts that show a fault.
"""

from collections import Counter
from itertools import product
from typing import Any, NamedTuple

import numpy as np

MOST_AMPLITUDES, MOST_TURNS, MOST_TESTED_BITS = 2**21, 20, 10


class NoMeaningError(Exception):
    """This simulator cannot say what the circuit does."""


class Apply(NamedTuple):
    """The first wire is the most significant. `controls` are pairs of a wire and its value."""

    matrix: Any
    wires: tuple[Any, ...]
    controls: tuple[Any, ...] = ()


class Read(NamedTuple):
    wire: Any
    bit: Any


class Zero(NamedTuple):
    wire: Any


class Assign(NamedTuple):
    """`table` has the values of the `outputs` for each of those of the `bits`."""

    bits: tuple[Any, ...]
    outputs: tuple[Any, ...]
    table: dict[Any, Any]


class When(NamedTuple):
    """Does `body` if the `bits` have one of the `values`; with `repeats`, for as long as so."""

    bits: tuple[Any, ...]
    values: frozenset[Any]
    body: list[Any]
    otherwise: list[Any]
    repeats: bool = False


class Meaning(NamedTuple):
    """`bits` are those of an outcome. `has_phase` is false if some gate has no definite phase."""

    wires: list[Any]
    bits: list[Any]
    actions: list[Any]
    has_phase: bool = True


def values_where(count: int, holds: Any) -> frozenset[Any]:
    if count > MOST_TESTED_BITS:
        raise NoMeaningError(f"a condition tests over {MOST_TESTED_BITS} bits")
    return frozenset(filter(holds, product((0, 1), repeat=count)))


def places_of(action: Any) -> tuple[list[Any], list[Any]]:
    """The wires and the bits that an action uses."""
    if isinstance(action, Apply):
        return [*action.wires, *(wire for wire, _ in action.controls)], []
    if isinstance(action, Assign):
        return [], [*action.bits, *action.outputs]
    if isinstance(action, When):
        inner = [places_of(each) for each in action.body + action.otherwise]
        bits = [*action.bits, *(bit for _, some in inner for bit in some)]
        return [wire for some, _ in inner for wire in some], bits
    return [action.wire], [action.bit] if isinstance(action, Read) else []


def apply(action: Apply, state: Any, wires: list[Any]) -> Any:
    """`state` has an axis for each wire, and may have more after those."""
    axes = [wires.index(wire) for wire in places_of(action)[0]]
    order = axes + [axis for axis in range(state.ndim) if axis not in axes]
    size = 2 ** len(action.wires)
    turned = np.array(state.transpose(order), order="C")
    blocks = turned.reshape(size, 2 ** len(action.controls), -1)
    chosen = int("0" + "".join(str(value) for _, value in action.controls), 2)
    blocks[:, chosen] = np.reshape(action.matrix, (size, size)) @ blocks[:, chosen]
    return turned.transpose(sorted(range(state.ndim), key=order.__getitem__))


def evolve(actions: list[Any], paths: list[Any], wires: list[Any]) -> list[Any]:
    """A path is the bits so far and a state, whose squared norm is the path's probability."""
    for action in actions:
        if isinstance(action, Apply):
            paths = [(bits, apply(action, state, wires)) for bits, state in paths]
        elif isinstance(action, Assign):
            paths = [(assigned(action, bits), state) for bits, state in paths]
        elif isinstance(action, When):
            paths = decided(action, paths, wires, MOST_TURNS)
        else:
            paths = [part for bits, state in paths for part in split(action, bits, state, wires)]
        if len(paths) << len(wires) > MOST_AMPLITUDES or len(paths) > 2**10:
            raise NoMeaningError("it has too many paths through its measurements")
    return paths


def assigned(action: Assign, bits: dict[Any, int]) -> dict[Any, int]:
    values = action.table[tuple(bits.get(bit, 0) for bit in action.bits)]
    return bits | dict(zip(action.outputs, values, strict=True))


def decided(action: When, paths: list[Any], wires: list[Any], turns: int) -> list[Any]:
    taken: list[Any] = []
    others: list[Any] = []
    for path in paths:
        holds = tuple(path[0].get(bit, 0) for bit in action.bits) in action.values
        (taken if holds else others).append(path)
    taken = evolve(action.body, taken, wires)
    if action.repeats and taken:
        if not turns:
            raise NoMeaningError(f"a loop has not ended after {MOST_TURNS} turns")
        taken = decided(action, taken, wires, turns - 1)
    return taken + evolve(action.otherwise, others, wires)


def split(action: Any, bits: dict[Any, int], state: Any, wires: list[Any]) -> Any:
    before = (slice(None),) * wires.index(action.wire)
    for value in (0, 1):
        part, is_read = np.zeros_like(state), isinstance(action, Read)
        part[(*before, value * is_read)] = state[(*before, value)]
        if np.vdot(part, part).real > 1e-14:
            yield (bits | {action.bit: value} if is_read else bits), part


def outcomes(actions: list[Any], state: Any, wires: list[Any], bits: list[Any]) -> dict[str, float]:
    """Probabilities by the values of the `bits`. Measurements that come last split no path."""
    body: list[Any] = []
    last: dict[Any, int] = {}
    wires_used, bits_used = set[Any](), set[Any]()
    for action in reversed(actions):
        is_read = isinstance(action, Read) and action.wire not in wires_used
        if is_read and action.bit not in bits_used and action.bit not in last:
            last[action.bit] = wires.index(action.wire)
            continue
        body.append(action)
        wires_used.update(places_of(action)[0])
        bits_used.update(places_of(action)[1])
    unread = tuple(set(range(len(wires))) - set(last.values()))
    found: Any = Counter()
    for known, final in evolve(body[::-1], [({}, state)], wires):
        chances = (abs(final) ** 2).sum(unread, keepdims=True)
        for index in np.argwhere(chances > 1e-16).tolist():
            values = (index[last[bit]] if bit in last else known.get(bit, 0) for bit in bits)
            found["".join(map(str, values))] += float(chances[tuple(index)])
    return dict(found)
