"""Qiskit's routes through its transpiler, its circuit methods and its simulators."""

import inspect
from collections.abc import Iterator
from itertools import product

from qiskit import generate_preset_pass_manager, qpy
from qiskit.exceptions import QiskitError
from qiskit.transpiler import PassManager, TransformationPass
from qiskit.transpiler.preset_passmanagers.plugin import list_stage_plugins
from qiskit_aer import AerSimulator

from quantum_transforms.branches.compilers.oracle import Promise
from quantum_transforms.branches.compilers.protocol import (
    EXACT,
    METHOD,
    PASS,
    Compiler,
    CompilerRoute,
    OwnCall,
    Stage,
    Takes,
    Variant,
    binding_route,
    control_calls,
    route_of,
)
from quantum_transforms.branches.qiskit import compiler_meaning, compiler_steps
from quantum_transforms.branches.qiskit.passes import (
    BASES,
    DEFINITIONS,
    SHAPES,
    SIZE,
    held_to_its_passes,
    pass_routes,
    preset_stage,
)
from quantum_transforms.branches.qiskit.routes import IMPORTS
from quantum_transforms.branches.qiskit.structured import Builder, qiskit_library
from quantum_transforms.circuit.structured import Library, StructuredProgram

_LEVELS = range(4)
_AER_OPTIONS = {
    "statevector": ("fusion_threshold=1", "shot_branching_enable=True", "enable_truncation=False"),
    "density_matrix": ("fusion_threshold=1",),
    "unitary": ("fusion_threshold=1",),
    "matrix_product_state": (
        "mps_sample_measure_algorithm='mps_probabilities'",
        "mps_swap_direction='mps_swap_right'",
    ),
}
_STATES = {
    "Statevector": "quantum_info.Statevector({})",
    "DensityMatrix": "quantum_info.DensityMatrix({})",
    "Operator": "quantum_info.Operator({}).data[:, 0]",
    "Clifford": "quantum_info.Clifford({}).to_matrix()[:, 0]",
}


class QiskitCompiler(Compiler):
    steps = (compiler_steps, compiler_meaning)
    definitions = DEFINITIONS
    imports = (
        *IMPORTS,
        "from math import pi",
        "from qiskit.circuit import Parameter, Qubit, equivalence_library",
        "from qiskit.providers.basic_provider import BasicSimulator",
    )
    refusals = (QiskitError, NotImplementedError)
    behind = {f"optimised_{level}": (f"preset:{level}", "routed:line") for level in _LEVELS}  # noqa: RUF012

    def library(self) -> Library:
        return qiskit_library(self.evaluate)

    def build(self, program: StructuredProgram) -> list[str]:
        return Builder(program).lines()

    def routes(self) -> dict[str, CompilerRoute]:
        return pass_routes() | _pipelines() | _circuit_methods() | binding_route(3) | _simulators()

    def own_call(self, given: object, python: str) -> OwnCall | None:
        is_class = inspect.isclass(given) and issubclass(given, TransformationPass)
        if is_class or isinstance(given, TransformationPass):
            run = OwnCall(f"run_passes(circuit, {python}{'()' * is_class})")
            return held_to_its_passes(run, given)
        if isinstance(given, PassManager):
            parts = f"passes_run(circuit, {python})"
            run = OwnCall(f"run_manager(circuit, {python})", parts=parts)
            return held_to_its_passes(run, given.to_flow_controller())
        return None


def _presets(level: int, shape: str | None, bases: tuple[str, ...]) -> Iterator[Variant]:
    """By default the transpiler takes the qubits to start at 0, and may be told not to."""
    options = [""]
    if "qubits_initially_zero" in inspect.signature(generate_preset_pass_manager).parameters:
        options.append("qubits_initially_zero=False")
    for gates, option in product(bases, options):
        arguments = [str(level), repr(shape), SIZE, repr(gates or None), *[option] * bool(option)]
        yield (preset_stage(*arguments, zeros=not option),)
    for stage in ("layout", "routing", "translation") if shape else ("translation",):
        for method in sorted({*list_stage_plugins(stage)} - {"default", "none", "lookahead"}):
            arguments = [
                str(level),
                repr(shape),
                SIZE,
                repr(BASES[0]),
                f"{stage}_method={method!r}",
            ]
            yield (preset_stage(*arguments, zeros=True),)


def _pipelines() -> dict[str, CompilerRoute]:
    def at_each_level(shape: str | None) -> tuple[Variant, ...]:
        return tuple(each for level in _LEVELS for each in _presets(level, shape, BASES[:3]))

    # A pipeline's own record cannot blame the passes that lay qubits out, so they are tried alone.
    rests_on = tuple(
        PASS + each for each in ("ElidePermutations", "Split2QUnitaries", "SabreLayout")
    )
    routes = {
        f"preset:{level}": CompilerRoute(tuple(_presets(level, None, ("", *BASES))), 8)
        for level in _LEVELS
    }
    routes |= {f"routed:{shape}": CompilerRoute(at_each_level(shape), 20) for shape in SHAPES}
    routes["bound_later"] = CompilerRoute(at_each_level(None), 10, Takes.SYMBOLS)
    return {name: route._replace(rests_on=rests_on) for name, route in routes.items()}


def _circuit_methods() -> dict[str, CompilerRoute]:
    oldest = f"through_qpy(circuit, version={qpy.QPY_COMPATIBILITY_VERSION})"
    inverses = ["undone_and_redone(circuit)", "undone_and_redone(circuit, annotated=True)"]
    powers = [f"in_powers(bound(circuit, values), {each})" for each in ("0.5, 0.5", "2, -1")]
    controls = [
        *control_calls("under_control(circuit, {}, False)"),
        *control_calls("under_control(circuit, {}, True)"),
    ]
    of_gates = {"takes": Takes.GATES, "rests_on": (DEFINITIONS,)}
    return (
        route_of("qpy", ["through_qpy(circuit)", oldest], EXACT, cost=2)
        | route_of("inverse", inverses, EXACT, cost=2, **of_gates)
        | route_of("power", powers, EXACT, cost=5, **of_gates)
        | route_of("control", controls, EXACT, cost=10, **of_gates)
    )


def _simulators() -> dict[str, CompilerRoute]:
    routes: dict[str, CompilerRoute] = {}
    plainest = f"{METHOD}statevector"
    for method in AerSimulator().available_methods():
        name, cost = METHOD + method, 4
        promise = Promise(phase=method in ("statevector", "unitary"))
        if method == "extended_stabilizer":
            # It approximates the state, and its sampler promises no accuracy.
            promise, cost = Promise(tolerance=0.4), 40
        calls = [
            f"on_aer(circuit, values, {method!r}{option and ', '}{option})"
            for option in ("", *_AER_OPTIONS.get(method, ()))
        ]
        stages = [Stage(name, call, promise) for call in calls]
        translated = preset_stage("1", "None", SIZE, repr(BASES[0]), zeros=True)
        variants = (*((stage,) for stage in stages), (translated, stages[0]))
        takes = (
            Takes.STATE if method in ("unitary", "superop", "extended_stabilizer") else Takes.INPUT
        )
        routes[name] = CompilerRoute(variants, cost, takes, (plainest,))
    for name, state in _STATES.items():
        call = f"in_our_order({state.format('bound(circuit, values)')})"
        promise = Promise(phase=name != "Clifford")
        rests_on = (DEFINITIONS, f"{METHOD}Operator")
        routes |= route_of(
            METHOD + name, [call], promise, cost=5, takes=Takes.STATE, rests_on=rests_on
        )
    basic = "on_backend(bound(circuit, values), BasicSimulator())"
    return routes | route_of(f"{METHOD}BasicSimulator", [basic], cost=15, takes=Takes.SAMPLED)
