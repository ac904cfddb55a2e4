"""Whole numbers in source: which expressions are one, and how to make them off by one."""

import ast
from collections.abc import Iterator, Sequence

from quantum_transforms.mutation.source.module import (
    Edit,
    Module,
    called_name,
    number_of,
)


def shifted(module: Module, node: ast.expr, step: int) -> str:
    """The text of `node + step`, as a person would write it."""
    if (value := number_of(node)) is not None:
        return str(value + step)
    is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
    is_product = isinstance(node, ast.BinOp) and isinstance(
        node.op, ast.Mult | ast.FloorDiv | ast.Mod | ast.Pow
    )
    text = module.source(node) if is_sum or is_product else module.atom(node)
    if is_sum and isinstance(node, ast.BinOp) and isinstance(last := number_of(node.right), int):
        is_plain = isinstance(node.left, ast.BinOp) and text.startswith(module.source(node.left))
        text = module.source(node.left) if is_plain else module.atom(node.left)
        step += last if isinstance(node.op, ast.Add) else -last
    return f"{text} {'+' if step > 0 else '-'} {abs(step)}" if step else text


def shifts(
    module: Module, operator: str, node: ast.expr, steps: Sequence[int] = (1, -1)
) -> Iterator[Edit]:
    """A literal does not cross zero, where Python would count from the other end."""
    value = number_of(node)
    if isinstance(node, ast.Starred) or isinstance(value, float):
        return
    for step in steps:
        if value is None or (value < 0) == (value + step < 0):
            text = shifted(module, node, step)
            is_operand = isinstance(module.parent[node], ast.BinOp) and value is None
            yield Edit(operator, node, (module.replace(node, f"({text})" if is_operand else text),))


def is_whole_number(module: Module, node: ast.expr, depth: int = 0) -> bool:
    if isinstance(node, ast.BinOp):
        is_repetition = isinstance(node.left, ast.List) or isinstance(node.op, ast.Div)
        sides = (is_whole_number(module, side, depth) for side in (node.left, node.right))
        return not is_repetition and (isinstance(node.op, ast.Sub) or any(sides))
    if isinstance(node, ast.Name) and depth < 3:
        values = module.values_of(node)
        return any(is_whole_number(module, value, depth + 1) for value in values) or any(
            _is_counter(module, binding) for binding in module.bindings_of(node)
        )
    return isinstance(number_of(node), int) or called_name(node) in ("len", "int")


def _is_counter(module: Module, binding: ast.AST) -> bool:
    if isinstance(binding, ast.arg):
        return isinstance(binding.annotation, ast.Name) and binding.annotation.id == "int"
    outer = module.parent[binding]
    if isinstance(outer, ast.Tuple) and outer.elts[0] is binding:
        loop = module.parent[outer]
        return (
            isinstance(loop, ast.For | ast.comprehension) and called_name(loop.iter) == "enumerate"
        )
    return isinstance(outer, ast.For | ast.comprehension) and range_in(outer.iter) is not None


def range_in(values: ast.expr) -> ast.Call | None:
    if isinstance(values, ast.Call) and called_name(values) == "reversed" and values.args:
        values = values.args[0]
    if isinstance(values, ast.Call) and isinstance(values.func, ast.Name) and values.args:
        return values if values.func.id in ("range", "jrange") else None
    return None
