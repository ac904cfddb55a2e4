"""Names a case's mutants without running them."""

from collections.abc import Iterator
from typing import NamedTuple

from quantum_transforms.circuit.edit import Change
from quantum_transforms.mutation.gate_operators import Description
from quantum_transforms.settings import Settings
from quantum_transforms.work.experiment import Experiment, mutant_id
from quantum_transforms.work.planning import subject_of
from quantum_transforms.work.slices import MOST_MUTANTS, cut


class Listed(NamedTuple):
    case_id: str
    operator: str
    change: str
    edit: Change | None = None


def list_mutants(experiment: Experiment, settings: Settings) -> Iterator[Listed]:
    rows = experiment.case.rows
    for variant in experiment.variants:
        if mutant := variant.mutant:
            change = f"{mutant.column}: {mutant.original or 'none'} -> {mutant.mutated}"
            yield Listed(mutant_id(rows[variant.base], mutant.name), mutant.operator, change)
    if not experiment.selection.size:
        return
    subject = subject_of(experiment, settings)
    mutants = subject.mutants(settings)
    for part in cut(mutants, experiment.selection, MOST_MUTANTS):
        for edit in part.edits(subject, settings):
            described = mutants.describe(edit)
            yield Listed(
                mutant_id(rows[0], described.name), described.operator, _change(described), edit
            )


def _change(mutant: Description) -> str:
    if mutant.position is None:
        return "a file"
    if mutant.original and mutant.mutated:
        return f"at {mutant.position}: {mutant.original} -> {mutant.mutated}"
    verb = "remove" if mutant.original else "add"
    return f"at {mutant.position}: {verb} {mutant.original or mutant.mutated}"
