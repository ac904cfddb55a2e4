"""Takes an operation out of the code around it, or puts another beside it."""

import ast
import re

from quantum_transforms.mutation.source.gate_calls import GateCall
from quantum_transforms.mutation.source.gate_table import Style
from quantum_transforms.mutation.source.module import (
    Module,
    Splice,
    called_method,
)
from quantum_transforms.mutation.source.other_calls import encodes, is_cirq_container

_HOLDERS_OF_A_TREE = (
    ast.Yield,
    ast.Return,
    ast.AugAssign,
    ast.IfExp,
    ast.GeneratorExp,
    ast.ListComp,
)
COMMA = re.compile(r"[ \t]*,[ \t]*")


def removal(module: Module, call: GateCall) -> Splice | None:
    """Code of several lines is switched off on its first, so that one line changes."""
    whole, outer = call.whole, module.parent[call.whole]
    if isinstance(outer, ast.Call) and called_method(outer) in ("append", "extend") and call.style:
        whole, outer = outer, module.parent[outer]
    statement = module.parent[outer] if isinstance(outer, ast.Yield | ast.YieldFrom) else outer
    if isinstance(statement, ast.Expr | ast.AugAssign):
        return _statement_removal(module, statement)
    if call.style is Style.QRISP and isinstance(outer, ast.Assign) and encodes(outer):
        return _statement_removal(module, outer)
    is_one_line = whole.lineno == whole.end_lineno
    if isinstance(whole, ast.Call) and called_method(whole) == "compose":
        return module.without_method(whole)
    if call.style is Style.PENNYLANE and isinstance(outer, ast.Return):
        return module.replace(whole, "None") if is_one_line else module.before(whole, "None and ")
    if _is_all_that_is_appended(module, whole):
        return None
    if _is_one_of_several(module, whole) and is_one_line:
        comma = COMMA.match(module.text, module.end(whole))
        return Splice(module.start(whole), comma.end() if comma else module.end(whole), "")
    if call.style is Style.CIRQ and _may_be_several(module, whole):
        if isinstance(whole, ast.Starred):
            whole = whole.value
        return module.replace(whole, "[]") if is_one_line else module.before(whole, "[] and ")
    return None


def _statement_removal(
    module: Module, statement: ast.Expr | ast.AugAssign | ast.Assign
) -> Splice | None:
    if statement.lineno != statement.end_lineno:
        is_first = not module.lines[statement.lineno - 1][: statement.col_offset].strip()
        return module.before(statement, "if False: ") if is_first else None
    # A function without its only `yield` would be no generator.
    yields = isinstance(statement.value, ast.Yield | ast.YieldFrom)
    return module.replace(statement, "yield from ()" if yields else "pass")


def _is_all_that_is_appended(module: Module, node: ast.expr) -> bool:
    """Then the removal of the `append` is the same mutant."""
    outer = module.parent[node]
    parts = outer.args if isinstance(outer, ast.Call) else getattr(outer, "elts", [node])
    is_alone = len(parts) == 1 and not isinstance(outer, ast.IfExp)
    return is_alone and called_method(module.parent[outer]) in ("append", "extend")


def _is_one_of_several(module: Module, node: ast.expr) -> bool:
    outer = module.parent[node]
    if isinstance(outer, ast.Tuple):
        return len(outer.elts) > 1 and not isinstance(module.parent[outer], ast.Assign)
    return isinstance(outer, ast.List) or is_cirq_container(module, outer)


def _may_be_several(module: Module, node: ast.expr) -> bool:
    """Whether Cirq would take a list in the place of this operation."""
    outer = module.parent[node]
    return (
        isinstance(outer, _HOLDERS_OF_A_TREE)
        or called_method(outer) in ("append", "insert")
        or _is_one_of_several(module, node)
    )


def insertion(module: Module, call: GateCall, added: str, is_before: bool) -> tuple[Splice, ...]:
    whole, outer = call.whole, module.parent[call.whole]
    if isinstance(outer, ast.Yield) and isinstance(module.parent[outer], ast.Expr):
        joint = "; yield "
    elif isinstance(outer, ast.Expr) or _is_one_of_several(module, whole):
        joint = "; " if isinstance(outer, ast.Expr) else ", "
    elif call.style is Style.CIRQ and _may_be_several(module, whole):
        start, end = (f"[{added}, ", "]") if is_before else ("[", f", {added}]")
        return module.before(whole, start), module.after(whole, end)
    else:
        return ()
    # Within brackets, as in `yield (op)`, a second statement cannot begin.
    holder = module.statement_of(whole)
    if joint != ", " and module.end(holder) != module.end(whole):
        return ()
    return (
        module.before(whole, added + joint) if is_before else module.after(whole, joint + added),
    )
