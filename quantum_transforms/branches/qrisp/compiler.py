"""Qrisp's routes through its circuit passes, and its programs."""

import inspect
from collections.abc import Iterator
from itertools import product

import qrisp
from qrisp.circuit import standard_operations

from quantum_transforms.branches.compilers.oracle import Promise
from quantum_transforms.branches.compilers.own_passes import promise_of
from quantum_transforms.branches.compilers.protocol import (
    EXACT,
    PASS,
    UP_TO_A_PHASE,
    Compiler,
    CompilerRoute,
    Takes,
    lacking,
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
from quantum_transforms.branches.qrisp import compiler_steps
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
_DEFINITIONS = f"{PASS}transpile"
# It moves later operations to other qubits, and does not say which.
_KEEP_ONLY_OUTCOMES = ("resolve_swaps",)
_ASSUME_ZEROS = ("cancel_zero_controls", "arrange_swaps")
_NO_PASSES = ("visualize", "is_toffoli")


class QrispCompiler(Compiler):
    steps = (compiler_steps,)
    imports = (
        "from math import pi",
        "from qrisp.circuit import pass_management",
        "from qrisp.circuit import standard_operations as gates",
    )
    # Qrisp refuses with a plain `Exception`, and nothing tells that from a failure.
    refusals = (Exception,)

    def library(self) -> Library:
        own = own_gates(_templates(), lambda python: self.evaluate(python).num_qubits)
        return Library((*map(table_gate, _TABLE), *own))

    def build(self, program: StructuredProgram) -> list[str]:
        angles = Angles(program)
        start = f"circuit = qrisp.QuantumCircuit({program.num_qubits}, {program.num_clbits})"
        lines = (line for each in program.statements for line in _lines(each, angles))
        return ["values = {}", start, *lines]

    def routes(self) -> dict[str, CompilerRoute]:
        of_gates = {"takes": Takes.GATES, "rests_on": (_DEFINITIONS,)}
        controls = [f"under_control(circuit, {v}, {m})" for v, m in product((1, 0), (True, False))]
        return (
            route_of(_DEFINITIONS, ["Compiled(circuit.transpile())"], cost=4)
            | _passes()
            | route_of("inverse", ["undone_and_redone(circuit)"], EXACT, cost=10, **of_gates)
            | route_of("control", controls, EXACT, cost=10, **of_gates)
        )

    def own_route(self, name: str, given: object, python: str) -> CompilerRoute | None:
        if not isinstance(given, getattr(qrisp, "CircuitPass", ())):
            return None
        call, promise = f"Compiled({python}(circuit.copy()))", promise_of(given, UP_TO_A_PHASE)
        return route_of(name, [call], promise, cost=4, rests_on=(_DEFINITIONS,))[name]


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


def _passes() -> dict[str, CompilerRoute]:
    """A pass is a `CircuitPass`, or a function that makes one from its options."""
    routes: dict[str, CompilerRoute] = {}
    module = getattr(qrisp.circuit, "pass_management", None)
    for name, given in sorted(vars(module).items()) if module else ():
        if name in _NO_PASSES:
            continue
        if isinstance(given, qrisp.CircuitPass):
            made = [name]
        elif inspect.isfunction(given):
            made = [f"{name}({keywords(each)})" for each in option_sets(parameters_of(given), {})]
            routes[PASS + name] = lacking(required(parameters_of(given)), ())
        else:
            continue
        calls = [f"Compiled(pass_management.{each}(circuit.copy()))" for each in made]
        takes = Takes.MEASURED if name in _KEEP_ONLY_OUTCOMES else Takes.ANY
        fields = {"cost": 2, "takes": takes, "rests_on": (_DEFINITIONS,)}
        if calls:
            routes |= route_of(PASS + name, calls, Promise(zeros=name in _ASSUME_ZEROS), **fields)
    return routes
