"""Adds calls to a file's syntax tree, which tell the recorder what runs and what it builds."""

import ast
from collections.abc import Collection
from typing import Any

from quantum_transforms.mutation.source.module import Function, called_name

RECORDER = "__mutation_recorder__"
"""The built-in name under which the probes find the recorder."""

_BUILT_FROM_ARGUMENTS = ("Circuit", "FrozenCircuit", "QuantumScript", "QuantumTape")
"""These take their gates as arguments, so one may be built and run without getting a name."""
_METHOD_OF = {ast.Return: "returns", ast.Yield: "yields", ast.YieldFrom: "yields_from"}


def add_probes(
    tree: ast.Module, path: str, statements: Collection[int], functions: Collection[int]
) -> None:
    """Both are given by their first lines. The function 0 is the module itself."""
    _Probes(path, statements, functions).visit(tree)
    if 0 in functions:
        last = tree.body[-1]
        tree.body += [_statement(last, "enter", path, 0), _statement(last, "leave")]


def _call(place: ast.AST, method: str, *arguments: Any) -> ast.Call:
    function = ast.Attribute(ast.Name(RECORDER, ast.Load()), method, ast.Load())
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.fix_missing_locations(ast.copy_location(ast.Call(function, given, []), place))


def _statement(place: ast.AST, method: str, *arguments: Any) -> ast.stmt:
    return ast.copy_location(ast.Expr(_call(place, method, *arguments)), place)


class _Probes(ast.NodeTransformer):
    def __init__(self, path: str, statements: Collection[int], functions: Collection[int]) -> None:
        self.path, self.statements, self.functions = path, statements, functions
        self.is_watched = False

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, Function):
            self._function(node)
        elif isinstance(node, ast.Lambda) or (isinstance(node, ast.expr) and not self.is_watched):
            return node
        else:
            self.generic_visit(node)
        if self.is_watched and isinstance(node, ast.Return | ast.Yield | ast.YieldFrom):
            method = _METHOD_OF[type(node)]
            node.value = node.value and _call(node.value, method, node.value)
        if self.is_watched and called_name(node) in _BUILT_FROM_ARGUMENTS:
            return _call(node, "builds", node)
        if isinstance(node, ast.stmt) and node.lineno in self.statements:
            return [_statement(node, "reach", (self.path, node.lineno)), node]
        return node

    def _function(self, node: Function) -> None:
        was_watched, self.is_watched = self.is_watched, node.lineno in self.functions
        start = 0 if ast.get_docstring(node, clean=False) is None else 1
        docstring, node.body = node.body[:start], node.body[start:]
        self.generic_visit(node)
        if self.is_watched and node.body:
            first = node.body[0]
            guarded = ast.Try(node.body, [], [], [_statement(first, "leave")])
            entry = _statement(first, "enter", self.path, node.lineno)
            node.body = [entry, ast.copy_location(guarded, first)]
        node.body, self.is_watched = docstring + node.body, was_watched
