"""Steps of the routes through PennyLane's transforms and devices. They are copied into scripts."""

from typing import Any

import numpy as np
import pennylane as qml

from quantum_transforms.branches.compilers.oracle import Compiled, Simulated
from quantum_transforms.branches.compilers.semantics import Apply, Meaning, NoMeaningError, Read


def meaning(circuit: Any, values: dict[str, float]) -> Meaning:
    """A tape that measures returns the probabilities of some wires, which are its bits."""
    read = [wire for each in circuit.measurements for wire in each.wires]
    actions = [action for each in circuit.operations for action in actions_of(each)]
    reads = [Read(wire, bit) for bit, wire in enumerate(read)]
    return Meaning(sorted(circuit.wires, key=str), list(range(len(read))), actions + reads)


def actions_of(operator: Any) -> list[Any]:
    """Operators that are made of others are taken apart, since their own matrices can be wrong."""
    if isinstance(operator, qml.Barrier):
        return []
    if isinstance(operator, qml.ops.Prod):
        return [action for each in reversed(operator.operands) for action in actions_of(each)]
    if isinstance(operator, qml.ops.Controlled):
        more = tuple(zip(operator.control_wires, map(int, operator.control_values), strict=True))
        return [each._replace(controls=each.controls + more) for each in actions_of(operator.base)]
    power = -1 if isinstance(operator, qml.ops.Adjoint) else getattr(operator, "z", 0.5)
    if not power % 1:
        parts = actions_of(operator.base)
        undone = [each._replace(matrix=np.conj(each.matrix).T) for each in reversed(parts)]
        return (parts if power > 0 else undone) * abs(int(power))
    if len(operator.wires) > 7:
        raise NoMeaningError(f"{operator} has no small matrix")
    return [Apply(qml.matrix(operator), tuple(operator.wires))]


def transformed(circuit: Any, transform: Any, **options: Any) -> Compiled:
    tapes, _ = transform(circuit.copy(copy_operations=True), **options)
    if len(tapes) != 1:
        raise NoMeaningError("it gives several tapes")
    return Compiled(tapes[0])


def edges(shape: str, circuit: Any) -> list[Any]:
    wires = sorted(circuit.wires)
    starts = wires if shape == "line" else wires[:1] * len(wires)
    return list(zip(starts, wires[1:], strict=False))


def each_replaced(circuit: Any, replacement: Any) -> Compiled:
    operators = [part for each in circuit.operations for part in replacement(each)]
    return Compiled(circuit.copy(operations=operators))


def parts_of(operator: Any) -> list[Any]:
    return operator.decomposition() if operator.has_decomposition else [operator]


def under_control(operator: Any, value: int, is_met: bool) -> list[Any]:
    """Controls it by a spare wire. If that lacks the value, the plain operator follows."""
    flips = [qml.PauliX("spare")] * (value == is_met)
    controlled = parts_of(qml.ctrl(operator, "spare", control_values=[value]))
    return [*flips, *controlled, *flips, *[operator] * (not is_met)]


def simulated(circuit: Any, name: str) -> Simulated:
    """Gives probabilities if the tape measures, and otherwise its final state."""
    wires = sorted(circuit.wires, key=str)
    tape = circuit.copy(measurements=circuit.measurements or [qml.state()])
    (result,) = qml.execute([tape], qml.device(name, wires=wires), diff_method=None)
    if not circuit.measurements:
        return Simulated(np.asarray(result))
    width = len(circuit.measurements[0].wires)
    return Simulated({f"{index:0{width}b}": float(each) for index, each in enumerate(result)})
