"""Makes a script of some lines, by copying in front of them the steps that they call."""

import ast
import inspect
import re
from collections.abc import Sequence
from functools import cache
from types import ModuleType

_OURS = __name__.partition(".")[0]


def standalone(code: str, modules: Sequence[ModuleType], imports: Sequence[str] = ()) -> str:
    """With only those imports and definitions of the `modules` that `code` comes to use."""
    definitions = [each for module in modules for each in _definitions(module)]
    chosen: set[str] = set()
    used = _names_in(code)
    while more := [text for names, text in definitions if names & used and text not in chosen]:
        chosen.update(more)
        used |= _names_in("\n".join(more))
    sources = "\n".join([*map(inspect.getsource, modules), *imports])
    copied = [text for _, text in definitions if text in chosen]
    return "\n\n\n".join(["\n".join(_imports(sources, used)), *copied, code])


@cache
def _definitions(module: ModuleType) -> list[tuple[set[str], str]]:
    source = inspect.getsource(module)
    found = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names, first = {node.name}, min(each.lineno for each in [node, *node.decorator_list])
        elif isinstance(node, ast.Assign):
            names, first = _names_in(ast.unparse(node.targets[0])), node.lineno
        else:
            continue
        found.append((names, "\n".join(source.splitlines()[first - 1 : node.end_lineno])))
    return found


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _imports(source: str, used: set[str]) -> list[str]:
    lines = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [
                each for each in node.names if (each.asname or each.name).partition(".")[0] in used
            ]
            if node.names and not re.match(rf"from {_OURS}\b", line := ast.unparse(node)):
                lines.append(line)
    return sorted(set(lines), key=lambda line: (line.startswith("from"), line))
