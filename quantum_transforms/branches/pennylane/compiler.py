"""PennyLane's routes through its transforms and devices, and its programs."""

import inspect
from collections.abc import Iterator
from itertools import product
from typing import Any

import pennylane as qml

from quantum_transforms.branches.compilers.oracle import Promise
from quantum_transforms.branches.compilers.own_passes import promise_of
from quantum_transforms.branches.compilers.protocol import (
    APPROXIMATES,
    CHANGES_BY_DESIGN,
    EXACT,
    METHOD,
    PASS,
    UP_TO_A_PHASE,
    Compiler,
    CompilerRoute,
    Stage,
    Takes,
    lacking,
    not_tried,
    route_of,
)
from quantum_transforms.branches.compilers.spelling import (
    Angles,
    CannotBuildError,
    keywords,
    option_sets,
    own_gates,
    parameters_of,
    required,
)
from quantum_transforms.branches.pennylane import compiler_steps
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

_TRANSFORM = type(qml.transforms.cancel_inverses)
_DEFINITIONS = f"{PASS}decompose"
_GATE_SETS = (
    "{'RX', 'RY', 'RZ', 'CNOT', 'GlobalPhase'}",
    "{'Rot', 'CZ', 'CNOT', 'RZ', 'GlobalPhase'}",
)
_ARGUMENTS = {
    **dict.fromkeys(("gate_set", "basis_set"), _GATE_SETS),
    "coupling_map": ("edges('line', circuit)", "edges('star', circuit)"),
    **{"direction": ("'left'",), "num_passes": ("2",), "num_controls": ("2",)},
}
_NOT_TRIED = {
    **dict.fromkeys(("clifford_t_decomposition", "gridsynth"), APPROXIMATES),
    **dict.fromkeys(("batch_params", "sign_expand", "diagonalize_measurements"), CHANGES_BY_DESIGN),
    **dict.fromkeys(("split_non_commuting", "split_to_single_terms"), CHANGES_BY_DESIGN),
}
_DEVICES = ("default.qubit", "default.mixed", "lightning.qubit", "reference.qubit")


def _is_error(given: object) -> bool:
    return inspect.isclass(given) and issubclass(given, Exception)


class PennyLaneCompiler(Compiler):
    """Its programs measure only at the end. Its transforms keep a tape up to a global phase."""

    steps = (compiler_steps,)
    imports = ("from math import pi",)
    refusals = (
        *(ValueError, TypeError, KeyError, NotImplementedError),
        *(each for each in vars(qml.exceptions).values() if _is_error(each)),
    )

    def library(self) -> Library:
        def size_of(python: str) -> int:
            kind, _, angles = python.partition("(")
            size = self.evaluate(kind).num_wires
            qml.matrix(self.evaluate(f"{kind}({angles}wires=range({size}))")).reshape(
                [2] * 2 * size
            )
            return int(size)

        gates = (*map(table_gate, CLASSES), *own_gates(_templates(), size_of))
        return Library(gates, (structured.USER_GATE, structured.MATRIX_GATE), is_dynamic=False)

    def build(self, program: StructuredProgram) -> list[str]:
        body, angles = program.without_final_measurements(), Angles(program)
        final = [each for each in program.statements if isinstance(each, Measure)]
        read = [each.qubit for each in sorted(final, key=lambda each: each.clbit)]
        is_plain = all(isinstance(each, Call | Barrier) for each in body.statements)
        if not is_plain or min(len({each.clbit for each in final}), len(set(read))) < len(final):
            raise CannotBuildError(
                "These routes take only gates, and then each wire measured once."
            )
        lines = []
        for each in body.statements:
            if isinstance(each, Call):
                lines += [f"    {_operator(call, angles)}," for call in in_terms_of(each, CLASSES)]
            elif isinstance(each, Barrier):
                lines.append(f"    qml.Barrier({list(each.qubits)}),")
        measurements = f"qml.probs(wires={read})" if read else ""
        end = f"circuit = qml.tape.QuantumScript(operators, [{measurements}])"
        return ["values = {}", "operators = [", *lines, "]", end]

    def routes(self) -> dict[str, CompilerRoute]:
        routes = {
            PASS + name: _route(name, given)
            for name, given in sorted(vars(qml.transforms).items())
            if isinstance(given, _TRANSFORM) and not given.is_informative
        }
        replacements = {
            "inverse": ["[op, *parts_of(qml.adjoint(op, lazy=False)), op]"],
            "power": [
                f"[qml.pow(op, z, lazy=False) for z in {each}]" for each in ((2, -1), (3, -2))
            ],
            "control": [f"under_control(op, {v}, {m})" for v, m in product((1, 0), (True, False))],
        }
        for name, listed in replacements.items():
            calls = [f"each_replaced(circuit, lambda op: {each})" for each in listed]
            routes |= route_of(name, calls, EXACT, cost=8, takes=Takes.GATES)
        for device in filter(qml.plugin_devices.__contains__, _DEVICES):
            calls, rests_on = (
                [f"simulated(circuit, {device!r})"],
                (_DEFINITIONS, METHOD + _DEVICES[0]),
            )
            routes |= route_of(METHOD + device, calls, cost=8, takes=Takes.INPUT, rests_on=rests_on)
        return routes

    def own_route(self, name: str, given: object, python: str) -> CompilerRoute | None:
        if not isinstance(given, _TRANSFORM):
            return None
        call, promise = f"transformed(circuit, {python})", promise_of(given, UP_TO_A_PHASE)
        return route_of(name, [call], promise, cost=3, rests_on=(_DEFINITIONS,))[name]


def _templates() -> Iterator[tuple[str, str]]:
    """Each is open, for the wires to follow."""
    for name, kind in sorted(vars(qml.ops).items()):
        is_gate = inspect.isclass(kind) and issubclass(kind, qml.operation.Operation)
        if is_gate and name == kind.__name__ and name not in CLASSES.values():
            shapes = kind.ndim_params if isinstance(kind.ndim_params, tuple) else ()
            if isinstance(kind.num_params, int) and not any(shapes):
                yield name, f"qml.ops.{name}({'{}, ' * kind.num_params}"


def _route(name: str, given: Any) -> CompilerRoute:
    if name in _NOT_TRIED:
        return not_tried(_NOT_TRIED[name])
    parameters = parameters_of(given)[1:]
    always = {"gate_set": _GATE_SETS[0]} if name == "decompose" else {}
    options = [keywords(always | each) for each in option_sets(parameters, _ARGUMENTS)]
    if not options:
        return lacking(required(parameters), _ARGUMENTS)
    calls = dict.fromkeys(
        f"transformed(circuit, qml.transforms.{name}, {each})" for each in options
    )
    # It renames the wires of earlier gates, which is the same only on wires that all start alike.
    promise = Promise(zeros=name == "undo_swaps")
    variants = tuple((Stage(PASS + name, call, promise),) for call in calls)
    # It leaves the qubits where its swaps have put them, and renames the measured wires.
    takes = Takes.MEASURED if name == "transpile" else Takes.ANY
    return CompilerRoute(
        variants, 20 if name in ("decompose", "compile") else 4, takes, (_DEFINITIONS,)
    )


def _operator(call: Call, angles: Angles) -> str:
    wires = list(call.targets)
    parts = ", ".join(_operator(each.on(wires), angles) for each in reversed(call.body))
    if call.name == structured.MATRIX_GATE:
        operator = f"qml.QubitUnitary(qml.matrix(qml.prod({parts}), {wires}), {wires})"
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
