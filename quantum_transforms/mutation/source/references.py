"""What a function of a file depends on: its helpers, and whether anything can vary its result."""

import ast
from collections.abc import Iterable

from quantum_transforms.mutation.source.module import FRAMEWORKS, Function, Module, last_name

_PURE_PACKAGES = (*FRAMEWORKS, "math", "cmath", "itertools", "numpy")
_PURE_BUILTINS = frozenset(
    "range len list tuple int float complex enumerate zip reversed sorted sum min max abs".split()
)
# The pure packages also have ways to draw numbers, to run a circuit, and to read a file.
_IMPURE_WORDS = ("rand", "sample", "run", "simul", "execute", "get_meas", "load", "file", "read")


def with_helpers(module: Module, definitions: Iterable[ast.AST]) -> set[ast.AST]:
    """The definitions, and those of the same file that they use, at any depth."""
    found = list(definitions)
    for definition in found:
        for node in ast.walk(definition):
            used = (each for each in _definitions_named(module, node) if each not in found)
            found += used
    return set(found)


def _definitions_named(module: Module, node: ast.AST) -> list[Function | ast.ClassDef]:
    candidates: Iterable[ast.AST] = ()
    if isinstance(node, ast.Name):
        candidates = module.bindings_of(node)
    elif isinstance(node, ast.Attribute) and last_name(node.value) in ("self", "cls"):
        classes = (each for each in module.ancestors(node) if isinstance(each, ast.ClassDef))
        members = (member for owner in classes for member in owner.body)
        candidates = (each for each in members if getattr(each, "name", None) == node.attr)
    return [each for each in candidates if isinstance(each, Function | ast.ClassDef)]


def is_constant(module: Module, function: Function) -> bool:
    """Whether each call must build the same circuit, so that one call stands for all.

    It has no parameters, and all that it reads is its own, a framework's, or a name of the file
    that is assigned once from such things and used nowhere in a way that could change it.
    """
    if ast.unparse(function.args) or module.function_of(function):
        return False
    pending: list[ast.AST] = [*function.body]
    seen = {function.name}
    for node in (part for each in pending for part in ast.walk(each)):
        if isinstance(node, ast.Global | ast.Nonlocal):
            return False
        if any(word in last_name(node).lower() for word in _IMPURE_WORDS):
            return False
        if not isinstance(node, ast.Name) or node.id in seen:
            continue
        if path := module.path_of(node):
            is_impure = any(word in path.lower() for word in _IMPURE_WORDS)
            if is_impure or path.partition(".")[0] not in _PURE_PACKAGES:
                return False
        elif not (bindings := module.bindings_of(node)):
            if node.id not in _PURE_BUILTINS:
                return False
        elif bindings is module.bindings.get((None, node.id)):
            if len(bindings) > 1 or not _is_left_alone(module, node.id):
                return False
            seen.add(node.id)
            statement = module.statement_of(bindings[0])
            if module.parent[statement] is not module.tree:
                return False
            pending.append(statement)
    return True


def _is_left_alone(module: Module, name: str) -> bool:
    for node in module.nodes:
        if isinstance(node, ast.Global) and name in node.names:
            return False
        if isinstance(node, ast.Name) and node.id == name:
            outer = module.parent[node]
            is_written = isinstance(outer, ast.Subscript) and not isinstance(outer.ctx, ast.Load)
            if is_written or isinstance(outer, ast.Attribute):
                return False
    return True
