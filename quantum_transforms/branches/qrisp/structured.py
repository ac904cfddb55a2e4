"""Qrisp's library of gates, and a structured program as Python that builds it in Qrisp."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from qrisp.circuit import standard_operations

from quantum_transforms.branches.compilers.spelling import (
    Angles,
    CannotBuildError,
    own_gates,
    parameters_of,
)
from quantum_transforms.circuit.model import Barrier, Measure, Reset
from quantum_transforms.circuit.structured import (
    Call,
    Library,
    Statement,
    StructuredProgram,
    in_terms_of,
    table_gate,
)

# Qrisp's `sx` has another phase than ours, so it counts among Qrisp's own gates.
_TABLE = {
    **{name: f"gates.{name.upper()}Gate()" for name in ("id", "x", "y", "z", "h", "s", "t")},
    **{name: f"gates.{name.upper()}Gate()" for name in ("cx", "cy", "cz")},
    **{name: f"gates.{name.upper()}Gate({{}})" for name in ("rx", "ry", "rz", "p", "cp")},
    **{name: f"gates.{name.upper()}Gate({{}})" for name in ("rxx", "rzz")},
    **{"sdg": "gates.SGate().inverse()", "tdg": "gates.TGate().inverse()"},
    **{"swap": "gates.SwapGate()", "ccx": "gates.MCXGate(2)", "u3": "gates.u3Gate({}, {}, {})"},
}
_ANGLES = ("theta", "phi", "lam", "beta")


def qrisp_library(evaluate: Callable[[str], Any]) -> Library:
    own = own_gates(_templates(), lambda python: evaluate(python).num_qubits)
    return Library((*map(table_gate, _TABLE), *own))


def built(program: StructuredProgram) -> list[str]:
    angles = Angles(program)
    start = f"circuit = qrisp.QuantumCircuit({program.num_qubits}, {program.num_clbits})"
    lines = (line for each in program.statements for line in _lines(each, angles))
    return ["values = {}", start, *lines]


def _templates() -> Iterator[tuple[str, str]]:
    for name, maker in sorted(vars(standard_operations).items()):
        if inspect.isfunction(maker) and name.endswith("Gate"):
            angles = ["{}" for each in parameters_of(maker) if each.name in _ANGLES]
            angles += ["2" for each in parameters_of(maker) if each.name == "control_amount"]
            if (template := f"gates.{name}({', '.join(angles)})") not in _TABLE.values():
                yield name, template


def _lines(statement: Statement, angles: Angles) -> Iterator[str]:
    if isinstance(statement, Call):
        for call in in_terms_of(statement, _TABLE):
            yield f"circuit.append({_gate(call, angles)}, {list(call.qubits)})"
    elif isinstance(statement, Measure):
        yield f"circuit.measure({statement.qubit}, circuit.clbits[{statement.clbit}])"
    elif isinstance(statement, Reset):
        yield f"circuit.reset({statement.qubit})"
    elif isinstance(statement, Barrier):
        yield f"circuit.barrier({list(statement.qubits)})"
    else:
        raise CannotBuildError("Qrisp's circuits have no blocks.")


def _gate(call: Call, angles: Angles) -> str:
    size = len(call.targets)
    if call.body:
        parts = ", ".join(f"({_gate(each, angles)}, {list(each.qubits)})" for each in call.body)
        gate = f"made_of({size}, [{parts}]).to_gate()"
    else:
        gate = angles.filled(call.template or _TABLE[call.name], call.angles)
    if call.power % 1:
        raise CannotBuildError("Qrisp's gates have only whole powers.")
    gate += ".inverse()" * (call.power < 0)
    if (times := abs(int(call.power))) != 1:
        gate = f"made_of({size}, [({gate}, {list(range(size))})] * {times}).to_gate()"
    if call.controls:
        gate += f".control({len(call.controls)}, ctrl_state={''.join(map(str, call.controls))!r})"
    return gate
