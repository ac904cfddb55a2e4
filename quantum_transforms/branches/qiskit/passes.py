"""A route for each pass that the installed Qiskit exports, with what its documentation asks for.

Qiskit tracks the global phase, so its passes must keep that too.
"""

import inspect
from collections.abc import Iterator

from qiskit.passmanager import BaseController
from qiskit.transpiler import TransformationPass, passes

from quantum_transforms.branches.compilers.oracle import Promise
from quantum_transforms.branches.compilers.own_passes import promise_of
from quantum_transforms.branches.compilers.protocol import (
    APPROXIMATES,
    CHANGES_BY_DESIGN,
    EXACT,
    PASS,
    CompilerRoute,
    OwnCall,
    Stage,
    Takes,
    Variant,
    lacking,
    not_tried,
)
from quantum_transforms.branches.compilers.spelling import (
    keywords,
    option_sets,
    parameters_of,
    required,
)

DEFINITIONS = f"{PASS}Decompose"
BASES = (
    "rz sx x cx",
    "u cz",
    "rz sx x ecr",
    "rx ry rz rxx",
    "r cz",
    "u1 u2 u3 cx",
    "rz ry h rzz cx",
)
SHAPES = ("line", "ring", "star", "grid", "directed_line")
SIZE = "circuit.num_qubits"

_BASIS_LISTS = tuple(f"basis({each!r})" for each in BASES)
_DEVICE = f"target('line', {SIZE}, {BASES[0]!r})"
_ARGUMENTS = {
    **dict.fromkeys(("basis", "basis_gates", "target_basis", "supported_gates"), _BASIS_LISTS),
    "coupling_map": tuple(f"coupling({shape!r}, {SIZE})" for shape in SHAPES[:4]),
    "target": tuple(f"target('full', {SIZE}, {each!r})" for each in BASES[:3]),
    "equivalence_library": ("equivalence_library.SessionEquivalenceLibrary",),
    "heuristic": ("'lookahead'", "'decay'"),
    "kak_basis_gate": ("library.CZGate()", "library.iSwapGate()"),
    "matrix_max_num_qubits": ("3",),
    "max_block_width": ("3",),
    "use_ppr": ("True",),
    # These options ask for a circuit that does something else, or for none.
    **dict.fromkeys(("fake_run", "skip_routing", "fix_clifford", "use_qubit_indices"), ()),
}
_INVERSES = (
    "[library.HGate(), library.CXGate(), library.CZGate(), library.SwapGate(), library.CCXGate(), "
    "(library.SGate(), library.SdgGate()), (library.RXGate(pi / 2), library.RXGate(-pi / 2))]"
)
_UNROLLED = {"equivalence_library": _ARGUMENTS["equivalence_library"][0]}
_ALWAYS_GIVEN = {
    "InverseCancellation": {"gates_to_cancel": _INVERSES},
    "HighLevelSynthesis": _UNROLLED | {"basis_gates": _BASIS_LISTS[0]},
    "OptimizeAnnotated": _UNROLLED | {"basis_gates": _BASIS_LISTS[0]},
    "UnrollCustomDefinitions": {"basis_gates": _BASIS_LISTS[0]},
    "TranslateParameterizedGates": _UNROLLED | {"supported_gates": _BASIS_LISTS[0]},
    "UnitarySynthesis": {"basis_gates": _BASIS_LISTS[0]},
    "PadDelay": {"target": _DEVICE},
    "PadDynamicalDecoupling": {"target": _DEVICE, "dd_sequence": "[library.XGate()] * 2"},
    "ContextAwareDynamicalDecoupling": {"target": _DEVICE},
    "TimeUnitConversion": {"target": _DEVICE},
}
_NOT_TRIED = {
    **dict.fromkeys(
        ("RemoveFinalMeasurements", "RemoveFinalReset", "FilterOpNodes", "LayoutTransformation"),
        CHANGES_BY_DESIGN,
    ),
    "Commuting2qGateRouter": "It needs a swap strategy that fits the circuit.",
    **dict.fromkeys(("SolovayKitaev", "SynthesizeRZRotations"), APPROXIMATES),
    **dict.fromkeys(
        ("ApplyLayout", "EnlargeWithAncilla"), "It is tried as a part of each route to a device."
    ),
}
_OF_PULSES = ("Calibration", "Pulse", "EchoRZX", "NormalizeRXAngle")
# Each may leave the qubits in another state, where no measurement shows that.
_KEEP_ONLY_OUTCOMES = ("LightCone", "OptimizeSwapBeforeMeasure", "RemoveDiagonalGatesBeforeMeasure")
_ASSUME_ZEROS = ("RemoveResetInZeroState", "HoareOptimizer", "HighLevelSynthesis")
# One takes a phase gate on a known bit for no gate, and a `Clifford` has no global phase.
_DROP_THE_PHASE = ("HoareOptimizer", "CollectCliffords")
_SCHEDULED = ("PadDelay", "PadDynamicalDecoupling", "ContextAwareDynamicalDecoupling")
_NEED_TWO_QUBIT_GATES = ("StarPreRouting",)
_AFTER = {
    "OptimizeCliffords": "CollectCliffords",
    "LinearFunctionsToPermutations": "CollectLinearFunctions",
    "UnitarySynthesis": "ConsolidateBlocks",
    "Split2QUnitaries": "ConsolidateBlocks",
    "HighLevelSynthesis": "CollectCliffords",
}
_COLLECTORS = ("Collect2qBlocks()", "Collect1qRuns()", "CollectMultiQBlocks(3)")
_COSTS = {
    **dict.fromkeys(("TemplateOptimization", "HoareOptimizer"), 25),
    **dict.fromkeys(("GateDirection", "PadDelay", "PadDynamicalDecoupling"), 20),
    **dict.fromkeys(("CollectCliffords", "Decompose", "TwoQubitPeepholeOptimization"), 2),
    **dict.fromkeys(("ContextAwareDynamicalDecoupling", "LookaheadSwap"), 60),
}


def pass_routes() -> dict[str, CompilerRoute]:
    return {
        PASS + name: _route(name, kind)
        for name, kind in sorted(vars(passes).items())
        if inspect.isclass(kind) and issubclass(kind, TransformationPass)
    }


def preset_stage(*arguments: str, zeros: bool) -> Stage:
    """Where no one pass is at fault, all levels and devices have one name."""
    manager = f"preset({', '.join(arguments)})"
    promise = EXACT._replace(zeros=zeros)
    call, parts = f"run_manager(circuit, {manager})", f"passes_run(circuit, {manager})"
    return Stage("transpile", call, promise, parts)


def held_to_its_passes(run: OwnCall, task: object) -> OwnCall:
    """A user's pipeline keeps no more than the least that one of its passes promises."""
    promises, keeps_only_outcomes = [EXACT], False
    for each in _passes_in(task):
        names = {kind.__name__ for kind in (each if inspect.isclass(each) else type(each)).__mro__}
        zeros = not names.isdisjoint(_ASSUME_ZEROS) and getattr(each, "qubits_initially_zero", True)
        promises.append(promise_of(each, Promise(names.isdisjoint(_DROP_THE_PHASE), zeros)))
        is_listed = not names.isdisjoint(_KEEP_ONLY_OUTCOMES)
        keeps_only_outcomes |= getattr(each, "keeps_only_outcomes", is_listed)
    phases, starts, tolerances = zip(*promises, strict=True)
    least = Promise(all(phases), any(starts), max(tolerances))
    return run._replace(promise=least, keeps_only_outcomes=keeps_only_outcomes)


def _passes_in(task: object) -> list[object]:
    if not isinstance(task, BaseController):
        return [task]
    return [each for inner in getattr(task, "tasks", ()) for each in _passes_in(inner)]


def _route(name: str, kind: type) -> CompilerRoute:
    if any(word in name for word in _OF_PULSES):
        return not_tried("It works on the pulses of a device.")
    if name in _NOT_TRIED:
        return not_tried(_NOT_TRIED[name])
    parameters = parameters_of(kind.__init__)[1:]  # type: ignore[misc]
    names, needed = [each.name for each in parameters], required(parameters)
    given = _ALWAYS_GIVEN.get(name, {}) | ({"seed": "1"} if "seed" in names else {})
    choices = _ARGUMENTS | ({"target": (_DEVICE,)} if "target" in given else {})
    choices |= {each: (value,) for each, value in given.items() if each in needed}
    if name == "GateDirection":
        choices |= {"coupling_map": (f"coupling('directed_line', {SIZE})",), "target": ()}
    elif "coupling_map" not in needed:
        # Such a pass takes the gates to be on the map already.
        choices |= {"coupling_map": ()}
    options = dict.fromkeys(
        tuple((given | each).items()) for each in option_sets(parameters, choices)
    )
    variants = tuple(variant for each in options for variant in _variants(name, dict(each), needed))
    if not variants:
        return lacking(needed, choices)
    takes = Takes.MEASURED if name in _KEEP_ONLY_OUTCOMES else Takes.ANY
    cost = _COSTS.get(name, 1 + 2 * (len(variants[-1]) - 1))
    return CompilerRoute(variants, cost, takes, (DEFINITIONS,))


def _variants(name: str, options: dict[str, str], needed: list[str]) -> Iterator[Variant]:
    if "target" in options and name == "TranslateParameterizedGates":
        del options["supported_gates"]
    zeros = name in _ASSUME_ZEROS and options.get("qubits_initially_zero") != "False"
    made = f"passes.{name}({keywords(options)})"

    def stage(*earlier: str) -> Stage:
        given = "measured_last(circuit)" if name == "LightCone" else "circuit"
        call = f"run_passes({given}, {', '.join([*earlier, made])})"
        return Stage(PASS + name, call, Promise(name not in _DROP_THE_PHASE, zeros))

    on_a_line = preset_stage("0", "'line'", SIZE, repr(BASES[0]), zeros=True)
    if name in _SCHEDULED:
        schedule = f"passes.ALAPScheduleAnalysis(target={_DEVICE})"
        yield on_a_line, stage(schedule)
    elif name == "GateDirection":
        yield on_a_line, stage()
    elif "coupling_map" in needed:
        layout = [] if name.endswith("Layout") else [f"*placed_on({options['coupling_map']})"]
        yield _plain("Unroll3qOrMore"), stage(*layout)
    elif name in _NEED_TWO_QUBIT_GATES:
        yield _plain("Unroll3qOrMore"), stage()
    elif name == "BasisTranslator":
        unrolling = keywords(_UNROLLED | {"basis_gates": options["target_basis"]})
        yield _plain("UnrollCustomDefinitions", unrolling), stage()
    elif name == "ConsolidateBlocks":
        yield from ((stage(f"passes.{collector}"),) for collector in _COLLECTORS)
    else:
        yield (stage(),)
    if name in _AFTER:
        yield _plain(_AFTER[name]), stage()


def _plain(name: str, options: str = "") -> Stage:
    made = f"passes.{name}({options})"
    if name == "ConsolidateBlocks":
        made = f"passes.{_COLLECTORS[0]}, passes.{name}(force_consolidate=True)"
    return Stage(PASS + name, f"run_passes(circuit, {made})", EXACT)
