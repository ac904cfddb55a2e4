"""A circuit as JSON, which unlike OpenQASM 2 keeps every gate and condition as it is."""

import json
from typing import Any

from quantum_transforms.circuit.model import (
    Barrier,
    Channel,
    Circuit,
    Clause,
    Condition,
    Gate,
    Measure,
    Reset,
)
from quantum_transforms.circuit.program import Names, Program
from quantum_transforms.errors import ProgramError

_KINDS: dict[str, Any] = {kind.__name__: kind for kind in (Gate, Measure, Reset, Barrier, Channel)}


def circuit_to_json(circuit: Circuit) -> str:
    operations = [[type(operation).__name__, *operation] for operation in circuit.operations]
    outputs = [] if circuit.outputs is None else [circuit.outputs]
    fields = [circuit.num_qubits, circuit.num_clbits, operations, *outputs]
    return json.dumps(fields, separators=(",", ":"))


def circuit_from_json(text: str) -> Circuit:
    num_qubits, num_clbits, listed, *rest = _tuples(json.loads(text))
    operations = []
    for kind, *fields in listed:
        operation = _KINDS[kind](*fields)
        if getattr(operation, "condition", ()):
            operation = operation._replace(condition=_condition(operation.condition))
        operations.append(operation)
    outputs = tuple(map(_condition, rest[0])) if rest else None
    return Circuit(num_qubits, num_clbits, tuple(operations), outputs)


def program_to_json(program: Program | ProgramError) -> str:
    """For a circuit that was given in Python, or for the reason why it cannot be read."""
    if isinstance(program, ProgramError):
        return json.dumps(str(program))
    return json.dumps([circuit_to_json(program.circuit), program.names, program.is_measured])


def program_from_json(text: str) -> Program:
    fields = json.loads(text)
    if isinstance(fields, str):
        raise ProgramError(fields)
    circuit, names, is_measured = fields
    return Program(circuit_from_json(circuit), Names.from_json(names), is_measured=is_measured)


def _condition(clauses: Any) -> Condition:
    return tuple(Clause(*clause) for clause in clauses)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
