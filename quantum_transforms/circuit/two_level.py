"""The steps of a trace as 2x2 matrices under controls that must be 1. Every phase is kept."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.trace import Step, Wire

_NOT = np.eye(2)[[1, 0]]
_SWAP = np.eye(4)[[0, 2, 1, 3]]
_DUST = 1e-15


class Controlled(NamedTuple):
    target: int
    controls: tuple[int, ...]
    matrix: Array


def inverse_of(parts: Sequence[Controlled]) -> list[Controlled]:
    return [part._replace(matrix=part.matrix.conj().T) for part in reversed(parts)]


def controlled_matrices(steps: Iterable[Step], number_of: Mapping[Wire, int]) -> list[Controlled]:
    """Each step must have a matrix."""
    parts: list[Controlled] = []
    for step in steps:
        assert isinstance(step.action, bytes)
        values = {number_of[wire]: value for wire, value in step.controls}
        if len(values) < len(set(step.controls)):
            continue
        targets = [number_of[wire] for wire in reversed(step.targets)]
        matrix = np.frombuffer(step.action, complex).reshape(2 ** len(targets), -1)
        if not targets:
            target, value = values.popitem()
            targets, matrix = [target], np.diag([1, matrix.item()] if value else [matrix.item(), 1])
        for target, required, small in _two_level(matrix, targets):
            flips = [Controlled(w, (), _NOT) for w, bit in (values | required).items() if not bit]
            parts += (*flips, Controlled(target, (*values, *required), small), *flips)
    return parts


def _two_level(matrix: Array, wires: Sequence[int]) -> Iterator[tuple[int, dict[int, int], Array]]:
    """Givens rotations of neighbours in the Gray code, which differ in one wire.

    The first wire is the lowest binary place. Each comes with the values of the other wires.
    """
    if len(wires) == 1:
        yield wires[0], {}, matrix
        return
    if np.array_equal(matrix, _SWAP):
        yield from ((wires[place], {wires[1 - place]: 1}, _NOT) for place in (0, 1, 0))
        return
    code = [number ^ number >> 1 for number in range(len(matrix))]
    # What turns the inverse into the identity is the matrix itself.
    rest = matrix.conj().T[np.ix_(code, code)]
    for column in range(len(rest)):
        for row in range(len(rest) - 2, min(column, len(rest) - 2) - 1, -1):
            x, y = rest[row : row + 2, column]
            if row < column:
                turn = np.diag([1, y.conjugate()])
            elif abs(y) > _DUST or row == column:
                turn = np.array([[x.conjugate(), y.conjugate()], [-y, x]]) / np.hypot(
                    abs(x), abs(y)
                )
            else:
                continue
            rest[row : row + 2] = turn @ rest[row : row + 2]
            place = (code[row] ^ code[row + 1]).bit_length() - 1
            others = {w: code[row] >> p & 1 for p, w in enumerate(wires) if p != place}
            yield wires[place], others, turn[::-1, ::-1] if code[row] >> place & 1 else turn
