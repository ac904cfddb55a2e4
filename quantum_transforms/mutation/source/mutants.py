"""The mutants of one Python file. Each is one edit of one line."""

import ast
from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from quantum_transforms.mutation.source.flow_edits import flow_edits
from quantum_transforms.mutation.source.gate_calls import find_gate_calls
from quantum_transforms.mutation.source.gate_edits import gate_edits
from quantum_transforms.mutation.source.modifier_edits import modifier_edits
from quantum_transforms.mutation.source.module import Edit, Module
from quantum_transforms.mutation.source.other_calls import find_other_calls

SOURCE_OPERATORS = (
    "gate.add",
    "gate.remove",
    "gate.replace",
    "rotation.perturb",
    "rotation.negate",
    "operands.swap",
    "measurement.drop",
    "inverse.drop",
    "control.drop",
    "index.shift",
    "bound.shift",
    "condition.negate",
    "condition.shift",
)


class LineMutant(NamedTuple):
    line: int
    before: str
    """The line as it is written, without its indentation."""
    after: str
    operator: str
    number: int
    """Counts the operator's mutants of this line, from 1."""
    gate: str | None
    statement: int
    """The first line of the statement that it changes."""
    function: str
    """The qualified name of the function that it is in; empty outside any."""
    function_line: int
    """The line of that function's `def`, or 0."""


def find_mutants(module: Module) -> list[LineMutant]:
    """In the order of their lines. Edits that give the same line are one mutant."""
    gates = list(find_gate_calls(module))
    calls = [*gates, *find_other_calls(module, gates)]
    edits = [edit for call in calls for edit in gate_edits(module, call)]
    edits += [*modifier_edits(module, calls), *flow_edits(module, calls)]
    found: dict[tuple[int, str], LineMutant] = {}
    numbers = Counter[tuple[int, str]]()
    for edit in edits:
        if (changed := _changed_line(module, edit)) is None or changed in found:
            continue
        line, after = changed
        numbers[line, edit.operator] += 1
        function = module.function_of(edit.node)
        found[changed] = LineMutant(
            line=line,
            before=module.lines[line - 1].strip(),
            after=after,
            operator=edit.operator,
            number=numbers[line, edit.operator],
            gate=edit.gate,
            statement=module.statement_of(edit.node).lineno,
            function=module.qualified_name(function) if function else "",
            function_line=function.lineno if function else 0,
        )
    return sorted(found.values(), key=lambda each: each.line)


def _changed_line(module: Module, edit: Edit) -> tuple[int, str] | None:
    """None for an edit that changes nothing, or more than one line."""
    splices = sorted(edit.splices, reverse=True)
    line = bisect_right(module.line_starts, splices[-1].start)
    start, old = module.line_starts[line - 1], module.lines[line - 1]
    # In an f-string, the text of an edit could end the string.
    is_quoted = any(isinstance(each, ast.JoinedStr) for each in module.ancestors(edit.node))
    if is_quoted or splices[0].end > start + len(old):
        return None
    new = old
    for splice in splices:
        new = new[: splice.start - start] + splice.text + new[splice.end - start :]
    return None if "\n" in new or new == old else (line, new.strip())


def edited_line(line: str, text: str) -> str:
    """The line with another text between its indentation and its end."""
    indentation = line[: len(line) - len(line.lstrip(" \t\f"))]
    return indentation + text + line[len(indentation) + len(line.strip()) :]


def mutated_text(text: str, mutant: LineMutant) -> str:
    lines = text.split("\n")
    lines[mutant.line - 1] = edited_line(lines[mutant.line - 1], mutant.after)
    return "\n".join(lines)
