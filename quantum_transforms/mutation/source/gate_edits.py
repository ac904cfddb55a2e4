"""The faults at one gate call: it is missing, mistaken, followed by another, or wrongly given."""

import ast
from collections.abc import Iterator, Sequence

from quantum_transforms.mutation.gate_operators import PERTURBATION
from quantum_transforms.mutation.source import gate_table as table
from quantum_transforms.mutation.source.gate_calls import GateCall, applies_to_each
from quantum_transforms.mutation.source.gate_table import GATE_ROWS, Style
from quantum_transforms.mutation.source.module import (
    Edit,
    Module,
    Splice,
    called_name,
    last_name,
    number_of,
)
from quantum_transforms.mutation.source.placing import COMMA, insertion, removal
from quantum_transforms.mutation.source.spelling import renaming, spell

_MOST_REPLACEMENTS = 2
_PURE_CALLS = ("range", "len", "list", "int", "LineQubit", "GridQubit", "NamedQubit", "q")


def gate_edits(module: Module, call: GateCall) -> Iterator[Edit]:
    for edits in (_remove, _replace, _add, _swap_operands, _change_angles, _drop_control):
        yield from edits(module, call)


def _name(call: GateCall) -> str | None:
    return call.row.name if call.row else None


def _remove(module: Module, call: GateCall) -> Iterator[Edit]:
    if call.is_applied and (splice := removal(module, call)):
        measures = _name(call) in table.MEASUREMENTS
        operator = "measurement.drop" if measures else "gate.remove"
        yield Edit(operator, call.whole, (splice,), _name(call))


def _has_control_state(call: GateCall) -> bool:
    """A gate without controls would only refuse that argument."""
    return any(getattr(each, "arg", None) == "ctrl_state" for each in ast.walk(call.whole))


def _replace(module: Module, call: GateCall) -> Iterator[Edit]:
    others = call.row.confused_with if call.row else ()
    if _has_control_state(call):
        others = tuple(name for name in others if GATE_ROWS[name].without_control)
    renamed = [(gate, splice) for gate in others if (splice := renaming(module, call, gate))]
    for gate, splice in renamed[:_MOST_REPLACEMENTS]:
        yield Edit("gate.replace", call.whole, (splice,), gate)


def _add(module: Module, call: GateCall) -> Iterator[Edit]:
    """A gate goes after the call, on its last operand. A measurement gets it before."""
    if not call.row or not call.operands or isinstance(call.operands[-1], ast.Starred):
        return
    whole, operand = call.whole, call.operands[-1]
    # The operand is written twice, so working it out must change nothing.
    if any(called_name(each) not in ("", *_PURE_CALLS) for each in ast.walk(operand)):
        return
    qubit = module.source(operand)
    if call.style is Style.PENNYLANE and len(call.operands) < call.row.num_operands:
        qubit = f"{module.atom(operand)}[-1]"
    measures = call.row.name in table.MEASUREMENTS
    is_in_moment = any(called_name(each) == "Moment" for each in module.ancestors(whole))
    # No outcome shows a phase flip that comes just before a measurement.
    left_out = "z" if measures else call.row.name
    for gate in (each for each in table.ADDED_GATES if each != left_out):
        if is_in_moment or (spelled := spell(module, call, gate)) is None:
            continue
        is_each = applies_to_each(call)
        added = f"{spelled}{'.on_each' if is_each else ''}({qubit})"
        # After a call of several lines, the diff would show only its closing bracket.
        is_before = measures or whole.lineno != whole.end_lineno
        if splices := insertion(module, call, added, is_before):
            yield Edit("gate.add", whole, splices, gate)


def _swap_operands(module: Module, call: GateCall) -> Iterator[Edit]:
    operands, name = _qubit_operands(module, call), _name(call)
    is_each = applies_to_each(call)
    if name in table.SYMMETRIC or is_each or not operands or (name or "").startswith("mc"):
        return
    first, last = operands[0], operands[-1]
    splices: tuple[Splice, ...] = ()
    if first is not last:
        splices = (
            module.replace(first, module.source(last)),
            module.replace(last, module.source(first)),
        )
    elif call.row and call.row.num_operands > 1:
        packed = first.value if isinstance(first, ast.Starred) else first
        splices = (module.replace(packed, f"list({module.source(packed)})[::-1]"),)
    if splices:
        yield Edit("operands.swap", call.whole, splices, name)


def _qubit_operands(module: Module, call: GateCall) -> Sequence[ast.expr]:
    """Of a helper's arguments, only the last two are taken for qubits, if they are of one form."""
    outer = module.parent[call.operands[0]] if call.operands else None
    if call.style or not isinstance(outer, ast.Call):
        return call.operands
    pair = call.operands[-2:]
    is_alike = all(isinstance(each, ast.Subscript) for each in pair) or all(
        isinstance(number_of(each), int) for each in pair
    )
    return pair if is_alike else ()


def _change_angles(module: Module, call: GateCall) -> Iterator[Edit]:
    for angle in call.angles:
        outer = module.parent[angle]
        is_exponent = isinstance(outer, ast.BinOp)
        if is_exponent and number_of(angle) == -1:
            continue
        binds_tighter = isinstance(angle, ast.BinOp | ast.UnaryOp)
        moved = f"{module.source(angle) if binds_tighter else module.atom(angle)} + {PERTURBATION}"
        splice = module.replace(angle, f"({moved})" if is_exponent else moved)
        yield Edit("rotation.perturb", angle, (splice,), _name(call))
        if not _is_own_negative(call, angle, is_exponent):
            splice = module.replace(angle, _negated(module, angle))
            yield Edit("rotation.negate", angle, (splice,), _name(call))


def _is_own_negative(call: GateCall, angle: ast.expr, is_exponent: bool) -> bool:
    name, value = _name(call) or "", number_of(angle)
    if value is not None and (name.endswith("pow") or (is_exponent and name in table.SELF_INVERSE)):
        return value == round(value)
    unsigned = angle.operand if isinstance(angle, ast.UnaryOp) else angle
    return value == 0 or (name in table.PHASE_GATES and last_name(unsigned) == "pi")


def _negated(module: Module, angle: ast.expr) -> str:
    is_product = isinstance(angle, ast.BinOp) and isinstance(angle.op, ast.Mult | ast.Div)
    first = angle.left if is_product and isinstance(angle, ast.BinOp) else angle
    text = module.source(angle)
    if isinstance(first, ast.UnaryOp) and isinstance(first.op, ast.USub) and text.startswith("-"):
        return text[1:]
    # A minus sign binds tighter than `//` and `%`, which a product may start with.
    is_plain = is_product and not any(mark in text for mark in ("//", "%"))
    return f"-{text if is_plain else module.atom(angle)}"


def _drop_control(module: Module, call: GateCall) -> Iterator[Edit]:
    if not call.row or not call.operands or _has_control_state(call):
        return
    first, row = call.operands[0], call.row
    listed = module.parent[first]
    if row.name.startswith("mc") and not isinstance(first, ast.Starred):
        first = listed if isinstance(listed, ast.List | ast.Tuple) else first
        fewer = module.replace(first, f"list({module.source(first)})[1:]")
        yield Edit("control.drop", call.whole, (fewer,), row.name)
        return
    if not row.without_control or len(call.operands) != row.num_operands:
        return
    between = module.text[module.end(first) : module.start(call.operands[1])]
    if COMMA.fullmatch(between) and (renamed := renaming(module, call, row.without_control)):
        dropped = Splice(module.start(first), module.start(call.operands[1]), "")
        yield Edit("control.drop", call.whole, (renamed, dropped), row.name)
