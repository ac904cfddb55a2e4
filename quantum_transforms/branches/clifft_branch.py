"""Clifft, a sampler for circuits that are mostly Clifford."""

from collections import Counter
from math import pi

import clifft
import numpy as np

from quantum_transforms.branches.protocol import Branch, Job, Result, UnsupportedError
from quantum_transforms.circuit.model import Barrier, Channel, Gate, Measure, Reset
from quantum_transforms.circuit.synthesis import in_basic_gates
from quantum_transforms.stats.histogram import Histogram

_NAMES = {
    "x": "X",
    "y": "Y",
    "z": "Z",
    "h": "H",
    "s": "S",
    "t": "T",
    "cx": "CX",
    "cy": "CY",
    "cz": "CZ",
    "ch": "CH",
    "swap": "SWAP",
    "ccx": "CCX",
    "u3": "U3",
    "id": "I",
    "sdg": "S_DAG",
    "tdg": "T_DAG",
    "sx": "SQRT_X",
    "sxdg": "SQRT_X_DAG",
    "u": "U3",
    "rx": "R_X",
    "ry": "R_Y",
    "rz": "R_Z",
    "p": "R_Z",
    "u1": "R_Z",
    "rxx": "R_XX",
    "rzz": "R_ZZ",
}
_CHANNELS = {"bit_flip": ("X_ERROR", 1.0), "depolarizing": ("DEPOLARIZE1", 0.75)}


class ClifftBranch(Branch):
    name = "clifft"

    def run(self, job: Job) -> Result:
        lines: list[str] = []
        record_of: dict[int, int] = {}
        records = 0
        for operation in job.circuit.operations:
            if isinstance(operation, Channel):
                lines.append(_channel(operation))
            elif isinstance(operation, Barrier):
                lines.append("TICK")
            elif operation.condition:
                lines += _feedback(operation, {bit: at - records for bit, at in record_of.items()})
            elif isinstance(operation, Gate):
                lines += _gate(operation)
            elif isinstance(operation, Reset):
                lines.append(f"R {operation.qubit}")
            else:
                lines.append(f"M({operation.flip!r}) {operation.qubit}")
                record_of[operation.clbit], records = records, records + 1
        bits = np.zeros((job.shots, job.circuit.num_clbits), np.uint8)
        shots = clifft.sample(clifft.compile("\n".join(lines)), job.shots, seed=job.seed)
        bits[:, list(record_of)] = shots.measurements[:, list(record_of.values())]
        counts = Counter(row.tobytes().decode() for row in bits + np.uint8(ord("0")))
        return Result(Histogram.of(counts), "clifft", exact=False)


def _gate(gate: Gate) -> list[str]:
    if gate.name not in _NAMES:
        return [line for part in in_basic_gates(gate) for line in _gate(part)]
    # Clifft counts angles in half turns.
    angles = f"({', '.join(repr(angle / pi) for angle in gate.params)})" if gate.params else ""
    return [f"{_NAMES[gate.name]}{angles} {' '.join(map(str, gate.qubits))}"]


def _channel(channel: Channel) -> str:
    if channel.condition:
        raise UnsupportedError("Clifft has no noise under a condition.")
    if channel.kind not in _CHANNELS:
        raise UnsupportedError(f"Clifft has only Pauli noise, and {channel.kind} is not that.")
    name, scale = _CHANNELS[channel.kind]
    return f"{name}({scale * channel.params[0]!r}) {channel.qubit}"


def _feedback(operation: Gate | Measure | Reset, offset_of: dict[int, int]) -> list[str]:
    (clause, *others) = operation.condition
    is_pauli = isinstance(operation, Gate) and operation.name in ("x", "y", "z")
    if others or len(clause.clbits) != 1 or not isinstance(operation, Gate) or not is_pauli:
        raise UnsupportedError("Clifft can only apply x, y or z on the condition of a single bit.")
    lines = _gate(operation) if clause.holds(0) else []
    (clbit,) = clause.clbits
    if clbit in offset_of and clause.holds(0) != clause.holds(1 << clbit):
        axes = {"x": "X", "y": "XZ", "z": "Z"}[operation.name]
        lines += [f"C{axis} rec[{offset_of[clbit]}] {operation.qubits[0]}" for axis in axes]
    return lines
