"""pytket's routes through its passes, and its programs."""

import inspect
import re
from collections.abc import Iterable, Iterator
from itertools import product

from pytket import OpType, passes

from quantum_transforms.branches.compilers.own_passes import promise_of
from quantum_transforms.branches.compilers.protocol import (
    APPROXIMATES,
    CHANGES_BY_DESIGN,
    EXACT,
    PASS,
    UP_TO_A_PHASE,
    Compiler,
    CompilerRoute,
    Stage,
    Takes,
    binding_route,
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
    required,
)
from quantum_transforms.branches.pytket import compiler_steps
from quantum_transforms.branches.pytket.circuits import TYPES
from quantum_transforms.circuit import structured
from quantum_transforms.circuit.gates import num_params
from quantum_transforms.circuit.model import Barrier, Measure, Reset
from quantum_transforms.circuit.structured import (
    Block,
    BlockKind,
    Call,
    Library,
    Statement,
    StructuredProgram,
    in_terms_of,
    table_gate,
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
_NOT_TRIED = {"RoundAngles": APPROXIMATES, "RemoveDiscarded": CHANGES_BY_DESIGN}
_KEEP_ONLY_OUTCOMES = ("SimplifyMeasured", "CliffordPushThroughMeasures", "ContextSimp")
_SLOW = ("Pauli", "Peephole", "Clifford", "ThreeQubit", "ZX", "Mapping", "Routing")
_PAULIS = ("[Pauli.Y]", "[Pauli.X, Pauli.Z]", "[Pauli.Z, Pauli.I, Pauli.Y]")


def _created(kind: str, angles: int) -> str:
    return f"Op.create(OpType.{kind}, [{', '.join(['{:turns}'] * angles)}])"


class PytketCompiler(Compiler):
    """No pass promises to keep the global phase."""

    steps = (compiler_steps,)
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
        def size_of(python: str) -> int:
            op = self.evaluate(python)
            return len(op.get_unitary()).bit_length() - 1

        others = [kind for kind in OpType.__members__ if kind not in TYPES.values()]
        templates = [(kind, _created(kind, count)) for kind in others for count in range(4)]
        templates += [("PauliExpBox", f"boxes.PauliExpBox({each}, {{:turns}})") for each in _PAULIS]
        gates = (*map(table_gate, TYPES), *own_gates(templates, size_of))
        wrappers = (structured.USER_GATE, structured.MATRIX_GATE)
        return Library(gates, wrappers, (BlockKind.IF,), (structured.SYMBOLS,))

    def build(self, program: StructuredProgram) -> list[str]:
        angles = Angles(program)
        start = f"circuit = Circuit({program.num_qubits}, {program.num_clbits})"
        return [
            *angles.declarations("sympy.Symbol"),
            start,
            *_lines(program.statements, angles, {}),
        ]

    def routes(self) -> dict[str, CompilerRoute]:
        of_gates = {"takes": Takes.GATES, "rests_on": (_DEFINITIONS,)}
        controls = [f"under_control(circuit, {v}, {m})" for v, m in product((1, 0), (True, False))]
        listed = sorted(vars(passes).items())
        return (
            {PASS + name: _route(name, maker) for name, maker in listed if _signature(maker)}
            | binding_route(10)
            | route_of("json", ["Compiled(Circuit.from_dict(circuit.to_dict()))"], EXACT)
            | route_of("inverse", ["undone_and_redone(circuit)"], EXACT, cost=2, **of_gates)
            | route_of("control", controls, EXACT, cost=20, **of_gates)
        )

    def own_route(self, name: str, given: object, python: str) -> CompilerRoute | None:
        if not isinstance(given, passes.BasePass):
            return None
        call, promise = f"run_pass(circuit, {python})", promise_of(given, UP_TO_A_PHASE)
        return route_of(name, [call], promise, cost=3, rests_on=(_DEFINITIONS,))[name]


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


def _lines(
    statements: Iterable[Statement], angles: Angles, tested: dict[int, int]
) -> Iterator[str]:
    """`tested` has the value that each of some bits must have."""
    value = sum(each << place for place, each in enumerate(tested.values()))
    where = f", condition_bits={list(tested)}, condition_value={value}" * bool(tested)
    for each in statements:
        if isinstance(each, Call):
            for call in in_terms_of(each, TYPES):
                yield f"circuit.add_gate({_gate(call, angles)}, {list(call.qubits)}{where})"
        elif isinstance(each, Measure):
            if each.clbit in tested:
                raise CannotBuildError("pytket tests a condition again for each operation.")
            yield f"circuit.Measure({each.qubit}, {each.clbit}{where})"
        elif isinstance(each, Reset):
            yield f"circuit.Reset({each.qubit}{where})"
        elif isinstance(each, Barrier):
            yield f"circuit.add_barrier({list(each.qubits)})"
        else:
            yield from _block(each, angles, tested)


def _block(block: Block, angles: Angles, tested: dict[int, int]) -> Iterator[str]:
    clause = block.clause
    if block.kind is not BlockKind.IF or not clause or clause.value >> len(clause.clbits):
        raise CannotBuildError("pytket's only block is a plain `if`.")
    for body, equal in ((block.body, clause.equal), (block.otherwise, not clause.equal)):
        if body and not equal and len(clause.clbits) > 1:
            raise CannotBuildError("pytket's conditions test only for equality.")
        wanted = {b: (clause.value >> i & 1) ^ (not equal) for i, b in enumerate(clause.clbits)}
        if all(tested.get(bit, value) == value for bit, value in wanted.items()):
            yield from _lines(body, angles, tested | wanted)


def _gate(call: Call, angles: Angles) -> str:
    size = len(call.targets)
    parts = ", ".join(f"({_gate(each, angles)}, {list(each.qubits)})" for each in call.body)
    if call.name == structured.MATRIX_GATE:
        gate = f"boxes.Unitary{size}qBox(made_of({size}, [{parts}]).get_unitary())"
    elif call.body:
        gate = f"CircBox(made_of({size}, [{parts}]))"
    else:
        template = call.template or _created(TYPES[call.name], num_params(call.name))
        gate = angles.filled(template, call.angles)
    if call.power % 1:
        raise CannotBuildError("pytket's gates have only whole powers.")
    gate += ".dagger" * (call.power < 0)
    if (times := abs(int(call.power))) != 1:
        gate = f"CircBox(made_of({size}, [({gate}, {list(range(size))})] * {times}))"
    if call.controls:
        gate = f"QControlBox({gate}, {len(call.controls)}, {list(map(bool, call.controls))})"
    return gate
