"""Builds gates that a framework lacks from gates that every framework has."""

from cmath import phase
from collections.abc import Sequence
from itertools import combinations
from math import atan2

import numpy as np

from quantum_transforms.circuit.gates import (
    Matrix,
    controlled_phase,
    controlled_x,
    primitives,
    target_matrix,
)
from quantum_transforms.circuit.model import Gate


def euler_gate(matrix: Matrix, qubit: int) -> Gate:
    """The `u3` that equals a unitary `matrix` up to a phase."""
    a, b, c, d = matrix
    root = complex(a * d - b * c) ** 0.5
    total, difference = phase(d / root), phase(c / root)
    return Gate("u3", (qubit,), (2 * atan2(abs(c), abs(a)), total + difference, total - difference))


def controlled_matrix(matrix: Matrix, qubits: tuple[int, ...]) -> list[Gate]:
    """`matrix` on the last of `qubits` when the others are 1: two phases in its eigenbasis."""
    if matrix == (0, 1, 1, 0):
        return [controlled_x(qubits)]
    return _in_eigenbasis(matrix, qubits) if len(qubits) > 1 else [euler_gate(matrix, *qubits)]


def _in_eigenbasis(matrix: Matrix, qubits: tuple[int, ...]) -> list[Gate]:
    *controls, target = qubits
    unitary = np.reshape(matrix, (2, 2))
    into_basis, out_of_basis = [], []
    if matrix[1] or matrix[2]:
        x, y = np.linalg.eig(unitary).eigenvectors[:, 0]
        basis = np.array([[x, -np.conj(y)], [y, np.conj(x)]])
        unitary = basis.conj().T @ unitary @ basis
        into_basis = [euler_gate(tuple(basis.conj().T.flat), target)]
        out_of_basis = [euler_gate(tuple(basis.flat), target)]
    on_zero, on_one = phase(unitary[0, 0]), phase(unitary[1, 1])
    phases = [controlled_phase(qubits, on_one - on_zero)]
    if on_zero:
        phases.append(controlled_phase(tuple(controls), on_zero))
    return into_basis + phases + out_of_basis


def narrowed(gate: Gate, spare: int) -> list[Gate]:
    """A wide `mcx` or `mcp` in gates of three qubits or fewer, with one `spare` qubit that is 0.

    The number of gates is linear in the width (Barenco et al. 1995, lemmas 7.2 and 7.3).
    """
    *controls, target = gate.qubits
    first, second = controls[: len(controls) // 2], controls[len(controls) // 2 :]
    if gate.name == "mcx":
        compute = _toffoli_ladder(first, spare, [*second, target])
        return [*compute, *_toffoli_ladder([*second, spare], target, first), *compute]
    compute = [
        *_toffoli_ladder(first, target, second),
        *_toffoli_ladder([*second, target], spare, first),
    ] * 2
    return [*compute, controlled_phase((spare, target), *gate.params), *compute]


def _toffoli_ladder(controls: Sequence[int], target: int, borrowed: Sequence[int]) -> list[Gate]:
    """X on `target` when all `controls` are 1. The `borrowed` qubits end as they began."""
    if len(controls) < 3:
        return [controlled_x((*controls, target))]
    rungs = [*borrowed[: len(controls) - 2], target]
    up = [Gate("ccx", (controls[i + 2], rungs[i], rungs[i + 1])) for i in range(len(rungs) - 1)]
    base = Gate("ccx", (controls[0], controls[1], rungs[0]))
    return [*up[::-1], base, *up, *up[-2::-1], base, *up[:-1]]


def in_basic_gates(gate: Gate) -> list[Gate]:
    """Any gate, without its condition, in `u3`, `rz` and `cx`. A wide one takes many."""
    gates = []
    for part in primitives(gate):
        if part.name == "cx":
            gates.append(part)
        elif len(part.qubits) == 1:
            gates.append(euler_gate(target_matrix(part), *part.qubits))
        else:
            for piece in _in_eigenbasis(target_matrix(part), part.qubits):
                gates += [piece] if piece.name == "u3" else _phase_by_parities(piece)
    return gates


def _phase_by_parities(gate: Gate) -> list[Gate]:
    """A product of bits is a signed sum of their parities."""
    gates = []
    for size in range(1, len(gate.qubits) + 1):
        angle = gate.params[0] * (-1) ** (size + 1) / 2 ** (len(gate.qubits) - 1)
        for *others, last in combinations(gate.qubits, size):
            gather = [Gate("cx", (qubit, last)) for qubit in others]
            gates += [*gather, Gate("rz", (last,), (angle,)), *gather]
    return gates


def in_rotations(euler: Gate) -> list[Gate]:
    """A `u3`, up to a phase."""
    theta, phi, lam = euler.params
    return [Gate(name, euler.qubits, (a,)) for name, a in (("rz", lam), ("ry", theta), ("rz", phi))]
