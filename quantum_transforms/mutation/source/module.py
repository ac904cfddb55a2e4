"""A parsed Python file: where each node is written, and what its names refer to."""

import ast
import builtins
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
FRAMEWORKS = ("qiskit", "cirq", "qrisp", "pennylane")

_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.List)


class Splice(NamedTuple):
    """Puts `text` in the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


class Edit(NamedTuple):
    """What an operator would change. `node` is the code that has to run for it to matter."""

    operator: str
    node: ast.AST
    splices: tuple[Splice, ...]
    gate: str | None = None


def parse(text: str, path: str = "<source>") -> ast.Module:
    # The file has given its warnings already, when the tests imported it.
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text, path)


class Module:
    """`package` is the top-level package that the file is in, for its relative imports."""

    def __init__(self, text: str, package: str = "") -> None:
        self.text, self.package = text, package
        self.lines = text.split("\n")
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.tree = parse(text)
        self.nodes: list[ast.AST] = [self.tree]
        self.parent: dict[ast.AST, ast.AST] = {}
        for node in self.nodes:
            for child in ast.iter_child_nodes(node):
                self.parent[child] = node
                self.nodes.append(child)

    def start(self, node: ast.expr | ast.stmt | ast.keyword) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: ast.expr | ast.stmt | ast.keyword) -> int:
        return self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def _offset(self, line: int, column: int) -> int:
        # The parser counts columns in bytes.
        return self.line_starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

    def source(self, node: ast.expr | ast.stmt) -> str:
        return self.text[self.start(node) : self.end(node)]

    def atom(self, node: ast.expr) -> str:
        """The node's text, in brackets if an operator beside it could split it."""
        return self.source(node) if isinstance(node, _ATOMS) else f"({self.source(node)})"

    def replace(self, node: ast.expr | ast.stmt, text: str) -> Splice:
        return Splice(self.start(node), self.end(node), text)

    def before(self, node: ast.expr | ast.stmt, text: str) -> Splice:
        return Splice(self.start(node), self.start(node), text)

    def after(self, node: ast.expr | ast.stmt, text: str) -> Splice:
        return Splice(self.end(node), self.end(node), text)

    def without_method(self, call: ast.Call) -> Splice:
        """Turns `a.method(b)` into `a`."""
        return Splice(self.text.rindex(".", 0, self.end(call.func)), self.end(call), "")

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, ast.stmt))

    def function_of(self, node: ast.AST) -> Function | None:
        """The innermost one whose body has the node. A decorator or a default is outside it."""
        outer = self.ancestors(self.statement_of(node))
        return next((each for each in outer if isinstance(each, Function)), None)

    def qualified_name(self, definition: Function | ast.ClassDef) -> str:
        outer = (definition, *self.ancestors(definition))
        names = [each.name for each in outer if isinstance(each, Function | ast.ClassDef)]
        return ".".join(reversed(names))

    @cached_property
    def imports(self) -> dict[Function | None, dict[str, str]]:
        """For each function, and for the module as None, the dotted path of each imported name."""
        found: dict[Function | None, dict[str, str]] = defaultdict(dict)
        for node in self.nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    path = alias.name if alias.asname else top
                    found[self.function_of(node)][alias.asname or top] = path
            elif isinstance(node, ast.ImportFrom):
                home = f"{self.package}.{node.module}" if node.level else node.module
                for alias in node.names:
                    name = f"*{home}" if alias.name == "*" else alias.asname or alias.name
                    found[self.function_of(node)][name] = f"{home}.{alias.name}"
        return found

    @cached_property
    def frameworks(self) -> set[str]:
        paths = (path for names in self.imports.values() for path in names.values())
        return {path.partition(".")[0] for path in paths} & set(FRAMEWORKS)

    @cached_property
    def bindings(self) -> dict[tuple[Function | None, str], list[ast.AST]]:
        """By function and name, the parameters, targets and definitions that give it a value."""
        found: dict[tuple[Function | None, str], list[ast.AST]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                found[self.function_of(node), node.id].append(node)
            elif isinstance(node, ast.arg):
                owner = self.parent[self.parent[node]]
                function = owner if isinstance(owner, Function) else self.function_of(node)
                found[function, node.arg].append(node)
            elif isinstance(node, Function | ast.ClassDef) and not self._is_member(node):
                found[self.function_of(node), node.name].append(node)
        return dict(found)

    def _is_member(self, node: ast.AST) -> bool:
        return isinstance(self.parent[node], ast.ClassDef)

    def scopes_of(self, node: ast.AST) -> Iterator[Function | None]:
        function = self.function_of(node)
        while function:
            yield function
            function = self.function_of(function)
        yield None

    def bindings_of(self, name: ast.Name) -> list[ast.AST]:
        found = (self.bindings.get((scope, name.id)) for scope in self.scopes_of(name))
        return next(filter(None, found), [])

    def values_of(self, name: ast.Name) -> Iterator[ast.expr]:
        """The expressions that are assigned to it, alone or with other names."""
        for binding in self.bindings_of(name):
            statement = self.statement_of(binding)
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
                yield statement.value

    def path_of_name(self, name: str, place: ast.AST) -> str | None:
        """What a name is imported as, at that place in the file."""
        for scope in self.scopes_of(place):
            if name in self.imports[scope]:
                return self.imports[scope][name]
            if (scope, name) in self.bindings:
                return None
        starred = [each[1:] for each in self.imports[None] if each.startswith("*")]
        homes = [home for home in starred if home.partition(".")[0] in FRAMEWORKS]
        return f"{homes[-1]}.{name}" if homes and not hasattr(builtins, name) else None

    def path_of(self, node: ast.expr) -> str:
        """`qml.RX` as `pennylane.RX`. Empty for what does not come from an import."""
        if isinstance(node, ast.Attribute):
            base = self.path_of(node.value)
            return base and f"{base}.{node.attr}"
        return (isinstance(node, ast.Name) and self.path_of_name(node.id, node)) or ""

    def package_of(self, node: ast.expr) -> str:
        return self.path_of(node).partition(".")[0]


def last_name(node: ast.AST) -> str:
    """Of `a.b`, and of `b`, it is `b`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def called_name(node: ast.AST) -> str:
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def called_method(node: ast.AST) -> str:
    is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    return called_name(node) if is_method else ""


def keyword_of(call: ast.Call, *names: str) -> ast.expr | None:
    return next((each.value for each in call.keywords if each.arg in names), None)


def number_of(node: ast.AST | None) -> int | float | None:
    """The value of a literal, with its sign."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = number_of(node.operand)
        return None if value is None else -value
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return None if isinstance(node.value, bool) else node.value
    return None
