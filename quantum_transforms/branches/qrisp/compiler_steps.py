"""Steps of the routes through Qrisp's passes. They are copied into scripts."""

from typing import Any

import qrisp

from quantum_transforms.branches.compilers.oracle import Compiled
from quantum_transforms.branches.compilers.semantics import Apply, Meaning, Read, Zero


def meaning(circuit: Any, values: dict[str, float]) -> Meaning:
    wires, bits = list(range(len(circuit.qubits))), list(range(len(circuit.clbits)))
    return Meaning(wires, bits, actions_of(circuit, wires, bits, ()))


def actions_of(circuit: Any, wires: Any, bits: Any, controls: Any) -> list[Any]:
    place = dict(zip([*circuit.qubits, *circuit.clbits], [*wires, *bits], strict=True))
    actions = []
    for each in circuit.data:
        on, into = [place[q] for q in each.qubits], [place[c] for c in each.clbits]
        actions += operation(each.op, on, into, controls)
    return actions


def operation(gate: Any, on: Any, into: Any, controls: Any) -> list[Any]:
    if gate.name in ("barrier", "qb_alloc", "qb_dealloc"):
        return []
    if gate.name in ("measure", "reset"):
        return [Read(on[0], into[0]) if into else Zero(on[0])]
    if isinstance(gate, qrisp.ControlledOperation):
        more = tuple(zip(on, map(int, gate.ctrl_state), strict=False))
        return operation(gate.base_operation, on[len(more) :], into, controls + more)
    if gate.definition is not None:
        return actions_of(gate.definition, on, into, controls)
    return [Apply(gate.get_unitary(), tuple(on), controls)]


def made_of(size: int, parts: list[Any]) -> Any:
    circuit = qrisp.QuantumCircuit(size)
    for gate, qubits in parts:
        circuit.append(gate, qubits)
    return circuit


def parts_of(circuit: Any) -> list[Any]:
    return [(each.op, list(map(circuit.qubits.index, each.qubits))) for each in circuit.data]


def undone_and_redone(circuit: Any) -> Compiled:
    parts = [*parts_of(circuit), *parts_of(circuit.inverse()), *parts_of(circuit)]
    return Compiled(made_of(len(circuit.qubits), parts).transpile())


def under_control(circuit: Any, value: int, is_met: bool) -> Compiled:
    """Controls it by a spare qubit. If that lacks the value, the plain circuit follows."""
    size = len(circuit.qubits)
    flips = [(qrisp.XGate(), [size])] * (value == is_met)
    controlled = circuit.to_gate().control(1, ctrl_state=value), [size, *range(size)]
    parts = [*flips, controlled, *flips, *([] if is_met else parts_of(circuit))]
    return Compiled(made_of(size + 1, parts).transpile())
