"""Chooses the mutants of a run: by file, by mark, by operator, by changed line, and by sample."""

import ast
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from quantum_transforms.errors import UsageError, describe
from quantum_transforms.marking import Mark
from quantum_transforms.mutation.sampling import take_turns
from quantum_transforms.mutation.source.files import read_module
from quantum_transforms.mutation.source.module import Function, Module
from quantum_transforms.mutation.source.mutants import LineMutant, find_mutants
from quantum_transforms.mutation.source.references import with_helpers
from quantum_transforms.pytest_plugin.messages import Mutant
from quantum_transforms.pytest_plugin.options import Options
from quantum_transforms.seeds import derive_seed


@dataclass
class Target:
    """A file, and those of its mutants that are to be scored."""

    path: str
    label: str
    module: Module
    candidates: list[LineMutant]
    mutants: list[Mutant] = field(default_factory=list)
    population: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By function and operator, how many mutants a sample is drawn from."""

    @classmethod
    def read(cls, path: Path, options: Options) -> "Target":
        try:
            module = read_module(path)
        except (SyntaxError, ValueError, OSError) as error:
            raise UsageError(
                f"--mutate-source: {options.label(path)} cannot be read as Python: "
                f"{describe(error)}. Mend it, or name the other files alone."
            ) from None
        return cls(str(path), options.label(path), module, find_mutants(module))

    def id_of(self, mutant: Mutant) -> str:
        return f"{self.label}:{mutant.edit.line}:{mutant.edit.operator}-{mutant.edit.number}"

    def marked_by(self, mark: Mark) -> list[LineMutant]:
        """Those in the marked function or class, and in the helpers of this file that it uses."""
        marked = [node for node in self.module.nodes if self._is_marked(node, mark)]
        spans = [_lines(node) for node in with_helpers(self.module, marked)]
        return [each for each in self.candidates if any(each.line in span for span in spans)]

    def _is_marked(self, node: ast.AST, mark: Mark) -> bool:
        if isinstance(node, ast.ClassDef) and not mark.line:
            return self.module.qualified_name(node) == mark.name
        if isinstance(node, Function):
            return min(each.lineno for each in (node, *node.decorator_list)) == mark.line
        return isinstance(node, ast.Lambda) and node.lineno == mark.line


def _lines(node: ast.AST) -> range:
    return range(getattr(node, "lineno", 0), getattr(node, "end_lineno", 0) + 1)


def marks_by_file(marks: Collection[Mark]) -> dict[str, list[Mark]]:
    found = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: mark[:4]):
        if os.path.isfile(mark.path):
            found[os.path.realpath(mark.path)].append(mark)
    return found


def choose_mutants(
    target: Target, marks: Sequence[Mark], tests: Collection[str], options: Options
) -> None:
    """`tests` are the qualified names of the file's own tests, which are never mutated."""
    is_whole = Path(target.path) in options.sources
    inputs: dict[LineMutant, tuple[int, ...] | None] = {}
    for edit in target.candidates if is_whole else ():
        if not any(f"{edit.function}.".startswith(f"{test}.") for test in tests):
            inputs[edit] = None
    for mark in marks:
        for edit in target.marked_by(mark):
            # The numbers of the inputs are those of the marked function's circuit, not a helper's.
            is_own = edit.function == mark.name
            inputs[edit] = mark.inputs if is_own else inputs.get(edit)
    edits = [each for each in target.candidates if each in inputs]
    edits = [each for each in edits if each.operator in options.operators]
    if options.since and edits:
        changed = options.since.changed_lines(Path(target.path))
        edits = [each for each in edits if each.line in changed]
    target.population = Counter((each.function, each.operator) for each in edits)
    if (size := options.settings.mutants_per_row) is not None:
        drawn = set(_sample(edits, size, derive_seed(options.settings.seed, target.label)))
        edits = [each for each in edits if each in drawn]
    target.mutants = [Mutant(target.path, each, inputs[each]) for each in edits]


def _sample(edits: Sequence[LineMutant], size: int, seed: int) -> Iterator[LineMutant]:
    grouped: dict[str, dict[str, list[LineMutant]]] = defaultdict(lambda: defaultdict(list))
    for edit in edits:
        grouped[edit.function][edit.operator].append(edit)
    for function, by_operator in grouped.items():
        totals = {operator: len(own) for operator, own in by_operator.items()}
        for operator, number in islice(take_turns(totals, derive_seed(seed, function)), size):
            yield by_operator[operator][number]
