"""A circuit as JSON, which unlike OpenQASM 2 keeps every gate and condition as it is."""

import json
from typing import Any

from quantum_transforms.circuit.model import Barrier, Channel, Circuit, Clause, Gate, Measure, Reset

_KINDS: dict[str, Any] = {kind.__name__: kind for kind in (Gate, Measure, Reset, Barrier, Channel)}


def circuit_to_json(circuit: Circuit) -> str:
    operations = [[type(operation).__name__, *operation] for operation in circuit.operations]
    return json.dumps([circuit.num_qubits, circuit.num_clbits, operations], separators=(",", ":"))


def circuit_from_json(text: str) -> Circuit:
    num_qubits, num_clbits, listed = _tuples(json.loads(text))
    operations = []
    for kind, *fields in listed:
        operation = _KINDS[kind](*fields)
        if getattr(operation, "condition", ()):
            operation = operation._replace(
                condition=tuple(Clause(*each) for each in operation.condition)
            )
        operations.append(operation)
    return Circuit(num_qubits, num_clbits, tuple(operations))


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
