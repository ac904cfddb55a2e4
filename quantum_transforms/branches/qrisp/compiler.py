"""Qrisp's routes through its circuit passes."""

import inspect

import qrisp

from quantum_transforms.branches.compilers.oracle import Promise
from quantum_transforms.branches.compilers.protocol import (
    EXACT,
    PASS,
    Compiler,
    CompilerRoute,
    OwnCall,
    Takes,
    control_calls,
    lacking,
    route_of,
)
from quantum_transforms.branches.compilers.spelling import (
    keywords,
    option_sets,
    parameters_of,
    required,
)
from quantum_transforms.branches.qrisp import compiler_steps
from quantum_transforms.branches.qrisp.structured import built, qrisp_library
from quantum_transforms.circuit.structured import (
    Library,
    StructuredProgram,
)

_DEFINITIONS = f"{PASS}transpile"
# It moves later operations to other qubits, and does not say which.
_KEEP_ONLY_OUTCOMES = ("resolve_swaps",)
_ASSUME_ZEROS = ("cancel_zero_controls", "arrange_swaps")
_NO_PASSES = ("visualize", "is_toffoli")


class QrispCompiler(Compiler):
    steps = (compiler_steps,)
    definitions = _DEFINITIONS
    imports = (
        "from math import pi",
        "from qrisp.circuit import pass_management",
        "from qrisp.circuit import standard_operations as gates",
    )
    # Qrisp refuses with a plain `Exception`, and nothing tells that from a failure.
    refusals = (Exception,)

    def library(self) -> Library:
        return qrisp_library(self.evaluate)

    def build(self, program: StructuredProgram) -> list[str]:
        return built(program)

    def routes(self) -> dict[str, CompilerRoute]:
        of_gates = {"takes": Takes.GATES, "rests_on": (_DEFINITIONS,)}
        controls = control_calls("under_control(circuit, {})")
        return (
            route_of(_DEFINITIONS, ["Compiled(circuit.transpile())"], cost=4)
            | _passes()
            | route_of("inverse", ["undone_and_redone(circuit)"], EXACT, cost=10, **of_gates)
            | route_of("control", controls, EXACT, cost=10, **of_gates)
        )

    def own_call(self, given: object, python: str) -> OwnCall | None:
        if not isinstance(given, getattr(qrisp, "CircuitPass", ())):
            return None
        return OwnCall(f"Compiled({python}(circuit.copy()))", cost=4)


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
