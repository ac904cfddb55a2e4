"""Cirq's routes through its transformers, its protocols and its simulators."""

import inspect
from collections.abc import Iterator
from typing import Any

import cirq

from quantum_transforms.branches.cirq import compiler_steps
from quantum_transforms.branches.cirq.steps import TIDYING
from quantum_transforms.branches.cirq.structured import IGNORED_TAG, Builder, cirq_library
from quantum_transforms.branches.compilers.protocol import (
    CHANGES_BY_DESIGN,
    EXACT,
    METHOD,
    PASS,
    Compiler,
    CompilerRoute,
    OwnCall,
    Stage,
    Takes,
    binding_route,
    control_calls,
    lacking,
    not_tried,
    route_of,
)
from quantum_transforms.branches.compilers.spelling import (
    fillings,
    keywords,
    option_sets,
    parameters_of,
    required,
)
from quantum_transforms.circuit.structured import Library, StructuredProgram

_DEFINITIONS = f"{PASS}expand_composite"
_GATESETS = (
    "cirq.CZTargetGateset()",
    "cirq.CZTargetGateset(allow_partial_czs=True)",
    "cirq.CZTargetGateset(preserve_moment_structure=False)",
    "cirq.SqrtIswapTargetGateset()",
)
_ARGUMENTS = {
    "context": (
        "cirq.TransformerContext(deep=True)",
        f"cirq.TransformerContext(tags_to_ignore=({IGNORED_TAG!r},))",
    ),
    "gateset": _GATESETS,
    "k": ("1", "2", "3"),
    "categories": ("[cirq.X, cirq.ZPowGate]",),
    "schema": ("'XX_PAIR'", "'Y_YINV'"),
    "max_num_passes": ("3",),
    "min_length": ("1",),
}
_SEEDS = ("prng", "rng_or_seed")
_ALWAYS_GIVEN = {"gateset": _GATESETS[0], "k": "2", "tags_to_check": "None"}
_CHANGE_THE_MEANING = ("dephase_", "drop_terminal_", "Randomized", "symboliz", "Noise")
_KEEP_ONLY_OUTCOMES = ("lightcone_filter", "drop_diagonal_before_measurement")
_OPTIMISING = ("merge_k_qubit_unitaries", "merge_single_qubit_moments_to_phxz")
_COSTS = {"optimize_for_target_gateset": 12, "expand_composite": 5, "add_dynamical_decoupling": 10}


class CirqCompiler(Compiler):
    """Its transformers and decompositions keep a circuit only up to a global phase."""

    steps = (compiler_steps,)
    definitions = _DEFINITIONS
    imports = ("import sympy", "from math import pi")
    refusals = (ValueError, TypeError, NotImplementedError)
    hashes_addresses = True
    behind = {  # noqa: RUF012
        "optimised_tidy": tuple(PASS + each.__name__ for each in TIDYING),
        "optimised_cz": (f"{PASS}optimize_for_target_gateset",),
    }

    def library(self) -> Library:
        return cirq_library(self.evaluate)

    def build(self, program: StructuredProgram) -> list[str]:
        return Builder(program).lines()

    def routes(self) -> dict[str, CompilerRoute]:
        transformers = {PASS + name: _route(name, *rest) for name, *rest in _transformers()}
        return transformers | _routing() | _protocols() | binding_route(20) | _simulators()

    def own_call(self, given: object, python: str) -> OwnCall | None:
        if isinstance(given, cirq.RouteCQC):
            return OwnCall(f"routed(circuit, {python})", cost=10)
        if not _is_transformer(given):
            return None
        return OwnCall(f"Compiled({python}{'()' * inspect.isclass(given)}(circuit))", cost=2)


def _parameters(given: Any) -> list[inspect.Parameter]:
    """Those of a call, the circuit first."""
    return parameters_of(given.__call__)[1:] if inspect.isclass(given) else parameters_of(given)


def _is_transformer(given: Any) -> bool:
    try:
        return "context" in [each.name for each in _parameters(given)[1:]]
    except (AttributeError, TypeError, ValueError):
        return False


def _transformers() -> Iterator[tuple[str, Any, str]]:
    seen = {"TRANSFORMER", "RouteCQC"}
    for path in ("cirq.transformers", "cirq.transformers.gauge_compiling"):
        module = getattr(cirq.transformers, path.split(".")[-1], cirq.transformers)
        for name, given in sorted(vars(module).items()):
            is_primitive = name.startswith("unroll_circuit_op")
            if name not in seen and (is_primitive or _is_transformer(given)):
                seen.add(name)
                yield name, given, f"{path}.{name}"


def _route(name: str, given: Any, python: str) -> CompilerRoute:
    if any(word in name for word in _CHANGE_THE_MEANING):
        return not_tried(CHANGES_BY_DESIGN)
    if inspect.isclass(given):
        needed = required(parameters_of(given))
        if not (ways := fillings(needed, _ARGUMENTS)):
            return lacking(needed, _ARGUMENTS)
        python += f"({keywords(ways[0])})"
    parameters = _parameters(given)[1:]
    names = [each.name for each in parameters]
    always = {each: value for each, value in _ALWAYS_GIVEN.items() if each in names}
    always |= {each: "np.random.default_rng(1)" for each in _SEEDS if each in names}
    # The gauge transformers refuse to go into subcircuits.
    choices = _ARGUMENTS | ({"context": _ARGUMENTS["context"][1:]} if "Gauge" in name else {})
    options = option_sets([each for each in parameters if each.name not in _SEEDS], choices)
    if not options:
        return lacking(required(parameters), _ARGUMENTS)
    arguments = (", ".join(filter(None, ["circuit", keywords(always | each)])) for each in options)
    calls = dict.fromkeys(f"Compiled({python}({each}))" for each in arguments)
    takes = Takes.MEASURED if name in _KEEP_ONLY_OUTCOMES else Takes.ANY
    parts = _OPTIMISING if name == "optimize_for_target_gateset" else ()
    rests_on = (_DEFINITIONS, *(PASS + each for each in parts))
    route, cost = PASS + name, _COSTS.get(name, 1.5)
    return route_of(route, calls, cost=cost, takes=takes, rests_on=rests_on)[route]


def _routing() -> dict[str, CompilerRoute]:
    name = f"{PASS}RouteCQC"
    narrowing = "Compiled(cirq.expand_composite(circuit, no_decomp=lambda op: len(op.qubits) < 3))"
    calls = [
        f"routed(circuit, cirq.RouteCQC(device({shape!r}, circuit)))"
        for shape in ("line", "ring", "star")
    ]
    variants = tuple((Stage(_DEFINITIONS, narrowing), Stage(name, call)) for call in calls)
    return {name: CompilerRoute(variants, 10)}


def _protocols() -> dict[str, CompilerRoute]:
    json = "Compiled(cirq.read_json(json_text=cirq.to_json(circuit)))"
    inverse = "Compiled(circuit + cirq.inverse(circuit) + circuit)"
    powers = [f"powers(op, {exponents})" for exponents in ("0.5, 0.5", "2, -1", "0.25, 0.75")]
    controls = control_calls("under_control(op, {})")
    bound = [
        f"Compiled(cirq.{each}(circuit, eject_parameterized=True))"
        for each in ("eject_z", "eject_phased_paulis")
    ]
    bound += [
        f"Compiled(cirq.optimize_for_target_gateset(circuit, gateset={each}))" for each in _GATESETS
    ]
    compilers = ("eject_z", "eject_phased_paulis", "optimize_for_target_gateset")
    rests_on = (_DEFINITIONS, *(PASS + each for each in compilers))

    def for_each(replacements: list[str]) -> list[str]:
        return [f"each_replaced(circuit, lambda op: {each})" for each in replacements]

    return (
        route_of("json", [json], EXACT, cost=2)
        | route_of("inverse", [inverse], EXACT, cost=2, takes=Takes.GATES)
        | route_of("power", for_each(powers), EXACT, cost=2, takes=Takes.GATES)
        | route_of("control", for_each(controls), EXACT, cost=3, takes=Takes.GATES)
        | route_of("bound_later", bound, cost=30, takes=Takes.SYMBOLS, rests_on=rests_on)
    )


def _simulators() -> dict[str, CompilerRoute]:
    choices = {"seed": ("1",), "split_untangled_states": ("True", "False")}
    unitary = "Simulated(cirq.resolve_parameters(circuit, values).unitary()[:, 0])"
    routes = route_of(f"{METHOD}unitary", [unitary], EXACT, cost=3, takes=Takes.STATE)
    for name, kind in sorted(vars(cirq).items()):
        if not (inspect.isclass(kind) and issubclass(kind, cirq.Sampler)):
            continue
        if inspect.isabstract(kind) or kind in (cirq.Sampler, cirq.ZerosSampler):
            continue
        names = [each.name for each in parameters_of(kind) if each.name in choices]
        calls = [
            f"simulated(circuit, values, cirq.{name}({keywords(each)}))"
            for each in fillings(names, choices)
        ]
        has_states = name.endswith("Simulator") and "Classical" not in name
        takes, rests_on = Takes.INPUT if has_states else Takes.SAMPLED, (f"{METHOD}Simulator",)
        routes |= route_of(METHOD + name, calls, cost=8, takes=takes, rests_on=rests_on)
    return routes
