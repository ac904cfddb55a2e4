"""PennyLane's routes through its transforms and devices."""

import inspect
from typing import Any

import pennylane as qml

from quantum_transforms.branches.compilers.oracle import Promise
from quantum_transforms.branches.compilers.protocol import (
    APPROXIMATES,
    CHANGES_BY_DESIGN,
    EXACT,
    METHOD,
    PASS,
    Compiler,
    CompilerRoute,
    OwnCall,
    Stage,
    Takes,
    control_calls,
    lacking,
    not_tried,
    route_of,
)
from quantum_transforms.branches.compilers.spelling import (
    keywords,
    option_sets,
    parameters_of,
    required,
)
from quantum_transforms.branches.pennylane import compiler_steps
from quantum_transforms.branches.pennylane.structured import built, pennylane_library
from quantum_transforms.circuit.structured import (
    Library,
    StructuredProgram,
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
_PARTS_OF_COMPILE = ("commute_controlled", "cancel_inverses", "merge_rotations")
_DEVICES = ("default.qubit", "default.mixed", "lightning.qubit", "reference.qubit")


def _is_error(given: object) -> bool:
    return inspect.isclass(given) and issubclass(given, Exception)


class PennyLaneCompiler(Compiler):
    """Its programs measure only at the end. Its transforms keep a tape up to a global phase."""

    steps = (compiler_steps,)
    definitions = _DEFINITIONS
    imports = ("from math import pi",)
    refusals = (
        *(ValueError, TypeError, KeyError, NotImplementedError),
        *(each for each in vars(qml.exceptions).values() if _is_error(each)),
    )

    def library(self) -> Library:
        return pennylane_library(self.evaluate)

    def build(self, program: StructuredProgram) -> list[str]:
        return built(program)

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
            "control": control_calls("under_control(op, {})"),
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

    def own_call(self, given: object, python: str) -> OwnCall | None:
        if not isinstance(given, _TRANSFORM):
            return None
        return OwnCall(f"transformed(circuit, {python})", cost=3)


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
    parts = _PARTS_OF_COMPILE if name == "compile" else ()
    cost = 20 if name in ("decompose", "compile") or name.startswith("match_") else 4
    return CompilerRoute(variants, cost, takes, (_DEFINITIONS, *(PASS + each for each in parts)))
