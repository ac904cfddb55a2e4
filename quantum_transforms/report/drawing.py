"""A circuit as the report's script draws it."""

from collections.abc import Callable
from typing import Any

from quantum_transforms.circuit.gates import GATES, Controlled, base_name
from quantum_transforms.circuit.model import (
    Circuit,
    Gate,
    Measure,
    Operation,
    condition_of,
    qubits_of,
)
from quantum_transforms.circuit.program import Names

_CONTROLS_OF_COMPOSITES = {"cswap": ("swap", 1), "cu": ("u", 1)}


def drawing_of(circuit: Circuit, names: Names, number_of: Callable[[Any], int]) -> dict[str, Any]:
    """An operation is the number of its look, and the rows of its qubits. Idle ones have none."""
    name_of = {qubit: names.qubit(qubit) for qubit in circuit.active_qubits}
    row_of = {qubit: row for row, qubit in enumerate(name_of)}
    operations = []
    for operation in circuit.operations:
        qubits = qubits_of(operation)
        operands = ", ".join(name_of.get(qubit) or names.qubit(qubit) for qubit in qubits)
        before, _, after = names.statement(operation).rpartition(operands or " ")
        look = (*_symbol(operation, names), bool(condition_of(operation)), before, after)
        operations.append([number_of(look), *(row_of[each] for each in qubits if each in row_of)])
    return {"qubits": list(name_of.values()), "operations": operations}


def _symbol(operation: Operation, names: Names) -> tuple[str, str, int]:
    """Its kind, its label, and how many of its qubits are controls."""
    if isinstance(operation, Measure):
        return "measure", names.clbit(operation.clbit), 0
    if not isinstance(operation, Gate):
        return type(operation).__name__.lower(), "|0⟩", 0
    if isinstance(GATES[operation.name], Controlled):
        return "gate", base_name(operation), len(operation.qubits) - 1
    return "gate", *_CONTROLS_OF_COMPOSITES.get(operation.name, (operation.name, 0))
