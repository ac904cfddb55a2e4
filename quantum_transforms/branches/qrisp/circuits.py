"""Our gates as Qrisp's, and Qrisp's as ours."""

from cmath import exp
from collections.abc import Iterator, Sequence
from math import pi
from typing import Any

import qrisp

from quantum_transforms.branches.protocol import UnsupportedError, static_form
from quantum_transforms.circuit.deferral import Deferred
from quantum_transforms.circuit.gates import (
    GATES,
    Composite,
    controlled_phase,
    controlled_x,
    num_params,
    primitives,
    target_matrix,
)
from quantum_transforms.circuit.model import Barrier, Circuit, Gate, Measure, Operation, Reset
from quantum_transforms.circuit.synthesis import controlled_matrix, narrowed
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import MAX_DENSE_QUBITS

# Qrisp multiplies out a matrix for each gate, which takes seconds from ten qubits on.
_WIDEST = 7

# Methods of Qrisp's circuit, which take the angles and then the qubits.
_METHOD_OF = {
    **{name: name for name in ("id", "x", "y", "z", "h", "s", "t", "sx", "rx", "ry", "rz", "p")},
    **{name: name for name in ("u3", "cx", "cy", "cz", "cp", "swap", "rxx", "rzz", "ccx")},
    **{"sdg": "s_dg", "tdg": "t_dg", "sxdg": "sx_dg", "u1": "p", "u": "u3", "cu1": "cp"},
}
_NAME_OF = {method: name for name, method in reversed(_METHOD_OF.items())}
_WITHOUT_EFFECT = ("gphase", "qb_alloc", "qb_dealloc")


def refuse_noise(circuit: Circuit) -> None:
    if circuit.is_noisy:
        raise UnsupportedError("Qrisp has no noise models.")


def deferred_gates(
    circuit: Circuit, dense_qubits: int = MAX_DENSE_QUBITS
) -> tuple[int, list[Gate], tuple[int | None, ...]]:
    """The circuit as gates alone: how many wires they need, the gates, and each bit's wire."""
    static = static_form(circuit, 0, dense_qubits)
    if static is None:
        raise UnsupportedError(
            "Qrisp has no working `if` or `reset`, and this program has too many mid-circuit "
            "measurements and resets to defer them."
        )
    return gates_of(static)


def gates_of(static: Deferred) -> tuple[int, list[Gate], tuple[int | None, ...]]:
    gates = [operation for operation in static.operations if isinstance(operation, Gate)]
    spare = static.num_wires
    narrow = [p for g in gates for p in (narrowed(g, spare) if len(g.qubits) > _WIDEST else [g])]
    return spare + (len(narrow) > len(gates)), narrow, static.readout


def gate_calls(gate: Gate) -> Iterator[tuple[str, tuple[float, ...], tuple[int, ...]]]:
    """Methods, angles and qubits. A gate that Qrisp lacks or gets wrong is built from others."""
    if gate.name in _METHOD_OF or gate.name == "mcp":
        yield _METHOD_OF.get(gate.name, "mcp"), gate.params, gate.qubits
    elif gate.name == controlled_x(gate.qubits).name:
        yield "mcx", (), gate.qubits
    else:
        composite = isinstance(GATES[gate.name], Composite)
        for part in (
            primitives(gate) if composite else controlled_matrix(target_matrix(gate), gate.qubits)
        ):
            yield from gate_calls(part)


def append_gate(target: Any, gate: Gate) -> None:
    for method, angles, indices in gate_calls(gate):
        qubits = [target.qubits[index] for index in indices]
        if method == "mcp":
            target.append(qrisp.PGate(*angles).control(len(qubits) - 1), qubits)
        elif method == "mcx":
            target.mcx(qubits[:-1], qubits[-1])
        else:
            getattr(target, method)(*angles, *qubits)


def operations_from_qrisp(
    source: Any, qubits: Sequence[int], clbits: Sequence[int] = ()
) -> Iterator[Operation]:
    """The operations of a Qrisp circuit, up to a phase, on the given numbers for its qubits."""
    index_of = dict(zip([*source.qubits, *source.clbits], [*qubits, *clbits], strict=False))
    for instruction in source.data:
        operation = instruction.op
        if operation.name in _WITHOUT_EFFECT and operation.definition is None:
            continue
        on = tuple(index_of[qubit] for qubit in instruction.qubits)
        into = [index_of[clbit] for clbit in instruction.clbits]
        yield from _operations(operation, on, into)


def _operations(operation: Any, on: tuple[int, ...], into: list[int]) -> Iterator[Operation]:
    base = getattr(operation, "base_operation", None)
    if isinstance(operation, qrisp.ControlledOperation) and isinstance(base, qrisp.U3Gate):
        pairs = zip(on, operation.ctrl_state, strict=False)
        flips = [Gate("x", (qubit,)) for qubit, bit in pairs if bit == "0"]
        yield from (*flips, *_single_target(base, on), *flips)
    elif operation.definition is not None:
        yield from operations_from_qrisp(operation.definition, on, into)
    elif isinstance(operation, qrisp.U3Gate):
        yield from _single_target(operation, on)
    elif operation.name == "measure":
        yield Measure(on[0], into[0])
    elif operation.name in ("reset", "barrier"):
        yield Reset(on[0]) if operation.name == "reset" else Barrier(on)
    else:
        raise ProgramError(f"the Qrisp operation {operation.name!r} is not supported.")


def _single_target(base: Any, on: tuple[int, ...]) -> list[Gate]:
    """`base` on the last qubit, controlled by the others."""
    if base.name in ("y", "z") and len(on) == 2:
        return [Gate(f"c{base.name}", on)]
    if base.name == "x":
        return [controlled_x(on)]
    if base.name in _NAME_OF and len(on) == 1:
        name = _NAME_OF[base.name]
        return [Gate(name, on, tuple(map(float, base.params[: num_params(name)])))]
    if base.name in ("z", "p"):
        return [controlled_phase(on, float(base.params[0]) if base.name == "p" else pi)]
    # From the angles, since Qrisp's own matrices are in single precision.
    angles = tuple(map(float, (base.theta, base.phi, base.lam)))
    a, b, c, d = (
        exp(1j * float(base.global_phase)) * x for x in target_matrix(Gate("u3", (0,), angles))
    )
    return controlled_matrix((a, b, c, d), on)
