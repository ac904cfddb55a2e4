"""The faults in what feeds a circuit: indices and bounds that are off by one, and conditions."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from quantum_transforms.mutation.source.gate_calls import GateCall
from quantum_transforms.mutation.source.index_edits import INDEX_SHIFT, index_edits
from quantum_transforms.mutation.source.module import (
    Edit,
    Function,
    Module,
    Splice,
    called_method,
    called_name,
    number_of,
)
from quantum_transforms.mutation.source.whole_numbers import (
    is_whole_number,
    range_in,
    shifted,
    shifts,
)

_BOUND = "bound.shift"
_BOUNDARIES = {ast.Lt: ("<", "<="), ast.LtE: ("<=", "<"), ast.Gt: (">", ">="), ast.GtE: (">=", ">")}
_OPENING = re.compile(r"\b(?:if|elif|while) (\(\n\s*)\Z")
_QISKIT_FACTORIES = ("qiskit.synthesis.", "qiskit.circuit.library.")


def flow_edits(module: Module, calls: Sequence[GateCall]) -> Iterator[Edit]:
    for call in calls:
        yield from index_edits(module, call)
    around = {outer for call in calls for outer in (call.whole, *module.ancestors(call.whole))}
    for statement in _feeding_statements(module, calls, around):
        yield from _feeding_edits(module, statement)
        if not isinstance(statement, ast.Assign):
            around.update(module.ancestors(statement))
    named_gates = {call.name for call in calls}
    for node in module.nodes:
        if isinstance(node, ast.Call) and node.func not in named_gates:
            yield from _count_edits(module, node, around)
        elif isinstance(node, ast.For) and node in around:
            yield from _loop_edits(module, node.iter)
        elif isinstance(node, ast.comprehension) and module.parent[node] in around:
            yield from _loop_edits(module, node.iter)
            for condition in node.ifs:
                yield from _condition_edits(module, condition)
        elif isinstance(node, ast.If | ast.IfExp | ast.While):
            if _decides_gates(module, node, around):
                yield from _condition_edits(module, node.test)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            is_repetition = isinstance(node.left, ast.List) and node.left in around
            yield from shifts(module, _BOUND, node.right) if is_repetition else ()


def _feeding_statements(
    module: Module, calls: Sequence[GateCall], around: set[ast.AST]
) -> list[ast.stmt]:
    """Those that compute, within a function, what its operands and its loops are made from."""
    writers: dict[tuple[Function | None, str], list[ast.stmt]] = defaultdict(list)
    for node in module.nodes:
        if isinstance(node, ast.Name) and _is_written(module, node):
            writers[module.function_of(node), node.id].append(module.statement_of(node))
    pending: list[ast.AST] = [operand for call in calls for operand in call.operands]
    loops = (each for each in module.nodes if isinstance(each, ast.For) and each in around)
    pending += (loop.iter for loop in loops)
    found: list[ast.stmt] = []
    # The list grows while it is read, so that what feeds a feeding statement is found too.
    for name in (part for each in pending for part in ast.walk(each)):
        if isinstance(name, ast.Name) and (function := module.function_of(name)):
            new = [each for each in writers.pop((function, name.id), ()) if each not in around]
            found += new
            pending += new
    return found


def _is_written(module: Module, name: ast.Name) -> bool:
    outer = module.parent[name]
    if isinstance(outer, ast.Assign | ast.AugAssign):
        return isinstance(name.ctx, ast.Store)
    return called_method(module.parent[outer]) in ("append", "extend") and isinstance(
        outer, ast.Attribute
    )


def _feeding_edits(module: Module, statement: ast.stmt) -> Iterator[Edit]:
    """Only where a number is counted or offset already, since most others would be refused."""
    for node in ast.walk(statement):
        if isinstance(node, ast.expr) and range_in(node) is node:
            yield from _loop_edits(module, node)
    value = getattr(statement, "value", None)
    is_sum = isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add | ast.Sub)
    if is_sum and isinstance(value, ast.BinOp) and isinstance(number_of(value.right), int):
        yield from shifts(module, INDEX_SHIFT, value)


def _loop_edits(module: Module, values: ast.expr) -> Iterator[Edit]:
    """The loop misses its first turn, misses its last, or takes one more."""
    if (counted := range_in(values)) is None or isinstance(counted.args[0], ast.Starred):
        text = module.atom(values) if isinstance(values, ast.Tuple) else module.source(values)
        for kept in () if _may_be_endless(module, values) else ("1:", ":-1"):
            yield Edit(_BOUND, values, (module.replace(values, f"list({text})[{kept}]"),))
    elif len(counted.args) == 1:
        yield Edit(_BOUND, values, (module.before(counted.args[0], "1, "),))
        yield from shifts(module, _BOUND, counted.args[0])
    else:
        yield from shifts(module, _BOUND, counted.args[0])
        stop = counted.args[1]
        for step in (1, -1):
            yield Edit(_BOUND, stop, (module.replace(stop, shifted(module, stop, step)),))


def _may_be_endless(module: Module, values: ast.expr) -> bool:
    """A list of such values would fill the memory."""
    is_left = any(
        isinstance(each, ast.Break | ast.Return) for each in ast.walk(module.parent[values])
    )
    return is_left or any(called_name(each) in ("count", "cycle") for each in ast.walk(values))


def _count_edits(module: Module, call: ast.Call, around: set[ast.AST]) -> Iterator[Edit]:
    """The power of an operation, the size of a library circuit, or the value that an `if` tests."""
    if not call.args:
        return
    first, is_module_level = call.args[0], module.function_of(call) is None
    if called_method(call) in ("power", "repeat") and not module.path_of(call.func):
        if call in around or "qiskit" in module.frameworks:
            yield from shifts(module, _BOUND, first)
    elif module.path_of(call.func).startswith(_QISKIT_FACTORIES) and not is_module_level:
        # Where the circuit is put on given qubits, another size would only be refused.
        if isinstance(module.parent[call], ast.Return) and is_whole_number(module, first):
            yield from shifts(module, _BOUND, first)
    elif called_method(call) in ("if_test", "c_if", "while_loop"):
        value = first.elts[-1] if isinstance(first, ast.Tuple) and first.elts else call.args[-1]
        if isinstance(value, ast.Constant) and isinstance(value.value, int):
            yield Edit("condition.negate", value, (module.replace(value, str(value.value ^ 1)),))


def _decides_gates(
    module: Module, branch: ast.If | ast.IfExp | ast.While, around: set[ast.AST]
) -> bool:
    """Whether it has gate calls, or skips those that follow it."""
    if isinstance(branch.test, ast.Constant) or "__name__" in module.source(branch.test):
        return False
    if branch in around or isinstance(branch, ast.IfExp):
        return branch in around or module.parent[branch] in around
    last, outer = branch.body[-1], module.ancestors(branch)
    if isinstance(last, ast.Continue | ast.Break):
        return (
            next((each for each in outer if isinstance(each, ast.For | ast.While)), None) in around
        )
    return isinstance(last, ast.Return) and module.function_of(branch) in around


def _condition_edits(module: Module, test: ast.expr) -> Iterator[Edit]:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        negation = Splice(module.start(test), module.start(test) + len("not"), "")
        if module.text[negation.end] == " ":
            negation = negation._replace(end=negation.end + 1)
    elif opening := _OPENING.search(module.text[: module.start(test)][-200:]):
        # The condition has lines of its own between brackets, and those stay as they are.
        start = module.start(test) - len(opening[1])
        negation = Splice(start, start, "not ")
    else:
        negation = module.replace(test, f"not {module.atom(test)}")
    yield Edit("condition.negate", test, (negation,))
    for part in ast.walk(test):
        if isinstance(part, ast.Compare) and type(part.ops[0]) in _BOUNDARIES:
            old, new = _BOUNDARIES[type(part.ops[0])]
            start = module.text.index(old, module.end(part.left))
            yield Edit("condition.shift", test, (Splice(start, start + len(old), new),))
        elif isinstance(part, ast.Compare) and isinstance(part.ops[0], ast.Eq | ast.NotEq):
            # Against a remainder or a bit, another value mostly repeats the negation.
            value = part.comparators[0]
            if is_whole_number(module, value) and not isinstance(part.left, ast.BinOp):
                yield from shifts(module, "condition.shift", value, steps=(1,))
