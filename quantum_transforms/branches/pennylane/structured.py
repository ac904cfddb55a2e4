"""PennyLane's library of gates, and a structured program as Python that builds it in PennyLane."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import pennylane as qml

from quantum_transforms.branches.compilers.spelling import (
    Angles,
    CannotBuildError,
    own_gates,
)
from quantum_transforms.branches.pennylane.circuits import CLASSES
from quantum_transforms.circuit import structured
from quantum_transforms.circuit.model import Barrier, Measure
from quantum_transforms.circuit.structured import (
    Call,
    Library,
    StructuredProgram,
    in_terms_of,
    table_gate,
)


def pennylane_library(evaluate: Callable[[str], Any]) -> Library:
    def size_of(python: str) -> int:
        kind, _, angles = python.partition("(")
        size = evaluate(kind).num_wires
        qml.matrix(evaluate(f"{kind}({angles}wires=range({size}))")).reshape([2] * 2 * size)
        return int(size)

    gates = (*map(table_gate, CLASSES), *own_gates(_templates(), size_of))
    return Library(gates, (structured.USER_GATE, structured.MATRIX_GATE), is_dynamic=False)


def built(program: StructuredProgram) -> list[str]:
    body, angles = program.without_final_measurements(), Angles(program)
    final = [each for each in program.statements if isinstance(each, Measure)]
    read = [each.qubit for each in sorted(final, key=lambda each: each.clbit)]
    is_plain = all(isinstance(each, Call | Barrier) for each in body.statements)
    if not is_plain or min(len({each.clbit for each in final}), len(set(read))) < len(final):
        raise CannotBuildError("These routes take only gates, and then each wire measured once.")
    lines = []
    for each in body.statements:
        if isinstance(each, Call):
            lines += [f"    {_operator(call, angles)}," for call in in_terms_of(each, CLASSES)]
        elif isinstance(each, Barrier):
            lines.append(f"    qml.Barrier({list(each.qubits)}),")
    measurements = f"qml.probs(wires={read})" if read else ""
    end = f"circuit = qml.tape.QuantumScript(operators, [{measurements}])"
    return ["values = {}", "operators = [", *lines, "]", end]


def _templates() -> Iterator[tuple[str, str]]:
    """Each is open, for the wires to follow."""
    for name, kind in sorted(vars(qml.ops).items()):
        is_gate = inspect.isclass(kind) and issubclass(kind, qml.operation.Operation)
        if is_gate and name == kind.__name__ and name not in CLASSES.values():
            shapes = kind.ndim_params if isinstance(kind.ndim_params, tuple) else ()
            if isinstance(kind.num_params, int) and not any(shapes):
                yield name, f"qml.ops.{name}({'{}, ' * kind.num_params}"


def _operator(call: Call, angles: Angles) -> str:
    wires = list(call.targets)
    parts = ", ".join(_operator(each.on(wires), angles) for each in reversed(call.body))
    if call.name == structured.MATRIX_GATE:
        tape = f"qml.tape.QuantumScript([{parts}][::-1])"
        operator = f"qml.QubitUnitary(qml.matrix({tape}, {wires}), {wires})"
    elif call.body:
        operator = f"qml.prod({parts})"
    else:
        template = call.template or f"qml.{CLASSES[call.name]}({'{}, ' * len(call.angles)}"
        operator = f"{angles.filled(template, call.angles)}wires={wires})"
    if call.power % 1:
        raise CannotBuildError("PennyLane takes other roots for a matrix than for a decomposition.")
    if call.power != 1:
        operator = (
            f"qml.adjoint({operator})" if call.power == -1 else f"qml.pow({operator}, {call.power})"
        )
    if call.controls:
        controls = list(call.qubits[: len(call.controls)])
        operator = f"qml.ctrl({operator}, {controls}, control_values={list(call.controls)})"
    return operator
