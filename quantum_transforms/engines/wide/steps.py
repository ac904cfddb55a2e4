"""Gates on any number of wires as steps: each is a 2x2 matrix, under controls that must be 1."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.deferral import StaticOperation
from quantum_transforms.circuit.gates import Matrix, controlled_parts
from quantum_transforms.circuit.model import Gate
from quantum_transforms.kernels.jit import inlined, inner


class StepList(NamedTuple):
    targets: Array
    control_bounds: Array
    controls: Array
    matrices: Array

    def moved(self, places: Array) -> "StepList":
        """With each wire w moved to `places[w]`."""
        return self._replace(targets=places[self.targets], controls=places[self.controls])


def lower(groups: Iterable[Iterable[StaticOperation]]) -> tuple[StepList, Array]:
    """The steps of all the gates, and where each group starts and the last ends."""
    targets, control_bounds, controls, bounds = list[int](), [0], list[int](), [0]
    matrices: list[Matrix] = []
    for group in groups:
        for gate in group:
            if not isinstance(gate, Gate):
                continue
            wires = gate.qubits
            for operands, target, matrix in controlled_parts(gate.name, len(wires), gate.params):
                targets.append(wires[target])
                for operand in operands:
                    controls.append(wires[operand])
                control_bounds.append(len(controls))
                matrices.append(matrix)
        bounds.append(len(targets))
    steps = StepList(
        np.array(targets, np.int64),
        np.array(control_bounds, np.int64),
        np.array(controls, np.int64),
        np.array(matrices, np.complex128).reshape(-1, 4),
    )
    return steps, np.array(bounds)


class StepEdits(NamedTuple):
    """Each mutant has the pool's steps `first:last` in place of the circuit's `start:resume`."""

    start: Array
    resume: Array
    first: Array
    last: Array

    def take(self, rows: Array | slice) -> "StepEdits":
        return StepEdits._make(np.ascontiguousarray(column[rows]) for column in self)


@inlined
def controls_of(steps: StepList, step: int) -> Array:
    return steps.controls[steps.control_bounds[step] : steps.control_bounds[step + 1]]


@inner
def is_diagonal(matrix: Array) -> bool:
    return bool(matrix[1] == 0 and matrix[2] == 0)


@inner
def is_flip(matrix: Array) -> bool:
    """Whether it exchanges 0 and 1, with any phases."""
    return bool(matrix[0] == 0 and matrix[3] == 0)
