"""Decides, for a circuit that only permutes basis states, whether any input shows an edit.

Each wire's value is a function of the inputs. If an edit takes every basis state that can occur
only to some that end in the same outcome, it is the same on superpositions too.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.edit import Change, Edit
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.qasm.decisions import Decisions
from quantum_transforms.engines.wide.local import NO_WIRE, edited_wires, matrix_of
from quantum_transforms.engines.wide.lowered import lowered
from quantum_transforms.engines.wide.steps import StepEdits, StepList
from quantum_transforms.errors import ProgramError

NO_INPUT = ""
"""In place of the letters of an input, where there is none that shows the edit."""

_MOST_WIRES = 5
_DUST = 1e-14

_Flip = tuple[list[int], int]
"""The controls and the target."""


def showing_inputs(
    circuit: Circuit, inputs: Sequence[int], changes: Sequence[Change]
) -> list[str | None]:
    """For each change: an input that may show it, `NO_INPUT`, or None if that is not decided."""
    whole, found = lowered(circuit, takes_inputs=True), list[str | None]([None] * len(changes))
    steps = whole.static.steps
    if not inputs or (flips := _flips(steps, 0, whole.static.num_steps)) is None:
        return found
    wires = [
        int(steps.targets[whole.input_steps[q]]) if q in whole.input_steps else -1 for q in inputs
    ]
    taken = {i: c for i, c in enumerate(changes) if isinstance(c, Edit) and whole.has_room_for(c)}
    _, edits, pool = whole.lower_edits(list(taken.values()))
    # The diagrams of some circuits, such as multipliers, outgrow their limit.
    with suppress(ProgramError, RecursionError):
        search = _Search(flips, wires, whole.static.outcomes.is_read)
        for edit in np.argsort(edits.start, kind="stable").tolist():
            found[list(taken)[edit]] = search.showing(
                steps, pool, edits.take(slice(edit, edit + 1))
            )
    return found


def _flips(steps: StepList, first: int, last: int) -> list[_Flip | None] | None:
    """For each step, its flip, or None if it only gives phases. None if a step mixes 0 and 1."""
    zeros = steps.matrices[first:last] == 0
    keeps, flips = zeros[:, 1] & zeros[:, 2], zeros[:, 0] & zeros[:, 3]
    if not (keeps | flips).all():
        return None
    controls = np.split(steps.controls, steps.control_bounds[first : last + 1])[1:-1]
    parts = zip(controls, steps.targets[first:last].tolist(), flips, strict=True)
    return [(own.tolist(), target) if is_flip else None for own, target, is_flip in parts]


class _Search:
    def __init__(self, flips: list[_Flip | None], inputs: Sequence[int], is_read: Array) -> None:
        self._flips, self._inputs, self._read = flips, inputs, np.flatnonzero(is_read).tolist()
        self._diagrams, self._values, self._done = Decisions(), [0] * len(is_read), 0
        # In the order in which gates join them, the variables of an adder keep its diagrams small.
        joined = (wire for flip in flips if flip and flip[0] for wire in (*flip[0], flip[1]))
        self._level_of = {wire: n for n, wire in enumerate(dict.fromkeys([*joined, *inputs]))}
        for wire in set(inputs) - {-1}:
            self._values[wire] = self._diagrams.node(self._level_of[wire])
        self._final = self._after(self._values, flips)

    def _after(self, values: list[int], flips: Sequence[_Flip | None]) -> list[int]:
        values, diagrams = values.copy(), self._diagrams
        for controls, target in filter(None, flips):
            fires = reduce(diagrams.both, (values[wire] for wire in controls), 1)
            values[target] = diagrams.differ(fires, values[target])
        return values

    def showing(self, steps: StepList, pool: StepList, edit: StepEdits) -> str | None:
        start, resume, first, last = (int(column[0]) for column in edit)
        self._values, self._done = self._after(self._values, self._flips[self._done : start]), start
        if (flips := _flips(pool, first, last)) is not None:
            return self._showing(1, self._after(self._values, flips), resume)
        (wires,) = edited_wires(steps, pool, edit, _MOST_WIRES)
        if wires[-1] != NO_WIRE:
            return None
        wires = wires[wires != NO_WIRE]
        branches = self._branches(matrix_of(pool, first, last, wires), wires.tolist())
        inputs = (self._showing(where, values, resume) for where, values in branches)
        return next(filter(None, inputs), NO_INPUT)

    def _branches(self, matrix: Array, wires: list[int]) -> Iterator[tuple[int, list[int]]]:
        """For each set of wires that the matrix may flip: on which inputs, and the values then."""
        diagrams, settings = self._diagrams, np.arange(len(matrix))
        for flipped in range(len(matrix)):
            where = (np.abs(matrix[settings ^ flipped, settings]) > _DUST).astype(int).tolist()
            values = self._values.copy()
            for place, wire in enumerate(wires):
                pairs = zip(where[1::2], where[::2], strict=True)
                where = [diagrams.choose(values[wire], one, zero) for one, zero in pairs]
                if flipped >> place & 1:
                    values[wire] = diagrams.negated(values[wire])
            if where[0]:
                yield where[0], values

    def _showing(self, where: int, values: list[int], resume: int) -> str:
        diagrams, final = self._diagrams, self._after(values, self._flips[resume:])
        for wire in self._read:
            differs = diagrams.both(where, diagrams.differ(final[wire], self._final[wire]))
            if differs:
                ones = diagrams.least_solution(differs)
                return "".join(str(int(self._level_of[each] in ones)) for each in self._inputs)
        return NO_INPUT
