"""A Qrisp circuit, or the session of a variable or a qubit, as a trace."""

from cmath import exp
from collections.abc import Sequence
from typing import Any

from quantum_transforms.circuit.gates import target_matrix
from quantum_transforms.circuit.model import Gate
from quantum_transforms.circuit.trace import Controls, Snapshot, Trace, generic_value

_WITHOUT_EFFECT = ("qb_alloc", "qb_dealloc", "barrier")


def snapshot(value: Any) -> Snapshot | None:
    import qrisp

    if isinstance(value, qrisp.QuantumVariable | qrisp.QuantumArray):
        value = value.qs
    elif isinstance(value, qrisp.Qubit) and hasattr(value, "qs"):
        value = value.qs()
    if not isinstance(value, qrisp.QuantumCircuit):
        return None
    # Sessions merge in the order of a gate's operands, but a qubit's hash is its order of birth.
    is_session = isinstance(value, qrisp.QuantumSession)
    qubits = sorted(value.qubits, key=hash) if is_session else list(value.qubits)
    data, clbits = list(value.data), list(value.clbits)

    def fill(trace: Trace) -> None:
        trace.qubits = list(range(len(qubits)))
        _add_data(
            trace, data, {bit: i for bits in (qubits, clbits) for i, bit in enumerate(bits)}, ()
        )

    return fill


def _add_data(
    trace: Trace, data: Sequence[Any], number_of: dict[Any, int], controls: Controls
) -> None:
    for instruction in data:
        if not hasattr(instruction, "op"):
            trace.apply_unknown("an environment", trace.qubits, controls)
            continue
        on = [number_of[qubit] for qubit in instruction.qubits]
        into = [number_of[bit] for bit in instruction.clbits]
        _add_operation(trace, instruction.op, on, into, controls)


def _add_operation(
    trace: Trace, operation: Any, on: list[int], into: list[int], controls: Controls
) -> None:
    import qrisp

    if isinstance(operation, qrisp.ControlledOperation):
        more = tuple(zip(on, map(int, operation.ctrl_state), strict=False))
        _add_operation(trace, operation.base_operation, on[len(more) :], into, controls + more)
    elif (definition := operation.definition) is not None:
        inner = dict(zip([*definition.qubits, *definition.clbits], [*on, *into], strict=False))
        _add_data(trace, definition.data, inner, controls)
    elif isinstance(operation, qrisp.U3Gate):
        # From the angles, since Qrisp's own matrices are in single precision.
        angles = tuple(map(_number, (operation.theta, operation.phi, operation.lam)))
        phase = exp(1j * _number(operation.global_phase))
        matrix = [phase * entry for entry in target_matrix(Gate("u3", (0,), angles))]
        trace.apply(matrix, on, controls)
    elif operation.name == "measure":
        trace.measure(on[0], into[0], controls)
    elif operation.name == "reset":
        trace.reset(on[0], controls)
    elif operation.name not in _WITHOUT_EFFECT:
        trace.apply_unknown(operation.name, on, controls)


def _number(angle: Any) -> float:
    if symbols := getattr(angle, "free_symbols", None):
        angle = angle.subs({symbol: generic_value(str(symbol)) for symbol in symbols})
    return float(angle)
