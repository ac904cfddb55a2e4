"""Carries Paulis back to the start of a Clifford circuit, with Stim's tableau."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import stim

from quantum_transforms.arrays import Array
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.wide.lowered import StaticCircuit
from quantum_transforms.engines.wide.steps import StepList
from quantum_transforms.kernels.words import WORD, count_words

MOST_WIRES = 32_768
"""The tableau of so many takes half a gigabyte."""

_ROUNDING = 1e-12
_PAULIS = {
    "_": np.eye(2),
    "X": np.array([[0, 1], [1, 0]]),
    "Y": np.array([[0, -1j], [1j, 0]]),
    "Z": np.diag([1, -1]),
}


class Paulis(NamedTuple):
    """Each line is i**phase times X on the wires of `x`, times Z on those of `z`."""

    x: Array
    z: Array
    phases: Array

    @classmethod
    def of(cls, strings: Sequence[Any], words: int) -> "Paulis":
        packed = np.array([each.to_numpy(bit_packed=True) for each in strings], np.uint8)
        x, z = packed.reshape(-1, 2, 8 * words).view(np.int64).transpose(1, 0, 2).copy()
        is_negative = np.array([each.sign == -1 for each in strings], np.int64)
        # Y is iXZ.
        num_y = np.bitwise_count((x & z).view(np.uint64)).sum(axis=1, dtype=np.int64)
        return cls(x, z, 2 * is_negative + num_y)


class InverseTableau:
    """It maps a Pauli after the steps so far to the one at the start that does the same."""

    def __init__(self, static: StaticCircuit) -> None:
        """Raises `CannotSimulateError` unless every step is Clifford."""
        if static.num_wires > MOST_WIRES:
            raise CannotSimulateError(f"it takes {static.num_wires} wires, and {MOST_WIRES} fit")
        self._inverses, self.words = list(_inverses(static.steps)), count_words(static.num_wires)
        self._tableau, self._done = stim.Tableau(WORD * self.words), 0

    def go_to(self, step: int) -> None:
        """To just before that step."""
        if step < self._done:
            for inverse, wires in reversed(self._inverses[step : self._done]):
                self._tableau.prepend(inverse.inverse(), wires)
        for inverse, wires in self._inverses[self._done : step]:
            self._tableau.prepend(inverse, wires)
        self._done = step

    def of_x(self, wire: int) -> Any:
        return self._tableau.x_output(wire)

    def of_z(self, wire: int) -> Any:
        return self._tableau.z_output(wire)


def is_clifford(static: StaticCircuit) -> bool:
    try:
        return all(_inverses(static.steps))
    except CannotSimulateError:
        return False


def _inverses(steps: StepList) -> Iterator[tuple[Any, list[int]]]:
    """The tableau of each step's inverse, and its wires."""
    controls, bounds = steps.controls.tolist(), steps.control_bounds.tolist()
    for step, target in enumerate(steps.targets.tolist()):
        wires, matrix = [*controls[bounds[step] : bounds[step + 1]], target], steps.matrices[step]
        if len(wires) > 2 or (inverse := _inverse_of(matrix.tobytes(), len(wires))) is None:
            raise CannotSimulateError("it has a gate or a condition that is not Clifford")
        yield inverse, wires


@lru_cache(maxsize=2**10)
def _inverse_of(matrix: bytes, size: int) -> Any:
    """The tableau of a step's inverse, or None if it is not Clifford.

    Stim's own reading of a matrix would round a gate that is only nearly Clifford.
    """
    unitary = np.eye(2**size, dtype=complex)
    unitary[-2:, -2:] = np.frombuffer(matrix, complex).reshape(2, 2)
    matrices = {
        "".join(names): np.kron(*map(_PAULIS.__getitem__, names)) if size > 1 else _PAULIS[names[0]]
        for names in product(_PAULIS, repeat=size)
    }
    images: dict[str, list[Any]] = {"X": [], "Z": []}
    for axis, place in product(images, range(size)):
        image = unitary.conj().T @ matrices["_" * place + axis + "_" * (size - 1 - place)] @ unitary
        images[axis] += [
            sign * stim.PauliString(name)
            for (name, pauli), sign in product(matrices.items(), (1, -1))
            if np.abs(image - sign * pauli).max() < _ROUNDING
        ]
    if len(images["X"]) + len(images["Z"]) < 2 * size:
        return None
    return stim.Tableau.from_conjugated_generators(xs=images["X"], zs=images["Z"])
