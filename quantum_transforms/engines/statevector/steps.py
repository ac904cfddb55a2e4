"""Lowers operations to steps, the one thing that the kernels apply: a controlled 2x2 matrix."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.gates import Matrix, controlled_parts
from quantum_transforms.circuit.model import Channel, Gate, Operation
from quantum_transforms.circuit.noise import transfer_matrices
from quantum_transforms.engines.wide.steps import StepList
from quantum_transforms.kernels.jit import inner

Step = tuple[int, int, int, Matrix]
"""The target wire, a mask of control wires, the values that they must have, and the matrix."""

_NOT: Matrix = (0, 1, 1, 0)


class Steps(NamedTuple):
    """Steps as arrays."""

    targets: Array
    controls: Array
    values: Array
    matrices: Array

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Steps":
        targets, controls, values, matrices = zip(*steps, strict=True) if steps else [()] * 4
        return cls(
            np.array(targets, np.int64),
            np.array(controls, np.int64),
            np.array(values, np.int64),
            np.fromiter(chain.from_iterable(matrices), np.complex128).reshape(-1, 4),
        )

    def as_list(self) -> StepList:
        """Without the values of the controls, which are all 1 unless there is noise."""
        wires = np.arange(int(self.controls.max(initial=0)).bit_length())
        steps, controls = np.nonzero(self.controls[:, None] >> wires & 1)
        bounds = np.searchsorted(steps, np.arange(len(self.targets) + 1))
        return StepList(self.targets, bounds, np.ascontiguousarray(controls), self.matrices)

    def moved(self, places: Sequence[int]) -> "Steps":
        """With each wire w moved to `places[w]`."""
        place = np.array(places, np.int64)
        wires = np.arange(len(place))

        def move(masks: Array) -> Array:
            return ((masks[:, None] >> wires & 1) << place).sum(axis=1)

        return Steps(place[self.targets], move(self.controls), move(self.values), self.matrices)


@inner
def is_diagonal(steps: Steps, step: int) -> bool:
    return bool(steps.matrices[step, 1] == 0 and steps.matrices[step, 2] == 0)


def lower(operations: Iterable[Operation], mixed: bool) -> list[Step]:
    """The steps of gates and channels; barriers have none.

    A `mixed` state is a density matrix held as a vector, in which wire w has its row index on
    wire 2w and its column index on wire 2w + 1.
    """
    steps: list[Step] = []
    for operation in operations:
        if isinstance(operation, Gate):
            steps += _gate_steps(operation, mixed)
        elif isinstance(operation, Channel):
            steps += _channel_steps(operation)
    return steps


@lru_cache(maxsize=2**16)
def _gate_steps(gate: Gate, mixed: bool) -> list[Step]:
    steps: list[Step] = []
    wires = [2 * wire for wire in gate.qubits] if mixed else gate.qubits
    for controls, operand, matrix in controlled_parts(gate.name, len(wires), gate.params):
        target, mask = wires[operand], 0
        for control in controls:
            mask |= 1 << wires[control]
        steps.append((target, mask, mask, matrix))
        if mixed:
            a, b, c, d = matrix
            conjugate = (a.conjugate(), b.conjugate(), c.conjugate(), d.conjugate())
            steps.append((target + 1, mask << 1, mask << 1, conjugate))
    return steps


def _channel_steps(channel: Channel) -> list[Step]:
    # Between the two NOTs the column wire says whether an entry is off the diagonal.
    row, column = 2 * channel.qubit, 2 * channel.qubit + 1
    populations, coherences = transfer_matrices(channel)
    parity: Step = (column, 1 << row, 1 << row, _NOT)
    off = 1 << column
    return [parity, (row, off, 0, populations), (row, off, off, coherences), parity]
