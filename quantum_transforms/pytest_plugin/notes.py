"""What the user should know of a run, beside its scores."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from quantum_transforms.errors import listing
from quantum_transforms.pytest_plugin.baseline import Baseline
from quantum_transforms.pytest_plugin.options import Options
from quantum_transforms.pytest_plugin.targets import Target, marks_by_file


def notes_on_choice(
    targets: Sequence[Target], baseline: Baseline, options: Options
) -> Iterator[str]:
    """On what was chosen for mutation, but has no mutants or is never run."""
    marks = marks_by_file(baseline.marks) if options.uses_marks else {}
    for target in targets:
        for mark in marks.get(target.path, ()):
            edits, name = target.marked_by(mark), f"{mark.module}.{mark.name}"
            if not edits:
                yield f"{name} has no mutants: it has no gate call, and adds nothing to a circuit."
            elif not any((target.path, each.statement) in baseline.tests_of for each in edits):
                yield f"No test calls {name}."
    for mark in sorted(baseline.marks, key=lambda mark: mark[:4]) if options.uses_marks else ():
        if not os.path.isfile(mark.path):
            yield f"{mark.module}.{mark.name} has no mutants: it has no source file."
    named = [target for target in targets if Path(target.path) in options.sources]
    empty = [target.label for target in named if not target.candidates and target.module.frameworks]
    if not any(target.candidates for target in named):
        empty = [target.label for target in named]
    if empty and not options.since:
        yield f"No gate call was found in {listing(empty, most=2)}."
    if unused := never_imported(targets, baseline):
        yield f"No test imports {listing(unused)}."
    if options.since and not any(target.mutants for target in targets):
        yield f"No line with a mutant has changed since {options.since.name}."


def never_imported(targets: Sequence[Target], baseline: Baseline) -> list[str]:
    chosen = (target for target in targets if target.mutants)
    return [target.label for target in chosen if target.path not in baseline.project_files]
