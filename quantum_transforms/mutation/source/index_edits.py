"""The fault of an index that is off by one, in the operands of a gate call."""

import ast
from collections.abc import Iterator

from quantum_transforms.mutation.source.gate_calls import GateCall, unpacked
from quantum_transforms.mutation.source.gate_table import Style
from quantum_transforms.mutation.source.module import (
    Edit,
    Module,
    Splice,
    called_method,
    called_name,
    number_of,
)
from quantum_transforms.mutation.source.whole_numbers import (
    is_whole_number,
    shifts,
)

INDEX_SHIFT = "index.shift"


def index_edits(module: Module, call: GateCall) -> Iterator[Edit]:
    operands = [qubit for operand in call.operands for qubit in unpacked(operand)]
    if call.style is Style.CIRQ:
        # Cirq's modifiers have qubits of their own, as in `.controlled_by(qubits[0])`.
        calls = (each for each in ast.walk(call.whole) if isinstance(each, ast.Call))
        given = (qubit for each in calls for listed in each.args for qubit in unpacked(listed))
        operands += [each for each in given if isinstance(each, ast.Subscript)]
    taken = {module.source(operand).replace(" ", "") for operand in operands}
    takes_numbers = call.style not in (Style.CIRQ, Style.QRISP)
    gate = call.row.name if call.row else None
    for operand in operands:
        for index in _indices(module, operand, takes_numbers):
            for edit in shifts(module, INDEX_SHIFT, index):
                # Two operands on one qubit would only be refused.
                if _with_splice(module, operand, edit.splices[0]).replace(" ", "") not in taken:
                    yield edit._replace(gate=gate)
        for name in (each for each in ast.walk(operand) if isinstance(each, ast.Name)):
            is_number = name is not operand or takes_numbers
            for value in module.values_of(name):
                for index in _assigned_indices(module, value, is_number):
                    yield from shifts(module, INDEX_SHIFT, index)
    if gate == "measure" and call.style is Style.METHOD and isinstance(call.whole, ast.Call):
        for index in (each for bit in call.whole.args[1:] for each in _indices(module, bit, True)):
            yield from shifts(module, INDEX_SHIFT, index)
    for angle in call.angles:
        for index in _indices(module, angle, is_number=False):
            yield from shifts(module, INDEX_SHIFT, index)


def _with_splice(module: Module, node: ast.expr, splice: Splice) -> str:
    start, end = module.start(node), module.end(node)
    return module.text[start : splice.start] + splice.text + module.text[splice.end : end]


def _indices(module: Module, node: ast.expr, is_number: bool) -> Iterator[ast.expr]:
    """The whole numbers that choose a qubit. With `is_number`, the node itself may be one."""
    if is_number and is_whole_number(module, node):
        yield node
    elif isinstance(node, ast.Subscript):
        for part in node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]:
            if isinstance(part, ast.Slice):
                yield from filter(None, (part.lower, part.upper))
            elif number_of(part) is not None or not isinstance(part, ast.Constant | ast.JoinedStr):
                yield part
    elif isinstance(node, ast.List | ast.Tuple):
        for element in node.elts:
            yield from _indices(module, element, is_number)
    elif isinstance(node, ast.Starred):
        yield from _indices(module, node.value, is_number)
    elif isinstance(node, ast.BinOp):
        for side in (node.left, node.right):
            yield from _indices(module, side, is_number and isinstance(side, ast.List))
    elif isinstance(node, ast.Call) and called_name(node) in ("range", "LineQubit", "GridQubit"):
        yield from node.args[:2] if called_method(node) != "range" else ()
    elif isinstance(node, ast.Call) and called_name(node) in ("list", "tuple", "reversed"):
        for argument in node.args:
            yield from _indices(module, argument, is_number)


def _assigned_indices(module: Module, value: ast.expr, is_number: bool) -> Iterator[ast.expr]:
    """A number that is only assigned is shifted where it is used, so here only lookups count."""
    if module.function_of(value) and not is_whole_number(module, value):
        yield from _indices(module, value, is_number and isinstance(value, ast.List))
