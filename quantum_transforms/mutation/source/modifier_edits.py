"""The faults of leaving out an inverse or a control that is written around an operation."""

import ast
from collections.abc import Iterator, Sequence

from quantum_transforms.mutation.source.gate_calls import GateCall, call_of, qubits_argument
from quantum_transforms.mutation.source.gate_table import SELF_INVERSE
from quantum_transforms.mutation.source.module import (
    FRAMEWORKS,
    Edit,
    Module,
    Splice,
    called_method,
    called_name,
    keyword_of,
    number_of,
)

_INVERSE, _CONTROL = "inverse.drop", "control.drop"

_METHODS = {
    **dict.fromkeys(("inverse", "adjoint", "dagger"), _INVERSE),
    **dict.fromkeys(("controlled_by", "with_classical_controls", "c_if"), _CONTROL),
}
# Each has the place of the argument that is the operation itself.
_FUNCTIONS = {
    "inverse": (_INVERSE, 0),
    "adjoint": (_INVERSE, 0),
    "ctrl": (_CONTROL, 0),
    "cond": (_CONTROL, 1),
    "ControlledOperation": (_CONTROL, 1),
}
_BLOCKS = {"invert": _INVERSE, "control": _CONTROL, "if_test": _CONTROL}


def modifier_edits(module: Module, calls: Sequence[GateCall]) -> Iterator[Edit]:
    if not calls and not module.frameworks:
        return
    own_inverses = {call.whole for call in calls if _is_own_inverse(call)}
    for node in module.nodes:
        for edit in _edits_at(module, node):
            # A later call may finish the operation, as the last one does in `adjoint(H)(0)`.
            is_pointless = node in own_inverses or call_of(module, node) in own_inverses
            if not (edit.operator == _INVERSE and is_pointless):
                yield edit


def _is_own_inverse(call: GateCall) -> bool:
    is_plain = all(number_of(angle) == -1 for angle in call.angles)
    return call.row is not None and call.row.name in SELF_INVERSE and is_plain


def _edits_at(module: Module, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Call):
        yield from _call_edits(module, node)
    elif isinstance(node, ast.With) and len(node.items) == 1 and not node.items[0].optional_vars:
        opener = node.items[0].context_expr
        is_ours = isinstance(opener, ast.Call) and (
            called_name(opener) == "if_test" or module.package_of(opener.func) == "qrisp"
        )
        operator = _BLOCKS.get(called_name(opener)) if is_ours else None
        if isinstance(opener, ast.Compare) and "qrisp" in module.frameworks:
            operator = _CONTROL
        if operator:
            colon = module.text.index(":", module.end(opener))
            yield Edit(operator, opener, (Splice(module.start(node), colon, "if True"),))
    elif isinstance(node, ast.BinOp) and _is_cirq_inverse(module, node):
        yield Edit(_INVERSE, node, (module.replace(node, module.atom(node.left)),))


def _is_cirq_inverse(module: Module, power: ast.BinOp) -> bool:
    """A number has an inverse too, so the base must be seen to come from Cirq."""
    if not isinstance(power.op, ast.Pow) or number_of(power.right) != -1:
        return False
    node = power.left
    values = [node, *(module.values_of(node) if isinstance(node, ast.Name) else ())]
    parts = (part for value in values for part in ast.walk(value) if isinstance(part, ast.expr))
    return any(module.package_of(part) == "cirq" or called_method(part) == "on" for part in parts)


def _call_edits(module: Module, call: ast.Call) -> Iterator[Edit]:
    name, package = called_name(call), module.package_of(call.func)
    if package in FRAMEWORKS and name in _FUNCTIONS:
        operator, place = _FUNCTIONS[name]
        if place < len(call.args) and not isinstance(call.args[place], ast.Starred):
            splice = module.replace(call, module.atom(call.args[place]))
            if call.lineno != call.end_lineno:
                splice = module.replace(call.func, f"(lambda *given, **_: given[{place}])")
            yield Edit(operator, call, (splice,))
    elif called_method(call) in _METHODS and not package:
        yield Edit(_METHODS[name], call, (module.without_method(call),))
    elif name == "control" and (splices := _without_qiskit_controls(module, call)):
        yield Edit(_CONTROL, call, splices)
    flag = keyword_of(call, "inverse", "inv")
    if isinstance(flag, ast.Constant) and flag.value is True:
        yield Edit(_INVERSE, call, (module.replace(flag, "False"),))


def _without_qiskit_controls(module: Module, call: ast.Call) -> tuple[Splice, ...]:
    """In `append(gate.control(n), qubits)`, the first n qubits have to go too."""
    outer = module.parent[call]
    if not isinstance(outer, ast.Call) or called_method(outer) not in ("append", "compose"):
        return ()
    qubits = qubits_argument(outer)
    if qubits is None or not called_method(call):
        return ()
    count = keyword_of(call, "num_ctrl_qubits") or next(iter(call.args), None)
    rest = f"list({module.source(qubits)})[{module.source(count) if count else 1}:]"
    return module.without_method(call), module.replace(qubits, rest)
