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
    # The list grows while it is read, so that the helpers of helpers are found too.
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

    It has no parameters, and all that it reads is its own, a framework's, a function of the file
    that reads nothing else either, or a literal that is assigned once and cannot be changed.
    """
    if ast.unparse(function.args) or module.function_of(function):
        return False
    helpers = [each for each in with_helpers(module, [function]) if each is not function]
    nodes = (node for part in (*function.body, *helpers) for node in ast.walk(part))
    return all(_is_fixed(module, node) for node in nodes)


def _is_fixed(module: Module, node: ast.AST) -> bool:
    path = module.path_of(node) if isinstance(node, ast.Name) else ""
    if any(word in f"{path} {last_name(node)}".lower() for word in _IMPURE_WORDS):
        return False
    if not isinstance(node, ast.Name):
        return not isinstance(node, ast.Global | ast.Nonlocal)
    if path:
        return path.partition(".")[0] in _PURE_PACKAGES
    if not (bindings := module.bindings_of(node)):
        return node.id in _PURE_BUILTINS
    if bindings is not module.bindings.get((None, node.id)):
        return True
    statement = module.statement_of(bindings[0])
    is_reassigned = len(bindings) > 1 or any(
        isinstance(each, ast.Global) and node.id in each.names for each in module.nodes
    )
    if is_reassigned or module.parent[statement] is not module.tree:
        return False
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    return isinstance(statement, Function) or isinstance(value, ast.Constant)
