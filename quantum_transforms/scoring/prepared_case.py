"""A case once it has been read: what every branch runs, and which gate mutants follow."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from quantum_transforms.cases.case import Case
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.packed import PackedProgram
from quantum_transforms.engines.cost import Cost
from quantum_transforms.mutation.config_operators import ConfigMutant
from quantum_transforms.mutation.protocol import MutantRange, ranges_of_keys
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.status import VerdictKind
from quantum_transforms.verdicts.verdict import Verdict


class Variant(NamedTuple):
    """A row as every branch runs it: the control of row number `base`, or a config mutant of it."""

    row: Row
    base: int
    mutant: ConfigMutant | None = None
    problem: str | None = None


class Selection(NamedTuple):
    """The gate mutants to run: those with these `keys`, or with None, all of the `operators`."""

    operators: tuple[str, ...] = ()
    keys: tuple[int, ...] | None = ()
    size: int = 0


class PreparedCase(NamedTuple):
    case: Case
    variants: tuple[Variant, ...]
    """They start with one control for each row of the case."""
    programs: Mapping[str, PackedProgram] = {}
    """By branch. A Grover search has only that of the mutated branch."""
    selection: Selection = Selection()
    totals: Mapping[str, int] = {}
    """How many mutants each operator makes of the case, sampled or not."""
    is_judged: bool = False
    """Whether a checkpoint has its verdicts. No branch then runs it."""
    width: int = 0
    """About how many bits an outcome has."""
    is_wide: bool = False
    """Whether the branches need other methods for it than those that hold the whole state."""
    cost: Cost | None = None
    """Of its gate mutants, each on all the rows."""

    @classmethod
    def invalid(cls, case: Case, problem: str) -> "PreparedCase":
        return cls(case, tuple(Variant(row, i, None, problem) for i, row in enumerate(case.rows)))

    def target(self, settings: Settings) -> MutationTarget:
        target = MutationTarget.of(self.programs[settings.mutated], self.case, settings.seed)
        return target._replace(operators=self.selection.operators)

    def ranges(self, settings: Settings, size: int) -> list[MutantRange]:
        """The selected gate mutants, about `size` at a time."""
        if self.selection.keys is not None:
            return list(ranges_of_keys(self.selection.keys, size))
        if not self.selection.size:
            return []
        return list(self.target(settings).mutants().ranges(self.selection.operators, size))

    def failed_control(self, verdicts: Sequence[Verdict]) -> Verdict | None:
        """The first that did not pass, given a verdict for each variant."""
        controls = verdicts[: len(self.case.rows)]
        return next((each for each in controls if each.kind is not VerdictKind.PASS), None)
