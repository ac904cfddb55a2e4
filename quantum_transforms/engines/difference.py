"""How far two whole operations are apart, with their unmeasured qubits and their global phase.

What they share at either end is set aside first, so one edit of a wide circuit leaves few wires.
That is little work, and so NumPy does it: loading the compiled kernels would take longer.
What is still wide goes to the engines.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from importlib.util import find_spec
from math import hypot
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.trace import Step, Trace, Wire

_MOST_WIRES_OF_A_MATRIX, _MOST_WIRES = 8, 20
_MOST_WORK = 2**26
"""Amplitudes times steps."""
_ROUNDING, _WIDE_ROUNDING = 1e-9, 1e-7


class Difference(NamedTuple):
    differs: bool | None
    """None if it could not be decided."""
    distance: float | None = None
    """Half of the largest distance between the two results of any one input state, from 0 to 1."""
    is_only_phase: bool = False
    is_identical: bool = False
    """Whether they even have the same steps."""
    is_whole: bool = False
    """Set by a caller who knows that nothing else could differ."""

    @property
    def weight(self) -> tuple[bool, bool, bool, bool, float]:
        """Of several, the heaviest speaks for all. What is undecided outweighs what is the same."""
        differs, distance = bool(self.differs), self.distance or 0
        is_more_than_phase = differs and not self.is_only_phase
        return is_more_than_phase, differs, self.differs is None, not self.is_whole, distance


def difference(old: Trace, new: Trace, inputs: Sequence[int] | None = None) -> Difference:
    """With `inputs`, the qubits of other numbers start from zero."""
    if (set(old.qubits), old.new_wires, old.readout) != (
        set(new.qubits),
        new.new_wires,
        new.readout,
    ):
        return Difference(True)
    phase = new.phase / old.phase
    ends = _without_shared_start(old.steps[::-1], new.steps[::-1])
    starts = ends[0][::-1], ends[1][::-1]
    middles = _without_shared_start(*starts)
    found = _simulated(*middles, phase, None)
    # A trace that lists no qubits has no numbers for the inputs to name.
    if inputs is not None and old.qubits and found.differs is not False:
        free = [qubit for number, qubit in enumerate(old.qubits) if number in inputs]
        on_inputs = _simulated(*starts, phase, free)
        found = found if on_inputs.differs is None else on_inputs
    # Two steps without a matrix may differ although they have one name.
    if not found.differs and any(isinstance(step.action, str) for step in old.steps):
        return Difference(None)
    return found._replace(is_identical=not any(middles) and not found.differs)


def _without_shared_start(
    old: Sequence[Step], new: Sequence[Step]
) -> tuple[list[Step], list[Step]]:
    """Drops each step that comes first on all its wires in both, whatever the order of the rest."""
    sides = (old, new)
    queues: list[dict[Wire, deque[int]]] = [defaultdict(deque) for _ in sides]
    for steps, queue in zip(sides, queues, strict=True):
        for index, step in enumerate(steps):
            for wire in step.wires:
                queue[wire].append(index)
    pending = list(queues[0])
    while pending:
        wire = pending.pop()
        if not (queues[0][wire] and queues[1][wire]):
            continue
        firsts = [queue[wire][0] for queue in queues]
        step = old[firsts[0]]
        if step == new[firsts[1]] and all(
            queue[each][0] == first
            for queue, first in zip(queues, firsts, strict=True)
            for each in step.wires
        ):
            for queue in queues:
                for each in step.wires:
                    queue[each].popleft()
            pending += step.wires
    left = [sorted({index for each in queue.values() for index in each}) for queue in queues]
    return [old[index] for index in left[0]], [new[index] for index in left[1]]


def _simulated(
    old: Sequence[Step], new: Sequence[Step], phase: complex, free: Sequence[Wire] | None
) -> Difference:
    """On every basis state of the `free` wires where that is quick, and else on a random state."""
    steps = [*old, *new]
    wires = list(dict.fromkeys(wire for step in steps for wire in step.wires))
    work = len(steps) << len(wires)
    has_unknown = any(isinstance(step.action, str) for step in steps)
    if has_unknown:
        return Difference(None)
    if len(wires) > _MOST_WIRES or work > _MOST_WORK:
        return _on_wide_engines(old, new, phase, free)
    places = tuple(slice(None) if free is None or wire in free else 0 for wire in wires)
    num_free = places.count(slice(None))
    is_exact = not num_free or (
        len(wires) + num_free <= 2 * _MOST_WIRES_OF_A_MATRIX and work << num_free <= _MOST_WORK
    )
    if is_exact:
        columns: Array = np.eye(2**num_free)
    else:
        columns = np.random.default_rng(0).normal(size=(2**num_free, 2)) @ [[1], [1j]]
        columns /= np.linalg.norm(columns)
    states = np.zeros((2,) * len(wires) + columns.shape[1:], complex)
    states[places] = columns.reshape((2,) * num_free + columns.shape[1:])
    before, after = (
        _evolved(states, each, wires).reshape(-1, columns.shape[1]) for each in (old, new)
    )
    after = after * phase
    if np.linalg.norm(after - before) < _ROUNDING:
        return Difference(False, 0.0)
    overlap = np.vdot(before, after) / np.vdot(before, before)
    is_only_phase = bool(np.linalg.norm(after - overlap * before) < _ROUNDING)
    if not is_exact and not is_only_phase:
        return Difference(True)
    distance = round(float(np.linalg.norm(after - before, 2)) / 2, 12)
    return Difference(True, min(1.0, distance), is_only_phase)


def _on_wide_engines(
    old: Sequence[Step], new: Sequence[Step], phase: complex, free: Sequence[Wire] | None
) -> Difference:
    # The plug-in can be installed without these, so that it changes none of a project's packages.
    if not all(map(find_spec, ("numba", "scipy", "stim"))):
        return Difference(None)
    from quantum_transforms.engines.wide_difference import mirror

    is_whole, amplitude, rest = mirror(old, new, free)
    if amplitude is None:
        return Difference(True if is_whole is False else None)
    apart = hypot(abs(1 - amplitude * phase), rest)
    if is_whole and apart < _WIDE_ROUNDING:
        return Difference(False, 0.0)
    return Difference(True, min(1.0, round(apart / 2, 9)), is_only_phase=bool(is_whole))


def _evolved(states: Array, steps: Sequence[Step], wires: Sequence[Wire]) -> Array:
    """`states` has an axis for each wire, and a last one that numbers the states."""
    states, axis_of = states.copy(), {wire: axis for axis, wire in enumerate(wires)}
    for step in steps:
        assert isinstance(step.action, bytes)
        size, values = 2 ** len(step.targets), dict(step.controls)
        if len(values) < len(set(step.controls)):
            continue
        axes = [axis_of[wire] for wire in (*values, *step.targets)]
        part = np.moveaxis(states, axes, range(len(axes)))[tuple(values.values())]
        matrix = np.frombuffer(step.action, complex).reshape(size, size)
        part[...] = (matrix @ part.reshape(size, -1)).reshape(part.shape)
    return states
