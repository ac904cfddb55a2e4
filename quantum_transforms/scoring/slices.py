"""A case's gate mutants in slices of about equal cost, which travel as single elements."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from quantum_transforms.circuit.edit import Change
from quantum_transforms.mutation.protocol import MutantRange
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.verdict import Verdict, error_verdict, excluded_by

MOST_MUTANTS = 4096
"""In a slice, which bounds the memory of its records."""


class SlicePlan(NamedTuple):
    """It holds only JSON values, and is kept in the case's checkpoint."""

    ranges: Sequence[MutantRange] = ()
    needs_framework: bool = True
    """Whether the mutated branch may have to run some of the mutants."""
    audited: int = 0
    problem: str | None = None
    """Why none of the mutants can be scored."""
    failures: Sequence[tuple[int, str]] = ()
    """The keys of mutants on which the branch failed in the audit, with the cause."""

    @classmethod
    def unscored(
        cls, prepared: PreparedCase, settings: Settings, problem: str | None = None
    ) -> "SlicePlan":
        """For mutants that no engine will run, so that their cost does not matter."""
        return cls(prepared.ranges(settings, MOST_MUTANTS), problem=problem)

    @property
    def is_sound(self) -> bool:
        return not (self.problem or self.failures)

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "SlicePlan":
        plain = cls(*fields)
        return plain._replace(ranges=list(map(MutantRange._make, plain.ranges)))


class Slice(NamedTuple):
    name: str
    """Names its checkpoint."""
    number: int
    """Its place among the target's slices."""
    target: MutationTarget
    mutants: MutantRange
    controls: tuple[Verdict, ...]
    """The verdicts on the target's rows, without their counts and probabilities."""
    needs_framework: bool
    verdict: Verdict | None
    """If given, every mutant gets it and none is run."""
    failures: Mapping[int, str]
    """Mutants that are known to break the branch, by key, with the cause."""

    def changes(self) -> Sequence[Change]:
        return self.target.changes(self.mutants)

    def only(self, keys: Sequence[int]) -> "Slice":
        name = f"{self.name}-{derive_seed(*keys)}"
        return self._replace(name=name, mutants=MutantRange(len(keys), keys=keys))


def slices_of(
    prepared: PreparedCase, verdicts: Sequence[Verdict], plan: SlicePlan, settings: Settings
) -> Iterator[Slice]:
    if not plan.ranges:
        return
    target, content = prepared.target(settings), prepared.case.content()
    controls = tuple(map(_without_outcomes, verdicts[: len(target.rows)]))
    verdict = error_verdict(plan.problem) if plan.problem else None
    if failed := prepared.failed_control(verdicts):
        verdict = excluded_by(failed)
    for number, mutants in enumerate(plan.ranges):
        yield Slice(
            name=f"{content}-{number}",
            number=number,
            target=target,
            mutants=mutants,
            controls=controls,
            needs_framework=plan.needs_framework,
            verdict=verdict,
            failures=dict(plan.failures),
        )


def _without_outcomes(control: Verdict) -> Verdict:
    branches = [
        branch._replace(counts={}, probabilities=None if branch.probabilities is None else {})
        for branch in control.branches
    ]
    return control._replace(branches=branches)
