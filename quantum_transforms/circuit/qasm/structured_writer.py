"""Writes a structured program as OpenQASM 3, with its modifiers and its blocks."""

from collections.abc import Callable, Iterable, Iterator

from quantum_transforms.circuit.model import Barrier, Clause, Measure, Reset
from quantum_transforms.circuit.structured import (
    Block,
    BlockKind,
    Call,
    Statement,
    StructuredProgram,
    in_terms_of,
    inlined,
)

STANDARD_GATES = (
    *("id", "x", "y", "z", "h", "s", "sdg", "t", "tdg", "sx", "rx", "ry", "rz", "p"),
    *("cx", "cy", "cz", "ch", "cp", "crx", "cry", "crz", "cu", "swap", "ccx", "cswap"),
)
"""Those of `stdgates.inc` that have there the phase which they have in our table."""

Expansion = Callable[[Call], Iterable[Call]]


def write_structured(program: StructuredProgram, expand: Expansion = lambda call: [call]) -> str:
    """`expand` gives, in gates of the table, a gate that only its framework can define.

    That is one of its own library, or a power that is no whole number.
    """
    lines = ["OPENQASM 3.0;", 'include "stdgates.inc";', f"qubit[{program.num_qubits}] q;"]
    if program.num_clbits:
        lines.append(f"bit[{program.num_clbits}] c;")
    return "\n".join([*lines, *_lines(program.statements, expand), ""])


def _lines(statements: Iterable[Statement], expand: Expansion) -> Iterator[str]:
    for each in statements:
        if isinstance(each, Measure):
            yield f"c[{each.clbit}] = measure q[{each.qubit}];"
        elif isinstance(each, Reset):
            yield f"reset q[{each.qubit}];"
        elif isinstance(each, Barrier):
            yield f"barrier {operands(each.qubits)};"
        elif isinstance(each, Block):
            yield from _block(each, expand)
        elif each.template or each.power % 1:
            yield f"// What follows is {each.name} on {operands(each.qubits)}, in standard gates."
            yield from _lines(expand(each), expand)
        elif each.body:
            yield from _lines(inlined(each), expand)
        else:
            yield from map(_gate, in_terms_of(each, STANDARD_GATES))


def _gate(call: Call) -> str:
    words = ["ctrl" if value else "negctrl" for value in call.controls]
    if call.power != 1:
        words.append("inv" if call.power == -1 else f"pow({call.power:g})")
    angles = f"({', '.join(map(repr, call.angles))})" if call.angles else ""
    return f"{' @ '.join([*words, call.name])}{angles} {operands(call.qubits)};"


def _block(block: Block, expand: Expansion) -> Iterator[str]:
    if block.clause:
        yield f"{'while' if block.kind is BlockKind.WHILE else 'if'} ({_test(block.clause)}) {{"
    else:
        yield f"for int i in [1:{block.times}] {{"
    yield from (f"  {line}" for line in _lines(block.body, expand))
    if block.otherwise:
        yield "} else {"
        yield from (f"  {line}" for line in _lines(block.otherwise, expand))
    yield "}"


def _test(clause: Clause) -> str:
    bits = [f"{'' if clause.value >> i & 1 else '!'}c[{b}]" for i, b in enumerate(clause.clbits)]
    matches = "false" if clause.value >> len(bits) else " && ".join(bits) or "true"
    return matches if clause.equal else f"!({matches})"


def operands(qubits: Iterable[int]) -> str:
    return ", ".join(f"q[{qubit}]" for qubit in qubits)
