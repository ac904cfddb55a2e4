"""Smaller or plainer versions of a structured program, and the features of one that is left."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import cast

from quantum_transforms.circuit.gates import GATES
from quantum_transforms.circuit.model import Barrier, Clause, Measure, Reset
from quantum_transforms.circuit.structured import (
    USER_GATE,
    Block,
    BlockKind,
    Call,
    Statement,
    StructuredProgram,
    in_terms_of,
    inlined,
    qubits_in,
    renumbered,
    table_gate,
)
from quantum_transforms.differential.features import MEASURED_TWICE, MID_CIRCUIT, WRITTEN_TWICE
from quantum_transforms.differential.simplifications import PLAIN_ANGLES, with_gaps

PLAIN_GATES = (
    *("x", "h", "z", "s", "t", "sx", "y", "ry", "rx", "rz", "p", "sdg", "tdg", "sxdg", "id"),
    *("u1", "u3", "u", "u2", "cx", "cz"),
)
"""Gates are replaced by earlier ones of these, so that one fault ends as one program."""

CONTROLS = _CLOSED, _OPEN, _SEVERAL = "control", "open control", "several controls"

_IN_ORDER = [*PLAIN_GATES, "swap", "crx", "cp", "crz", "rzz", "rxx", "ccx", "cswap"]
_Statements = Sequence[Statement]


def smaller_programs(program: StructuredProgram) -> Iterator[StructuredProgram]:
    yield from map(program.with_statements, _each_way(program.statements, _fewer))
    yield program.without_idle_qubits()
    yield program.without_unused_bits()
    for style in program.styles:
        yield program._replace(styles=tuple(each for each in program.styles if each != style))


def plainer_programs(program: StructuredProgram) -> Iterator[StructuredProgram]:
    # Any block may as well be an `if` on a bit that stays 0, which needs no measurement.
    written = {each.clbit for each in program.walk() if isinstance(each, Measure)}
    wider, holds = (
        program._replace(num_clbits=program.num_clbits + 1),
        Clause((program.num_clbits,), 0),
    )

    def unconditional(each: Statement) -> Iterator[_Statements]:
        if isinstance(each, Block) and (not each.clause or written & set(each.clause.clbits)):
            yield [Block(BlockKind.IF, each.body, holds)]

    ways = _each_way(program.statements, partial(_one_changed, unconditional))
    yield from map(wider.with_statements, ways)
    for change in (_opened, _other_gates, _other_angles):
        ways = _each_way(program.statements, partial(_one_changed, change))
        yield from map(program.with_statements, ways)


def _each_way(
    statements: _Statements, ways: Callable[[_Statements], Iterator[_Statements]]
) -> Iterator[_Statements]:
    """The `ways` to change the statements, and then those of each block or body among them."""

    def within(each: Statement) -> Iterator[_Statements]:
        for field in ("body", "otherwise"):
            for inner in _each_way(getattr(each, field), ways) if hasattr(each, field) else ():
                if inner or field == "otherwise":
                    yield [each._replace(**{field: tuple(inner)})]  # type: ignore[arg-type]

    yield from ways(statements)
    yield from _one_changed(within, statements)


def _fewer(statements: _Statements) -> Iterator[_Statements]:
    return iter([[]]) if len(statements) == 1 else with_gaps(statements)


def _one_changed(
    change: Callable[[Statement], Iterator[_Statements]], statements: _Statements
) -> Iterator[_Statements]:
    for index, statement in enumerate(statements):
        for replacement in change(statement):
            yield [*statements[:index], *replacement, *statements[index + 1 :]]


def _opened(each: Statement) -> Iterator[_Statements]:
    """Without some of its structure."""
    if isinstance(each, Block):
        yield from filter(None, (each.body, each.otherwise))
        yield [each._replace(times=min(each.times, 1))]
        if not each.clause and all(isinstance(inner, Call) for inner in each.body):
            qubits = qubits_in(each)
            body = cast(tuple[Call, ...], renumbered(each.body, qubits.index, int))
            yield [Call(USER_GATE, qubits, body=body * each.times)]
        if each.clause:
            yield [each._replace(kind=BlockKind.IF)]
            for bit, value in product(each.clause.clbits, (1, 0)):
                if len(each.clause.clbits) > 1 or not each.clause.equal:
                    yield [each._replace(clause=Clause((bit,), value))]
    elif isinstance(each, Call):
        if each.body:
            yield from [inlined(each)] * (not each.power % 1)
            yield [each._replace(name=USER_GATE)]
        yield [each._replace(power=1)]
        if each.power == -1 and not each.body:
            other = each.name.removesuffix("dg") if each.name.endswith("dg") else f"{each.name}dg"
            name = other if other in GATES else each.name
            yield [each._replace(name=name, power=1, angles=tuple(-a for a in each.angles))]
        for index, value in enumerate(each.controls):
            operands, controls = list(each.qubits), list(each.controls)
            del operands[index], controls[index]
            yield [each._replace(qubits=tuple(operands), controls=tuple(controls))]
            controls.insert(index, 1)
            yield from [[each._replace(controls=tuple(controls))]] * (not value)
    else:
        yield [Call("x", qubits_in(each)[:1])]


def _other_gates(each: Statement) -> Iterator[_Statements]:
    if not isinstance(each, Call):
        return
    rank = _IN_ORDER.index(each.name) if each.name in _IN_ORDER else None
    for gate in map(table_gate, _IN_ORDER):
        size = len(gate.qubits)
        angles = (*each.angles, 1.0, 1.0, 1.0)[: len(gate.angles)]
        plain = Call(gate.name, each.qubits, angles, power=each.power)
        if each.controls and size == len(each.qubits):
            yield [plain]
        if gate.name not in _IN_ORDER[:rank]:
            continue
        if size == len(each.targets):
            yield [plain._replace(controls=each.controls)]
        elif size < len(each.targets) and gate.name in ("x", "h", "cx"):
            yield from (
                [plain._replace(qubits=on)] for on in (each.qubits[:size], each.qubits[-size:])
            )
            on = each.qubits[: len(each.controls) + size]
            yield [plain._replace(qubits=on, controls=each.controls)]
    # A gate of the table with controls of its own, under more of them, is one with all of them.
    if each.controls and not (each.template or each.body):
        yield in_terms_of(each, PLAIN_GATES[:-2])


def _other_angles(each: Statement) -> Iterator[_Statements]:
    if not isinstance(each, Call):
        return
    for index, angle in enumerate(each.angles):
        known = angle in PLAIN_ANGLES
        for plain in PLAIN_ANGLES[: PLAIN_ANGLES.index(angle) if known else None]:
            yield [each._replace(angles=(*each.angles[:index], plain, *each.angles[index + 1 :]))]


def structure_features(program: StructuredProgram) -> list[str]:
    """What it has beside its gates' names."""
    found = set(program.styles)
    for each in program.walk():
        if isinstance(each, Call):
            if each.controls:
                found |= {
                    _CLOSED if all(each.controls) else _OPEN,
                    *[_SEVERAL] * (len(each.controls) > 1),
                }
            if each.power != 1:
                found.add("inverse" if each.power == -1 else "power")
        elif isinstance(each, Block):
            found.add(each.kind.value)
        elif isinstance(each, Reset | Barrier):
            found.add(type(each).__name__.lower())
    measures = [each for each in program.walk() if isinstance(each, Measure)]
    if len({each.clbit for each in measures}) < len(measures):
        found.add(WRITTEN_TWICE)
    elif not any(isinstance(each, Block) and each.clause for each in program.walk()):
        if program.without_final_measurements().is_measured:
            found.add(MID_CIRCUIT)
        elif len({each.qubit for each in measures}) < len(measures):
            found.add(MEASURED_TWICE)
    return sorted(found)
