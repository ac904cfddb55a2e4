"""Names a case's mutants without running them."""

from collections.abc import Iterator
from typing import NamedTuple

from quantum_transforms.circuit.edit import Change
from quantum_transforms.mutation.protocol import Description
from quantum_transforms.mutation.target import mutant_id
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.scoring.slices import MOST_MUTANTS
from quantum_transforms.settings import Settings


class Listed(NamedTuple):
    case_id: str
    operator: str
    description: str
    change: Change | None = None
    """Of a gate mutant."""


def list_mutants(prepared: PreparedCase, settings: Settings) -> Iterator[Listed]:
    rows = prepared.case.rows
    for variant in prepared.variants:
        if mutant := variant.mutant:
            words = f"{mutant.column}: {mutant.original or 'none'} -> {mutant.mutated}"
            yield Listed(mutant_id(rows[variant.base], mutant.name), mutant.operator, words)
    if not prepared.selection.size:
        return
    target = prepared.target(settings)
    describe = target.mutants().describe
    for mutants in prepared.ranges(settings, MOST_MUTANTS):
        for change in target.changes(mutants):
            each = describe(change)
            yield Listed(mutant_id(rows[0], each.name), each.operator, _in_words(each), change)


def _in_words(mutant: Description) -> str:
    if mutant.position is None:
        return "a file"
    if mutant.original and mutant.mutated:
        return f"at {mutant.position}: {mutant.original} -> {mutant.mutated}"
    verb = "remove" if mutant.original else "add"
    return f"at {mutant.position}: {verb} {mutant.original or mutant.mutated}"
