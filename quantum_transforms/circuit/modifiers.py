"""The inverse, the controlled form and the powers of gates, exactly: global phase included."""

from collections.abc import Sequence
from math import pi, remainder, tau

import numpy as np

from quantum_transforms.circuit.gates import (
    GATES,
    Composite,
    Controlled,
    base_name,
    controlled_phase,
    controlled_x,
    primitives,
    target_matrix,
)
from quantum_transforms.circuit.model import Gate
from quantum_transforms.circuit.unitaries import as_u_gate, matrix_power

_PHASES = {"z": pi, "s": pi / 2, "sdg": -pi / 2, "t": pi / 4, "tdg": -pi / 4}
_INVERSE_NAMES = {"s": "sdg", "sdg": "s", "t": "tdg", "tdg": "t", "sx": "sxdg", "sxdg": "sx"}
_SELF_INVERSE_BASES = ("id", "x", "y", "z", "h", "swap", "cswap")
_ROTATION_BASES = ("rx", "ry", "rz", "rxx", "rzz")
_CONTROLLED_NAMES = {entry: name for name, entry in GATES.items() if isinstance(entry, Controlled)}
# Each of these gates is another with a change of basis before it, which is undone after it.
_IN_ANOTHER_BASIS = {
    "y": ("x", ("sdg",)),
    "z": ("x", ("h",)),
    "h": ("x", ("s", "h", "t")),
    "sx": ("s", ("h",)),
    "sxdg": ("sdg", ("h",)),
    "rx": ("rz", ("h",)),
    "ry": ("rz", ("sx",)),
}
_ROUNDING = 1e-12


def inverse(gate: Gate) -> list[Gate]:
    base = base_name(gate)
    if base in _SELF_INVERSE_BASES:
        return [gate]
    if gate.name in _INVERSE_NAMES:
        return [gate._replace(name=_INVERSE_NAMES[gate.name])]
    if base in _INVERSE_NAMES:
        return _with_controls(_INVERSE_NAMES[base], (), gate.qubits)
    if not gate.params:
        return [undone for part in reversed(list(primitives(gate))) for undone in inverse(part)]
    angles = [-angle for angle in gate.params]
    if base == "u2":
        angles = [angles[1] - pi, angles[0] + pi]
    elif len(angles) >= 3:
        angles[1], angles[2] = angles[2], angles[1]
    return [gate._replace(params=tuple(angles))]


def controlled(gate: Gate, controls: tuple[int, ...]) -> list[Gate]:
    """`gate` where all `controls` are 1. Which gates it takes never depends on the angles."""
    if gate.name == "swap" and len(controls) == 1:
        return [Gate("cswap", (*controls, *gate.qubits))]
    return [
        each
        for part in primitives(gate)
        for each in _with_controls(base_name(part), part.params, (*controls, *part.qubits))
    ]


def controlled_s(gate: Gate, control: int) -> list[Gate]:
    """The textbook `cs` or `csdg`. Qiskit writes the same five gates in version 2."""
    half, back = ("t", "tdg") if gate.name == "s" else ("tdg", "t")
    flip = Gate("cx", (control, *gate.qubits))
    return [Gate(half, (control,)), flip, Gate(back, gate.qubits), flip, Gate(half, gate.qubits)]


def _with_controls(base: str, angles: tuple[float, ...], qubits: tuple[int, ...]) -> list[Gate]:
    """The one-qubit gate `base` on the last of `qubits`, controlled by the others."""
    controls, target = qubits[:-1], qubits[-1:]
    if base == "x":
        return [controlled_x(qubits)]
    if name := _CONTROLLED_NAMES.get(Controlled(base, len(controls))):
        return [Gate(name, qubits, angles)]
    if base in _IN_ANOTHER_BASIS:
        other, names = _IN_ANOTHER_BASIS[base]
        change = [Gate(name, target) for name in names]
        undo = [each for gate in reversed(change) for each in inverse(gate)]
        return [*change, *_with_controls(other, angles, qubits), *undo]
    if base in ("p", "u1", *_PHASES):
        return [controlled_phase(qubits, angles[0] if angles else _PHASES[base])]
    if base == "rz":
        return [controlled_phase(qubits, angles[0]), controlled_phase(controls, -angles[0] / 2)]
    theta, phi, lam = euler_angles(Gate(base, target, angles))
    if len(controls) == 1:
        return [Gate("cu", qubits, (theta, phi, lam, 0.0))]
    turn = _with_controls("ry", (theta,), qubits)
    return [controlled_phase(qubits, lam), *turn, controlled_phase(qubits, phi)]


EULER_GATES = ("id", "u", "u2", "u3")


def euler_angles(gate: Gate) -> tuple[float, ...]:
    """The three angles of one of the `EULER_GATES`."""
    if gate.name == "id":
        return (0.0, 0.0, 0.0)
    return (pi / 2, *gate.params) if gate.name == "u2" else gate.params


def principal(angle: float) -> float:
    """The same angle, above -pi and at most pi. Powers take this branch."""
    reduced = remainder(angle, tau)
    return reduced + tau if reduced < -pi + _ROUNDING else reduced


def power_of_gate(gate: Gate, exponent: float) -> Sequence[Gate] | None:
    """The power of a gate whose form makes that plain, and otherwise None."""
    base, is_whole = base_name(gate), float(exponent).is_integer()
    if gate.name == "id":
        return [gate]
    if gate.name in ("p", "cp", "mcp", *_PHASES):
        angle = gate.params[0] if gate.params else _PHASES[gate.name]
        return [controlled_phase(gate.qubits, exponent * (angle if is_whole else principal(angle)))]
    if base in _ROTATION_BASES and (is_whole or abs(gate.params[0]) < tau - _ROUNDING):
        return [gate._replace(params=(exponent * gate.params[0],))]
    if len(gate.qubits) == 1:
        return None
    if is_whole and base in _SELF_INVERSE_BASES:
        return [gate] * (int(exponent) % 2)
    if isinstance(GATES[gate.name], Composite):
        return None
    matrix = matrix_power(np.reshape(target_matrix(gate), (2, 2)), exponent)
    on_target, lost_phase = as_u_gate(matrix, gate.qubits[-1])
    controls = gate.qubits[:-1]
    return [*controlled(on_target, controls), controlled_phase(controls, lost_phase)]
