"""Steps of the routes through pytket's passes. They are copied into scripts."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np
from pytket import Circuit, OpType
from pytket.architecture import Architecture
from pytket.circuit import CircBox, QControlBox
from pytket.predicates import CompilationUnit

from quantum_transforms.branches.compilers.oracle import Compiled
from quantum_transforms.branches.compilers.semantics import (
    Apply,
    Assign,
    Meaning,
    NoMeaningError,
    Read,
    When,
    Zero,
)


def meaning(circuit: Any, values: dict[str, float]) -> Meaning:
    bound = circuit.copy()
    if symbols := circuit.free_symbols():
        bound.symbol_substitution({each: values[str(each)] for each in symbols})
    return Meaning(bound.qubits, bound.bits, actions_of(bound, [*bound.qubits, *bound.bits], ()))


def actions_of(circuit: Any, places: Any, controls: Any) -> list[Any]:
    """A circuit may end with a permutation of its qubits that is none of its commands."""
    place = dict(zip([*circuit.qubits, *circuit.bits], places, strict=True))
    actions = [Apply(np.exp(1j * np.pi * float(circuit.phase)), (), controls)]
    for command in circuit.get_commands():
        actions += operation(command.op, [place[each] for each in command.args], controls)
    holder = {qubit: qubit for qubit in circuit.qubits}
    for start, end in circuit.implicit_qubit_permutation().items():
        if (now := holder[start]) != end:
            actions.append(Apply(np.eye(4)[[0, 2, 1, 3]], (place[now], place[end]), controls))
            holder = {old: {now: end, end: now}.get(at, at) for old, at in holder.items()}
    return actions


def operation(op: Any, on: list[Any], controls: Any) -> list[Any]:
    if op.type == OpType.Barrier:
        return []
    if op.type in (OpType.Measure, OpType.Reset):
        return [Read(*on) if op.type == OpType.Measure else Zero(*on)]
    if op.type == OpType.Conditional:
        value = tuple(op.value >> place & 1 for place in range(op.width))
        body = operation(op.op, on[op.width :], controls)
        return [When(tuple(on[: op.width]), frozenset([value]), body, [])]
    if op.type == OpType.QControlBox:
        more = tuple(zip(on, map(int, op.get_control_state_bits()), strict=False))
        return operation(op.get_op(), on[len(more) :], controls + more)
    if op.type == OpType.SetBits:
        return [Assign((), tuple(on), {(): tuple(map(int, op.values))})]
    if op.type == OpType.ClassicalTransform:
        rows = [each[::-1] for each in product((0, 1), repeat=len(on))]
        return [
            Assign(tuple(on), tuple(on), dict(zip(rows, (rows[n] for n in op.values), strict=True)))
        ]
    if op.type in (OpType.Unitary1qBox, OpType.Unitary2qBox, OpType.Unitary3qBox):
        return [Apply(op.get_matrix(), tuple(on), controls)]
    if hasattr(op, "get_circuit"):
        return actions_of(op.get_circuit(), on, controls)
    if not op.is_gate():
        raise NoMeaningError(f"{op} is not known")
    return [Apply(op.get_unitary(), tuple(on), controls)]


def made_of(size: int, parts: list[Any]) -> Any:
    circuit = Circuit(size)
    for gate, qubits in parts:
        circuit.add_gate(gate, qubits)
    return circuit


@cache
def device(shape: str, qubits: int) -> Any:
    """It is kept, since some passes crash once Python has freed their architecture."""
    size = max(2, qubits) + (shape == "ring")
    line = [(qubit - 1, qubit) for qubit in range(1, size)]
    star = [(0, qubit) for qubit in range(1, size)]
    return Architecture({"line": line, "ring": [*line, (size - 1, 0)]}.get(shape, star))


def run_pass(circuit: Any, step: Any) -> Compiled:
    unit = CompilationUnit(circuit)
    step.apply(unit)
    moves = [
        {old: new for old, new in each.items() if old != new}
        for each in (unit.initial_map, unit.final_map)
    ]
    if any(bit in moves[1] for bit in circuit.bits):
        raise NoMeaningError("it renames classical bits")
    return Compiled(unit.circuit, *([unit.initial_map, unit.final_map] if any(moves) else []))


def undone_and_redone(circuit: Any) -> Compiled:
    return Compiled(
        circuit.copy()
        .add_circuit(circuit.dagger(), circuit.qubits)
        .add_circuit(circuit, circuit.qubits)
    )


def under_control(circuit: Any, value: int, is_met: bool) -> Compiled:
    """Controls it by a spare qubit. If that lacks the value, the plain circuit follows."""
    size, box = circuit.n_qubits, CircBox(circuit)
    wider = Circuit(size + 1)
    for step in ("flip", "gate", "flip"):
        if step == "gate":
            wider.add_circuit(QControlBox(box, 1, value).get_circuit(), [size, *range(size)])
        elif value == is_met:
            wider.X(size)
    if not is_met:
        wider.add_gate(box, list(range(size)))
    return Compiled(wider, dict(zip(circuit.qubits, wider.qubits, strict=False)))
