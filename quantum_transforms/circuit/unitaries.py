"""Gates as a matrix and a matrix as gates, for powers that no rule gives."""

from cmath import phase
from collections.abc import Iterable
from math import atan2, pi

import numpy as np
from numpy.typing import NDArray

from quantum_transforms.circuit.gates import controlled_phase, primitives, target_matrix
from quantum_transforms.circuit.model import Gate
from quantum_transforms.circuit.synthesis import controlled_matrix

Unitary = NDArray[np.complex128]
"""Qubit i is binary place i of an index."""

MOST_QUBITS_OF_A_MATRIX = 6

_ROUNDING = 1e-12


def matrix_of(gates: Iterable[Gate], num_qubits: int) -> Unitary:
    matrix = np.eye(2**num_qubits, dtype=complex)
    rows = np.arange(2**num_qubits)
    for part in (part for gate in gates for part in primitives(gate)):
        *controls, target = part.qubits
        mask = sum(1 << control for control in controls)
        low = rows[rows & (mask | 1 << target) == mask]
        high = low | 1 << target
        a, b, c, d = target_matrix(part)
        matrix[low], matrix[high] = (
            a * matrix[low] + b * matrix[high],
            c * matrix[low] + d * matrix[high],
        )
    return matrix


def matrix_power(matrix: Unitary, exponent: float) -> Unitary:
    """The principal power: each eigenvalue's angle is taken above -pi and at most pi."""
    # SciPy's linear algebra takes a while to import, and few programs need it.
    from scipy.linalg import schur

    diagonal, basis = schur(matrix, output="complex")
    angles = np.angle(np.diagonal(diagonal))
    angles[angles < -pi + _ROUNDING] = pi
    powered: Unitary = (basis * np.exp(1j * exponent * angles)) @ basis.conj().T
    return powered


def as_u_gate(matrix: Unitary, qubit: int) -> tuple[Gate, float]:
    """A one-qubit matrix as a `u` gate and a global phase."""
    (a, b), (c, d) = matrix
    overall = phase(a)
    phi = phase(c) - overall
    # The larger entry gives the angle, since that of an entry near zero is mere rounding.
    lam = phase(d) - overall - phi if abs(d) > abs(b) else phase(-b) - overall
    return Gate("u", (qubit,), (2 * atan2(abs(c), abs(a)), phi, lam)), overall


def synthesize(matrix: Unitary) -> list[Gate]:
    """A matrix on two or more qubits as gates, by rotations between neighbours in a Gray code."""
    size = len(matrix)
    num_qubits = size.bit_length() - 1
    order = [index ^ index >> 1 for index in range(size)]
    rest = matrix.copy()
    rotations = []
    for done, column in enumerate(order):
        for position in range(size - 1, done, -1):
            pair = [order[position - 1], order[position]]
            kept, cleared = rest[pair, column]
            if abs(cleared) > _ROUNDING:
                norm = np.hypot(abs(kept), abs(cleared))
                rotation = np.array([[kept, -cleared.conjugate()], [cleared, kept.conjugate()]])
                rest[pair] = (rotation / norm).conj().T @ rest[pair]
                rotations.append(_between(rotation / norm, pair, num_qubits))
    gates = []
    everything = tuple(range(num_qubits))
    for state, angle in enumerate(np.angle(np.diagonal(rest)).tolist()):
        if abs(angle) > _ROUNDING:
            gates += _in_state([controlled_phase(everything, angle)], state, everything)
    return gates + [gate for rotation in reversed(rotations) for gate in rotation]


def _between(rotation: Unitary, pair: list[int], num_qubits: int) -> list[Gate]:
    """A 2x2 matrix on two basis states that differ in one qubit."""
    target = (pair[0] ^ pair[1]).bit_length() - 1
    controls = tuple(qubit for qubit in range(num_qubits) if qubit != target)
    a, b, c, d = (rotation if pair[0] < pair[1] else rotation[::-1, ::-1]).ravel().tolist()
    return _in_state(controlled_matrix((a, b, c, d), (*controls, target)), pair[0], controls)


def _in_state(gates: list[Gate], state: int, controls: tuple[int, ...]) -> list[Gate]:
    """Gates that act where `controls` are all 1, made to act where they are as in `state`."""
    flips = [Gate("x", (qubit,)) for qubit in controls if not state >> qubit & 1]
    return [*flips, *gates, *flips]
