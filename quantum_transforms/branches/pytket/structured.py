"""pytket's library of gates, and a structured program as Python that builds it in pytket."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pytket import OpType

from quantum_transforms.branches.compilers.spelling import (
    Angles,
    CannotBuildError,
    own_gates,
)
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

_PAULIS = ("[Pauli.Y]", "[Pauli.X, Pauli.Z]", "[Pauli.Z, Pauli.I, Pauli.Y]")


def pytket_library(evaluate: Callable[[str], Any]) -> Library:
    def size_of(python: str) -> int:
        op = evaluate(python)
        return len(op.get_unitary()).bit_length() - 1

    others = [kind for kind in OpType.__members__ if kind not in TYPES.values()]
    templates = [(kind, _created(kind, count)) for kind in others for count in range(4)]
    templates += [("PauliExpBox", f"boxes.PauliExpBox({each}, {{:turns}})") for each in _PAULIS]
    gates = (*map(table_gate, TYPES), *own_gates(templates, size_of))
    wrappers = (structured.USER_GATE, structured.MATRIX_GATE)
    return Library(gates, wrappers, (BlockKind.IF,), (structured.SYMBOLS,))


def built(program: StructuredProgram) -> list[str]:
    angles = Angles(program)
    start = f"circuit = Circuit({program.num_qubits}, {program.num_clbits})"
    return [
        *angles.declarations("sympy.Symbol"),
        start,
        *_lines(program.statements, angles, {}),
    ]


def _created(kind: str, angles: int) -> str:
    return f"Op.create(OpType.{kind}, [{', '.join(['{:turns}'] * angles)}])"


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
