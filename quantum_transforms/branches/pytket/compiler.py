"""pytket's routes through its passes."""

import inspect
import re

from pytket import passes

from quantum_transforms.branches.compilers.protocol import (
    APPROXIMATES,
    CHANGES_BY_DESIGN,
    EXACT,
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
    keywords,
    option_sets,
    required,
)
from quantum_transforms.branches.pytket import compiler_steps
from quantum_transforms.branches.pytket.structured import built, pytket_library
from quantum_transforms.circuit.structured import (
    Library,
    StructuredProgram,
)

_DEFINITIONS = f"{PASS}DecomposeBoxes"
_DEVICES = tuple(f"device({shape!r}, circuit.n_qubits)" for shape in ("line", "ring", "star"))
_ARGUMENTS = {
    **dict.fromkeys(("arc", "architecture"), _DEVICES),
    "placer": (f"GraphPlacement({_DEVICES[0]})",),
    "gateset": ("{OpType.CZ, OpType.Rz, OpType.PhasedX}", "{OpType.ZZPhase, OpType.Rz, OpType.Rx}"),
    "singleqs": ("{OpType.Rz, OpType.Rx}", "{OpType.Rz, OpType.SX}"),
    **{"q": ("OpType.Rz",), "p": ("OpType.Rx", "OpType.Ry"), "target_2qb_gate": ("OpType.TK2",)},
    "create_all_qubits": (),
}
_NOT_TRIED = {
    "RoundAngles": APPROXIMATES,
    "RemoveDiscarded": CHANGES_BY_DESIGN,
    "FlattenRelabelRegistersPass": "It drops and renames qubits, and does not always say which.",
}
_KEEP_ONLY_OUTCOMES = ("SimplifyMeasured", "CliffordPushThroughMeasures", "ContextSimp")
_SLOW = ("Pauli", "Peephole", "Clifford", "ThreeQubit", "ZX", "Mapping", "Routing")


class PytketCompiler(Compiler):
    """No pass promises to keep the global phase."""

    steps = (compiler_steps,)
    definitions = _DEFINITIONS
    imports = (
        "from math import pi",
        "import sympy",
        "from pytket import circuit as boxes, passes",
        "from pytket.circuit import Op",
        "from pytket.pauli import Pauli",
        "from pytket.placement import GraphPlacement",
    )
    # Its passes check their preconditions, and say so with the error that all their C++ code uses.
    refusals = (RuntimeError, ValueError)

    def library(self) -> Library:
        return pytket_library(self.evaluate)

    def build(self, program: StructuredProgram) -> list[str]:
        return built(program)

    def routes(self) -> dict[str, CompilerRoute]:
        of_gates = {"takes": Takes.GATES, "rests_on": (_DEFINITIONS,)}
        controls = control_calls("under_control(circuit, {})")
        listed = sorted(vars(passes).items())
        return (
            {PASS + name: _route(name, maker) for name, maker in listed if _signature(maker)}
            | binding_route(10)
            | route_of("json", ["Compiled(Circuit.from_dict(circuit.to_dict()))"], EXACT)
            | route_of("inverse", ["undone_and_redone(circuit)"], EXACT, cost=2, **of_gates)
            | route_of("control", controls, EXACT, cost=20, **of_gates)
        )

    def own_call(self, given: object, python: str) -> OwnCall | None:
        if not isinstance(given, passes.BasePass):
            return None
        return OwnCall(f"run_pass(circuit, {python})", cost=3)


def _signature(maker: object) -> re.Match[str] | None:
    """Of a function that makes a pass. Compiled code has it only in its documentation."""
    first_line = (getattr(maker, "__doc__", None) or "").partition("\n")[0]
    return re.fullmatch(r"\w+\((.*)\) -> [\w.]*BasePass", first_line)


def _route(name: str, maker: object) -> CompilerRoute:
    if name in _NOT_TRIED:
        return not_tried(_NOT_TRIED[name])
    found = _signature(maker)
    assert found is not None
    listed = re.findall(r"(\w+): [^=:]*?(?: = ([^:]*?))?(?:, (?=\w+:|\*)|$)", found[1])
    defaults = {"True": True, "False": False, "": inspect.Parameter.empty}
    kind = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter(n, kind, default=defaults.get(text)) for n, text in listed]
    is_routed = name == "DecomposeSwapsToCXs"
    choices = _ARGUMENTS | ({"arc": _DEVICES[:1]} if "placer" in found[1] or is_routed else {})
    if not (options := option_sets(parameters, choices)):
        return lacking(required(parameters), choices)
    stages = [
        Stage(PASS + name, f"run_pass(circuit, passes.{name}({keywords(o)}))") for o in options
    ]
    opened = Stage(_DEFINITIONS, "run_pass(circuit, passes.DecomposeBoxes())")
    rebased = Stage(f"{PASS}RebaseTket", "run_pass(circuit, passes.RebaseTket())")
    routed = Stage(f"{PASS}RoutingPass", f"run_pass(circuit, passes.RoutingPass({_DEVICES[0]}))")
    earlier = [(opened, rebased, routed)] if is_routed else [(), (opened, rebased)]
    variants = tuple((*before, each) for each in stages for before in earlier)
    takes = Takes.MEASURED if name in _KEEP_ONLY_OUTCOMES else Takes.ANY
    cost = 30 if any(word in name for word in _SLOW) else 6
    return CompilerRoute(variants, cost, takes, (_DEFINITIONS,))
