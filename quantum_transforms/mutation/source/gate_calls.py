"""Finds the calls of the table's gates in a file, with their angles and operands."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from quantum_transforms.mutation.source.gate_table import (
    MEASUREMENTS,
    ROW_OF_SPELLING,
    GateRow,
    Style,
)
from quantum_transforms.mutation.source.module import (
    Module,
    called_method,
    called_name,
    keyword_of,
    last_name,
)

_ANGLE_KEYWORDS = frozenset("theta phi lam gamma omega delta rads exponent phase_exponent".split())
_OPERAND_KEYWORDS = frozenset(
    "qubit qubits qubit1 qubit2 control control_qubit control_qubit1 control_qubit2 control_qubits "
    "controls q_controls target target_qubit target_qubit1 target_qubit2 q_target wires".split()
)
_MODIFYING_METHODS = frozenset(
    "on on_each controlled controlled_by with_classical_controls with_tags c_if control inverse "
    "power".split()
)
_MODIFYING_FUNCTIONS = frozenset("ControlledOperation inverse adjoint ctrl cond".split())
_OBSERVABLE_USES = frozenset(
    "expval var sample counts probs Hamiltonian LinearCombination dot sum prod s_prod "
    "PauliString matrix isinstance issubclass".split()
)


class GateCall(NamedTuple):
    """One piece of code that makes or applies an operation."""

    whole: ast.expr
    """With its modifiers, as in `cirq.X(b).with_classical_controls("a")`."""
    operands: Sequence[ast.expr] = ()
    angles: Sequence[ast.expr] = ()
    style: Style | None = None
    row: GateRow | None = None
    """None for an operation that the table does not have."""
    name: ast.expr | None = None
    """The name or attribute that spells the gate."""
    is_applied: bool = True
    """False for a gate that is only named or made here, and gets its qubits elsewhere."""


def find_gate_calls(module: Module) -> Iterator[GateCall]:
    spellings = {spelling for _, spelling in ROW_OF_SPELLING}
    for node in module.nodes:
        if not isinstance(node, ast.Name | ast.Attribute) or last_name(node) not in spellings:
            continue
        if isinstance(node.ctx, ast.Load) and not _is_no_gate_here(module, node):
            call = _imported_gate(module, node) or _method_call(module, node)
            if call:
                yield call


def _is_no_gate_here(module: Module, name: ast.expr) -> bool:
    """A gate's name also serves as an observable, a type, or a thing to compare with."""
    statement = module.statement_of(name)
    if isinstance(statement, ast.ClassDef | ast.FunctionDef | ast.Assert | ast.Raise):
        return True
    return any(
        isinstance(outer, ast.Compare | ast.pattern)
        or called_name(outer) in _OBSERVABLE_USES
        or (isinstance(outer, ast.AnnAssign) and name in ast.walk(outer.annotation))
        for outer in module.ancestors(name)
    )


def _imported_gate(module: Module, name: ast.expr) -> GateCall | None:
    path = module.path_of(name)
    package, spelling = path.partition(".")[0], path.rpartition(".")[2]
    for style in (Style.CLASS, Style.CIRQ, Style.QRISP, Style.PENNYLANE):
        if package == style.package and (row := ROW_OF_SPELLING.get((style, spelling))):
            read = _cirq_gate if style is Style.CIRQ else _function_call
            return read(module, GateCall(with_modifiers(module, name), (), (), style, row, name))
    return None


def _method_call(module: Module, name: ast.expr) -> GateCall | None:
    """The receiver's type is not known, so the name and the number of arguments decide."""
    call = call_of(module, name)
    if not isinstance(name, ast.Attribute) or call is None or module.path_of(name):
        return None
    style = Style.QRISP if module.frameworks == {"qrisp"} else Style.METHOD
    row = ROW_OF_SPELLING.get((style, name.attr)) or ROW_OF_SPELLING.get((Style.METHOD, name.attr))
    if row is None:
        return None
    given = GateCall(with_modifiers(module, name), (), (), Style.METHOD, row, name)
    found = _with_arguments(given, call)
    is_starred = any(isinstance(each, ast.Starred) for each in call.args)
    fits = (len(found.angles), len(found.operands)) == (row.num_angles, row.num_operands)
    return found if fits or is_starred else None


def _function_call(module: Module, gate: GateCall) -> GateCall | None:
    assert gate.name is not None
    call = call_of(module, gate.name)
    if call is None:
        is_owner = isinstance(module.parent[gate.name], ast.Attribute)
        if gate.whole is gate.name or is_owner:
            return None if is_owner else gate._replace(is_applied=False)
        # The arguments come later, as in `qml.adjoint(qml.RX)(angle, wires=0)`.
        is_called = isinstance(gate.whole, ast.Call) and isinstance(gate.whole.func, ast.Call)
        if not is_called:
            return gate._replace(is_applied=False)
        assert isinstance(gate.whole, ast.Call)
        call = gate.whole
    found = _with_arguments(gate, call)
    if gate.style is Style.CLASS:
        return found._replace(operands=(), is_applied=False)
    if gate.style is Style.PENNYLANE:
        if isinstance(module.parent[gate.whole], ast.BinOp):
            return None
        assert gate.row is not None
        last = call.args[gate.row.num_angles :][-1:]
        wires = keyword_of(call, "wires") or next(iter(last), None)
        return found._replace(operands=unpacked(wires) if wires else ())
    return found


def _with_arguments(gate: GateCall, call: ast.Call) -> GateCall:
    assert gate.row is not None
    split, count = gate.row.num_angles, gate.row.num_operands
    angles = [*call.args[:split], *(k.value for k in call.keywords if k.arg in _ANGLE_KEYWORDS)]
    operands = call.args[split : split + count]
    operands += [each.value for each in call.keywords if each.arg in _OPERAND_KEYWORDS]
    if any(isinstance(each, ast.Starred) for each in call.args[:split]):
        return gate
    return gate._replace(angles=angles, operands=operands)


def _cirq_gate(module: Module, gate: GateCall) -> GateCall | None:
    assert gate.name is not None
    assert gate.row is not None
    node, angles, operands = gate.name, list[ast.expr](), None
    if gate.row.num_angles:
        if (made := call_of(module, node)) is None:
            return None
        node, angles = made, list(_with_arguments(gate, made).angles)
    elif node is gate.whole and isinstance(module.parent[node], ast.Attribute):
        return None
    while node is not gate.whole:
        outer = _modifier_of(module, node)
        assert outer is not None
        if isinstance(outer, ast.BinOp):
            angles.append(outer.right)
        elif isinstance(outer, ast.Call) and operands is None and _gives_qubits(outer, node):
            operands = outer.args
        node = outer
    if gate.row.name in MEASUREMENTS and operands is None:
        return None
    return gate._replace(angles=angles, operands=operands or (), is_applied=operands is not None)


def _gives_qubits(call: ast.Call, gate: ast.expr) -> bool:
    return call.func is gate or called_method(call) in ("on", "on_each")


def applies_to_each(call: GateCall) -> bool:
    return any(called_method(each) == "on_each" for each in ast.walk(call.whole))


def call_of(module: Module, node: ast.AST) -> ast.Call | None:
    outer = module.parent[node]
    return outer if isinstance(outer, ast.Call) and outer.func is node else None


def qubits_argument(call: ast.Call) -> ast.expr | None:
    """Where Qiskit's `append` or `compose` puts its operation."""
    return keyword_of(call, "qubits", "qargs") or next(iter(call.args[1:2]), None)


def unpacked(qubits: ast.expr) -> Sequence[ast.expr]:
    return qubits.elts if isinstance(qubits, ast.List | ast.Tuple) else [qubits]


def with_modifiers(module: Module, node: ast.expr) -> ast.expr:
    while outer := _modifier_of(module, node):
        node = outer
    return node


def _modifier_of(module: Module, node: ast.expr) -> ast.expr | None:
    """The expression around a gate that is still that one gate: called, powered or controlled."""
    outer = module.parent[node]
    if isinstance(outer, ast.Attribute):
        return call_of(module, outer) if outer.attr in _MODIFYING_METHODS else None
    if isinstance(outer, ast.BinOp):
        return outer if isinstance(outer.op, ast.Pow) and outer.left is node else None
    if isinstance(outer, ast.Call):
        is_modifier = called_name(outer) in _MODIFYING_FUNCTIONS and module.path_of(outer.func)
        return outer if outer.func is node or is_modifier else None
    return None
