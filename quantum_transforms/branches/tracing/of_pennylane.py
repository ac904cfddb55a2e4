"""A PennyLane tape, operator or queue as a trace."""

from collections.abc import Sequence
from typing import Any

from quantum_transforms.circuit.trace import MOST_QUBITS_OF_A_STEP, Controls, Snapshot, Trace


def snapshot(value: Any) -> Snapshot | None:
    import pennylane as qml

    is_tape = isinstance(value, qml.tape.QuantumScript)
    return snapshot_of_operations(list(value.circuit) if is_tape else [value])


def snapshot_of_queue() -> Snapshot | None:
    import pennylane as qml

    if (context := qml.QueuingManager.active_context()) is None:
        return None
    return snapshot_of_operations(list(context.queue))


def snapshot_of_operations(operations: Sequence[Any]) -> Snapshot | None:
    import pennylane as qml

    kinds = (qml.operation.Operator, qml.measurements.MeasurementProcess)
    if not all(isinstance(each, kinds) for each in operations):
        return None

    def fill(trace: Trace) -> None:
        # A device has its wires whether or not a gate touches them, so none is listed.
        measured: list[Any] = []
        with qml.QueuingManager.stop_recording():
            for operation in operations:
                if isinstance(operation, qml.operation.Operator):
                    _add(trace, operation, (), measured)
                else:
                    trace.readout.append(_described(operation))

    return fill


def _described(measurement: Any) -> str:
    """Not its own text, which shortens a long observable, and names a measured value at random."""
    parts = [measurement.obs] if measurement.obs else []
    for part in parts:
        parts += getattr(part, "operands", None) or filter(None, [getattr(part, "base", None)])
    named = [(part.name, list(part.wires), part.data) for part in parts]
    return repr((type(measurement).__name__, list(measurement.wires), named))


def _add(trace: Trace, operation: Any, controls: Controls, measured: list[Any]) -> None:
    import pennylane as qml

    on = list(operation.wires)
    if isinstance(operation, qml.Barrier | qml.Snapshot):
        return
    # By its name, since the user's PennyLane may be one that keeps the class elsewhere.
    if type(operation).__name__ == "MidMeasure" and operation.postselect is None:
        trace.measure(on[0], len(measured), controls)
        measured.append(operation)
        if operation.reset:
            trace.reset(on[0], controls)
    elif isinstance(operation, qml.ops.Conditional):
        value = operation.meas_val
        bits = [trace.wire_of(measured.index(each)) for each in value.measurements]
        for results, holds in value.items():
            if holds:
                more = tuple(zip(bits, results, strict=True))
                _add(trace, operation.base, controls + more, measured)
    elif isinstance(operation, qml.GlobalPhase):
        trace.apply(qml.math.unwrap([operation.matrix()])[0].flat[0], (), controls)
    elif operation.has_matrix and len(on) <= MOST_QUBITS_OF_A_STEP and not operation.batch_size:
        trace.apply(qml.math.unwrap([operation.matrix()])[0], on, controls)
    elif isinstance(operation, qml.ops.Controlled):
        more = tuple(zip(operation.control_wires, map(int, operation.control_values), strict=True))
        _add(trace, operation.base, controls + more, measured)
    elif operation.has_decomposition and not operation.batch_size:
        for part in operation.decomposition():
            _add(trace, part, controls, measured)
    else:
        trace.apply_unknown(repr(operation), on or [0], controls)
