"""A circuit whose gate mutants are to be scored, as it travels to the workers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from quantum_transforms.cases.case import Case
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.packed import PackedProgram
from quantum_transforms.circuit.source import Source
from quantum_transforms.mutation.protocol import MutantRange, MutantSource
from quantum_transforms.mutation.sites import sites_of
from quantum_transforms.mutation.sources import source_for


class MutationTarget(NamedTuple):
    program: PackedProgram
    case: Case
    """Its rows test the mutants. The text of its program is left out, since it may be large."""
    seed: int
    operators: tuple[str, ...] = ()
    loaded: Mapping[str, Mapping[int, Change]] = {}
    """At each set of parameter values, the mutants that have been read from files."""

    @classmethod
    def of(cls, program: PackedProgram, case: Case, seed: int) -> "MutationTarget":
        source = case.source and Source(case.source.path)
        return cls(program, case._replace(source=source, substitutes=()), seed)

    @property
    def rows(self) -> tuple[Row, ...]:
        return self.case.rows

    @property
    def source(self) -> type[MutantSource]:
        """Unlike `mutants`, this does not open the program."""
        return source_for(self.case)

    def mutants(self, binding: str | None = None) -> MutantSource:
        """At the parameter values with that key; by default, at the first."""
        key = self.program.bindings.first_key if binding is None else binding
        return self.source(sites_of(self.program, key), self.seed, self.case, self.loaded.get(key))

    def changes(self, mutants: MutantRange) -> Sequence[Change]:
        return self.mutants().in_range(self.operators, mutants)

    def rebound(self, changes: Sequence[Change], binding: str) -> Sequence[Change]:
        """The same mutants at other parameter values, where their angles may be others."""
        if binding == self.program.bindings.first_key:
            return changes
        return self.mutants(binding).with_keys(change.key for change in changes)


def mutant_id(base: Row, name: str) -> str:
    """A row that asks for one mutant gives it its own id."""
    return base.case_id if base.applied else f"{base.case_id}__{name}"
