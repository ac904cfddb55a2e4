"""Proves that an edit only changes phases, where the rest of a circuit is classical in disguise.

A Toffoli gate made of Hadamard and T gates permutes basis states as a whole, though its parts do
not. So the rest of the circuit is written, from its end backwards, as a few small blocks that are
followed by a permutation with phases. An edit that those blocks turn diagonal is never seen.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.wide.local import matrix_of
from quantum_transforms.engines.wide.steps import StepList

_MOST_WIRES = 7
_ROUNDING = 1e-12


class _Block(NamedTuple):
    wires: tuple[int, ...]
    """The first is the lowest binary place."""
    matrix: Array


def _joined(blocks: list[_Block]) -> _Block:
    wires = tuple(wire for block in blocks for wire in block.wires)
    return _Block(wires, reduce(np.kron, (block.matrix for block in reversed(blocks)), np.eye(1)))


def _permutes(matrix: Array) -> bool:
    return np.count_nonzero(np.abs(matrix) > _ROUNDING) == len(matrix)


class Rest:
    """The steps of a circuit from some step on."""

    def __init__(self, steps: StepList) -> None:
        self._steps, self._first = steps, len(steps.targets)
        self._block_of: dict[int, _Block] = {}

    def go_back_to(self, first: int) -> bool:
        """Says whether the blocks have stayed small, so that it got there."""
        steps = self._steps
        for step in range(self._first - 1, first - 1, -1):
            start, stop = steps.control_bounds[step : step + 2]
            wires = [*steps.controls[start:stop].tolist(), int(steps.targets[step])]
            is_apart = self._block_of.keys().isdisjoint(wires)
            if not (is_apart and _permutes(steps.matrices[step].reshape(2, 2))):
                if (block := self._block_around(wires)) is None:
                    return False
                earlier = matrix_of(steps, step, step + 1, np.array(block.wires))
                self._keep(block._replace(matrix=block.matrix @ earlier))
            self._first = step
        return True

    def hides(self, wires: list[int], change: Array) -> bool:
        """Whether no measurement sees a matrix on those wires, put just before these steps."""
        if (block := self._block_around(wires)) is None:
            return False
        others = [wire for wire in block.wires if wire not in wires]
        axes = [[*wires, *others][::-1].index(wire) for wire in reversed(block.wires)]
        whole = np.kron(np.eye(2 ** len(others)), change).reshape((2,) * 2 * len(axes))
        whole = whole.transpose(*axes, *(len(axes) + axis for axis in axes))
        turned = block.matrix @ whole.reshape(block.matrix.shape) @ block.matrix.conj().T
        return bool(np.abs(turned - np.diag(turned.diagonal())).max() < _ROUNDING)

    def _block_around(self, wires: list[int]) -> _Block | None:
        blocks = [self._block_of.get(wire) or _Block((wire,), np.eye(2)) for wire in wires]
        distinct = list({block.wires: block for block in blocks}.values())
        is_small = sum(len(block.wires) for block in distinct) <= _MOST_WIRES
        return _joined(distinct) if is_small else None

    def _keep(self, block: _Block) -> None:
        """If it is a gate on each wire and then a permutation, only those gates are kept."""
        row, gates = block.matrix[0], []
        heaviest = int(np.abs(row).argmax())
        for place, wire in enumerate(block.wires):
            a, b = pair = row[[heaviest & ~(1 << place), heaviest | 1 << place]]
            gate = np.array([[a, b], [-b.conjugate(), a.conjugate()]]) / np.linalg.norm(pair)
            gates.append(_Block((wire,), gate))
        self._block_of |= dict.fromkeys(block.wires, block)
        if _permutes(block.matrix @ _joined(gates).matrix.conj().T):
            for wire, each in zip(block.wires, gates, strict=True):
                self._block_of[wire] = each
                if _permutes(each.matrix):
                    del self._block_of[wire]
