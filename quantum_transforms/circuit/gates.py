"""The one gate table. Names, operand order and phases are those of Qiskit's OpenQASM libraries.

A gate is a one-qubit matrix, such a gate with controls, or a sequence of other gates. The engine,
the OpenQASM writer and the adapters all fall back on these definitions, so a new gate needs an
entry here and nothing else.
"""

from cmath import exp
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import cos, pi, sin, sqrt
from typing import NamedTuple

from quantum_transforms.circuit.model import Gate

Matrix = tuple[complex, complex, complex, complex]
"""Two rows, one after the other."""


class Single(NamedTuple):
    num_params: int
    matrix: Callable[..., Matrix]


class Controlled(NamedTuple):
    """The `base` gate on the last operand, when all the others are 1. `None` takes any number."""

    base: str
    num_controls: int | None


class Composite(NamedTuple):
    """`body` gives gates on the operands 0, 1, ..."""

    arity: int
    num_params: int
    body: Callable[..., list[Gate]]


def _phase(angle: float) -> Matrix:
    return (1, 0, 0, exp(1j * angle))


def _euler(theta: float, phi: float, lam: float) -> Matrix:
    c, s = cos(theta / 2), sin(theta / 2)
    return (c, -exp(1j * lam) * s, exp(1j * phi) * s, exp(1j * (phi + lam)) * c)


def on(name: str, *qubits: int, angle: float | None = None) -> Gate:
    """A gate with at most one angle, written briefly."""
    return Gate(name, qubits, () if angle is None else (angle,))


def _margolus() -> list[Gate]:
    # With the first control set: Z on the target, or Y when the second is set too.
    return [on("cz", 0, 2), on("ccx", 0, 1, 2), on("cp", 0, 1, angle=pi / 2)]


def _relative_phase_c3x() -> list[Gate]:
    # With the first two controls set: iZ on the target, or iY when the third is set too.
    return [
        on("mcp", 0, 1, 3, angle=pi),
        on("c3x", 0, 1, 2, 3),
        on("mcp", 0, 1, 2, angle=pi / 2),
        on("cp", 0, 1, angle=pi / 2),
    ]


_HALF = sqrt(0.5)

GATES: dict[str, Single | Controlled | Composite] = {
    "id": Single(0, lambda: (1, 0, 0, 1)),
    "x": Single(0, lambda: (0, 1, 1, 0)),
    "y": Single(0, lambda: (0, -1j, 1j, 0)),
    "z": Single(0, lambda: (1, 0, 0, -1)),
    "h": Single(0, lambda: (_HALF, _HALF, _HALF, -_HALF)),
    "s": Single(0, lambda: (1, 0, 0, 1j)),
    "sdg": Single(0, lambda: (1, 0, 0, -1j)),
    "t": Single(0, lambda: _phase(pi / 4)),
    "tdg": Single(0, lambda: _phase(-pi / 4)),
    "sx": Single(0, lambda: (0.5 + 0.5j, 0.5 - 0.5j, 0.5 - 0.5j, 0.5 + 0.5j)),
    "sxdg": Single(0, lambda: (0.5 - 0.5j, 0.5 + 0.5j, 0.5 + 0.5j, 0.5 - 0.5j)),
    "rx": Single(1, lambda a: (cos(a / 2), -1j * sin(a / 2), -1j * sin(a / 2), cos(a / 2))),
    "ry": Single(1, lambda a: (cos(a / 2), -sin(a / 2), sin(a / 2), cos(a / 2))),
    "rz": Single(1, lambda a: (exp(-0.5j * a), 0, 0, exp(0.5j * a))),
    "p": Single(1, _phase),
    "u1": Single(1, _phase),
    "u2": Single(2, lambda phi, lam: _euler(pi / 2, phi, lam)),
    "u3": Single(3, _euler),
    "u": Single(3, _euler),
    "cx": Controlled("x", 1),
    "cy": Controlled("y", 1),
    "cz": Controlled("z", 1),
    "ch": Controlled("h", 1),
    "csx": Controlled("sx", 1),
    "crx": Controlled("rx", 1),
    "cry": Controlled("ry", 1),
    "crz": Controlled("rz", 1),
    "cp": Controlled("p", 1),
    "cu1": Controlled("u1", 1),
    "cu3": Controlled("u3", 1),
    "ccx": Controlled("x", 2),
    "c3x": Controlled("x", 3),
    "c4x": Controlled("x", 4),
    "c3sqrtx": Controlled("sx", 3),
    "mcx": Controlled("x", None),
    "mcp": Controlled("p", None),
    "cu": Composite(2, 4, lambda *a: [on("p", 0, angle=a[3]), Gate("cu3", (0, 1), a[:3])]),
    "swap": Composite(2, 0, lambda: [on("cx", 0, 1), on("cx", 1, 0), on("cx", 0, 1)]),
    "rzz": Composite(2, 1, lambda a: [on("rz", 1, angle=a), on("crz", 0, 1, angle=-2 * a)]),
    "rxx": Composite(2, 1, lambda a: [on("cx", 0, 1), on("rx", 0, angle=a), on("cx", 0, 1)]),
    "cswap": Composite(3, 0, lambda: [on("cx", 2, 1), on("ccx", 0, 1, 2), on("cx", 2, 1)]),
    "rccx": Composite(3, 0, _margolus),
    "rc3x": Composite(4, 0, _relative_phase_c3x),
}

CLIFFORD_GATES = {"id", "x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "cx", "cy", "cz", "swap"}
"""Those that are Cliffords whatever their angles."""


def arity(name: str) -> int | None:
    """The number of operands, or None where it is free."""
    entry = GATES[name]
    if isinstance(entry, Controlled):
        return None if entry.num_controls is None else entry.num_controls + 1
    return entry.arity if isinstance(entry, Composite) else 1


def num_params(name: str) -> int:
    entry = GATES[name]
    return num_params(entry.base) if isinstance(entry, Controlled) else entry.num_params


def controlled_x(qubits: tuple[int, ...]) -> Gate:
    """X on the last qubit, controlled by the others, under its most usual name."""
    return Gate({1: "x", 2: "cx", 3: "ccx", 4: "c3x", 5: "c4x"}.get(len(qubits), "mcx"), qubits)


def controlled_phase(qubits: tuple[int, ...], angle: float) -> Gate:
    """A phase on the state in which all `qubits` are 1, under its most usual name."""
    return Gate({1: "p", 2: "cp"}.get(len(qubits), "mcp"), qubits, (angle,))


def primitives(gate: Gate) -> Iterator[Gate]:
    """`gate` without its condition, as gates that are not composite."""
    entry = GATES[gate.name]
    if not isinstance(entry, Composite):
        yield Gate(gate.name, gate.qubits, gate.params)
        return
    for part in entry.body(*gate.params):
        yield from primitives(part._replace(qubits=tuple(gate.qubits[i] for i in part.qubits)))


def base_name(primitive: Gate) -> str:
    """The one-qubit gate that a primitive applies to its last operand."""
    entry = GATES[primitive.name]
    return entry.base if isinstance(entry, Controlled) else primitive.name


def target_matrix(primitive: Gate) -> Matrix:
    entry = GATES[base_name(primitive)]
    assert isinstance(entry, Single)
    return entry.matrix(*primitive.params)


@lru_cache(maxsize=2**12)
def controlled_parts(
    name: str, width: int, params: tuple[float, ...]
) -> list[tuple[tuple[int, ...], int, Matrix]]:
    """The controls, target and matrix of each primitive, with the operands numbered from 0."""
    parts = primitives(Gate(name, tuple(range(width)), params))
    return [(part.qubits[:-1], part.qubits[-1], target_matrix(part)) for part in parts]
