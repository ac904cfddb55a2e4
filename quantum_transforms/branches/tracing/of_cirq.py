"""A Cirq circuit, gate or tree of operations as a trace."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from quantum_transforms.circuit.trace import Controls, Snapshot, Trace, generic_value

_MOST_QUBITS_UNDECOMPOSED = 3
_MOST_QUBITS_OF_A_MATRIX = 8


def snapshot(value: Any) -> Snapshot | None:
    import cirq

    if isinstance(value, cirq.AbstractCircuit):
        return _of_tree(list(value.moments))
    if isinstance(value, cirq.Gate):
        return lambda trace: _of_tree([value.on(*cirq.LineQid.for_gate(value))])(trace)
    return snapshot_of_operations([value])


def snapshot_of_operations(leaves: Sequence[Any]) -> Snapshot | None:
    import cirq

    kinds = (cirq.Operation, cirq.Moment, cirq.AbstractCircuit)
    if not all(isinstance(each, kinds) for each in leaves):
        return None
    return _of_tree([each.freeze() if isinstance(each, cirq.Circuit) else each for each in leaves])


def _of_tree(tree: Sequence[Any]) -> Snapshot:
    def fill(trace: Trace) -> None:
        import cirq

        operations = list(cirq.flatten_to_ops(tree))
        qubits = sorted({qubit for each in operations for qubit in each.qubits})
        trace.qubits = list(map(str, qubits))
        reader = _Reader(trace)
        for operation in operations:
            if names := cirq.parameter_names(operation):
                values = {name: generic_value(name) for name in names}
                operation = cirq.resolve_parameters(operation, values)
            reader.add(operation, ())

    return fill


class _Reader:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.widths = trace, Counter[str]()

    def add(self, operation: Any, controls: Controls) -> None:
        import cirq

        trace, gate, on = self.trace, operation.gate, list(map(str, operation.qubits))
        if set(cirq.qid_shape(operation)) - {2}:
            trace.apply_unknown(str(operation), on, controls)
        elif operation.classical_controls:
            self._add_conditional(operation, controls)
        elif isinstance(gate, cirq.MeasurementGate) and not gate.confusion_map:
            self.widths[gate.key] = len(on)
            for index, is_inverted in enumerate(gate.full_invert_mask()):
                trace.measure(on[index], (gate.key, index), controls)
                if is_inverted:
                    trace.apply(cirq.unitary(cirq.X), [trace.wire_of((gate.key, index))], controls)
        elif isinstance(gate, cirq.ResetChannel):
            trace.reset(on[0], controls)
        elif isinstance(operation, cirq.ControlledOperation) and (
            len(values := list(operation.control_values.expand())) == 1
        ):
            more = tuple(zip(on, values[0], strict=False))
            self.add(operation.sub_operation, controls + more)
        else:
            self._add_plain(operation, on, controls)

    def _add_plain(self, operation: Any, on: list[str], controls: Controls) -> None:
        import cirq

        # A gate's own matrix has its global phase, which a decomposition may drop.
        has_matrix = len(on) <= _MOST_QUBITS_UNDECOMPOSED
        parts = None if has_matrix else cirq.decompose_once(operation, None)
        if parts is None and len(on) <= _MOST_QUBITS_OF_A_MATRIX and cirq.has_unitary(operation):
            self.trace.apply(cirq.unitary(operation), on, controls)
        elif (parts := parts or cirq.decompose_once(operation, None)) is not None:
            for part in parts:
                self.add(part, controls)
        else:
            self.trace.apply_unknown(str(operation), on, controls)

    def _add_conditional(self, operation: Any, controls: Controls) -> None:
        import cirq

        for condition in sorted(operation.classical_controls, key=str):
            is_plain = isinstance(condition, cirq.KeyCondition) and condition.index == -1
            if not is_plain or self.widths[str(condition.key)] > 1:
                self.trace.apply_unknown(str(operation), list(map(str, operation.qubits)), controls)
                return
            controls += ((self.trace.wire_of((str(condition.key), 0)), 1),)
        self.add(operation.without_classical_controls(), controls)
