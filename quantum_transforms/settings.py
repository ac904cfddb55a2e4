"""The options of a run, checked when they are given."""

import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from quantum_transforms.branches.compilers.own_passes import parse_own_pass
from quantum_transforms.branches.compilers.protocol import OwnPass
from quantum_transforms.branches.registry import (
    DEFAULT_BRANCHES,
    BranchSpec,
    name_of,
    parse_branch,
)
from quantum_transforms.cases.row import FIELD_OF, Row, column_name, parse_value
from quantum_transforms.engines.table import AUTO, ENGINE_CHOICES
from quantum_transforms.errors import UsageError, unknown_name
from quantum_transforms.limits import MAX_QUBITS, MAX_SHOTS, Limits
from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS
from quantum_transforms.mutation.gate_operators import DEFAULT_OPERATORS, GATE_OPERATORS
from quantum_transforms.validation import explain, one_of
from quantum_transforms.verdicts.oracles.table import DEFAULT_ORACLE, ORACLES

_FIXED_COLUMNS = ("test.", "mut.", "circuit.inputs", "circuit.parameters")
_OVERRIDABLE = [name for name in FIELD_OF if not name.startswith(_FIXED_COLUMNS)]


class Override(NamedTuple):
    """Gives one branch another value in one column, to break it on purpose."""

    branch: str
    column: str
    value: Any

    def applies_to(self, row: Row) -> bool:
        if self.column == "circuit.path":
            return row.path is not None
        of_search = self.column.startswith("grover.") and self.column != "grover.shots"
        return row.grover is not None or not of_search


def _listed(value: Any) -> list[Any]:
    items = [part.strip() for part in value.split(",")] if isinstance(value, str) else list(value)
    return list(dict.fromkeys(item for item in items if item != ""))


def _parse_operators(value: Any) -> list[str]:
    names = [str(name).lower() for name in _listed(value)]
    if names == ["none"] or value in ((), []):
        return []
    known = [*GATE_OPERATORS, *CONFIG_OPERATORS]
    for name in names or [""]:
        if name not in known:
            raise ValueError(unknown_name("operator", name, known) + " Or `none`, alone.")
    return names


def _parse_branches(value: Any) -> list[BranchSpec]:
    specs = [parse_branch(each) for each in _listed(value) or [""]]
    if len(set(map(name_of, specs))) < len(specs):
        raise ValueError("two branches have one name. Name one of them, as in old=qiskit@PYTHON.")
    return specs


def _parse_passes(value: Any) -> list[OwnPass]:
    return [parse_own_pass(each) for each in _listed(value)]


def _parse_override(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    branch, _, rest = value.partition(":")
    header, equals, given = rest.partition("=")
    if not equals:
        raise ValueError(
            f"got {value!r}, but expected BRANCH:COLUMN=VALUE, like cirq:grover.marked_state=00."
        )
    if (column := column_name(header)) not in _OVERRIDABLE:
        raise ValueError(unknown_name("column", column, _OVERRIDABLE))
    return Override(branch.strip().lower(), column, parse_value(column, given.strip()))


def _parse_sample_size(value: Any) -> Any:
    if value is None or str(value).lower() == "all":
        return None
    if not str(value).isdecimal():
        raise ValueError(f"got {value!r}, but expected a whole number or `all`.")
    return value


def _check_run_id(run_id: str) -> str:
    if not run_id.strip(". ") or any(mark in '/\\*?[]"<>|' or mark < " " for mark in run_id):
        raise ValueError(f"got {run_id!r}, but expected a name for a folder, like nightly-42.")
    return run_id


def _new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


class Settings(BaseModel):
    """The options of a run. Each is the flag of the same name; see docs/commands.md.

    Lists may be given as comma-separated text.

    Args:
        operators: The mutation operators, or `none` for controls only.
        mutants_per_row: The size of a seeded sample, or None for all mutants.
        seed: Fixes mutants, samples and verdicts.
        branches: Names, `[NAME=]BRANCH@PYTHON`, or `Branch` classes.
        mutated_branch: The one that gate mutants belong to; by default, the first.
        override: Texts of the form `BRANCH:COLUMN=VALUE`, which break a branch on purpose.
        shots: For a row that does not give its own.
        oracle: What decides whether a mutant is killed.
        alpha: The most that the chance of a lucky kill may be, for each mutant.
        engine: `auto`, or the one engine to use.
        stop_at_first_kill: Whether a suite's later rows skip a killed mutant.
        routes: For the differential pipeline, the names or globs of those to take; by default, all.
        passes: For it too, passes of your own, each as `FILE.py[:NAME]` or `MODULE[:NAME]`.
        max_qubits: The limit for one case.
        max_gates: The limit for one case.
        timeout: The seconds for one case on one branch.
        workers: How many worker processes; by default, one for each core.
        verbose: Whether to show what the frameworks print.
        run_id: Names the run's folder; by default, a new one.

    Raises:
        UsageError: For an unknown option or a bad value.

    Example:
        >>> import quantum_transforms as qt
        >>> settings = qt.Settings(branches="cirq,qiskit", oracle="top")
        >>> settings.mutated, settings.shots
        ('cirq', 1024)
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    operators: Annotated[tuple[str, ...], BeforeValidator(_parse_operators)] = DEFAULT_OPERATORS
    mutants_per_row: Annotated[int | None, BeforeValidator(_parse_sample_size)] = None
    seed: int = Field(2024, ge=-(2**63), lt=2**63)
    branches: Annotated[tuple[Any, ...], BeforeValidator(_parse_branches)] = DEFAULT_BRANCHES
    mutated_branch: Annotated[str, AfterValidator(str.lower)] | None = None
    override: tuple[Annotated[Override, BeforeValidator(_parse_override)], ...] = ()
    shots: int = Field(1024, ge=1, le=MAX_SHOTS)
    oracle: Annotated[str, one_of("oracle", ORACLES)] = DEFAULT_ORACLE
    alpha: float = Field(0.001, ge=1e-12, lt=1)
    engine: Annotated[str, one_of("engine", ENGINE_CHOICES)] = AUTO
    stop_at_first_kill: bool = False
    routes: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    passes: Annotated[tuple[OwnPass, ...], BeforeValidator(_parse_passes)] = ()
    max_qubits: int = Field(Limits().max_qubits, ge=1, le=MAX_QUBITS)
    max_gates: int = Field(Limits().max_gates, ge=1)
    timeout: float = Field(600, gt=0, le=1e6)
    workers: int | None = Field(None, ge=1)
    verbose: bool = False
    run_id: Annotated[str, AfterValidator(_check_run_id)] = Field(default_factory=_new_run_id)

    def __init__(self, **options: Any) -> None:
        for name in options.keys() - type(self).model_fields.keys():
            raise UsageError(unknown_name("option", name, type(self).model_fields))
        try:
            super().__init__(**options)
        except ValidationError as error:
            raise UsageError(explain(error, "--{}".format)) from None

    @model_validator(mode="after")
    def _check_branch_names(self) -> Self:
        named = [("--override", override.branch) for override in self.override]
        for flag, name in [("--mutated_branch", self.mutated), *named]:
            if name not in self.specs:
                raise ValueError(f"{flag}: {unknown_name('branch', name, self.specs)}")
        return self

    @property
    def specs(self) -> dict[str, BranchSpec]:
        """The branches by name, in order."""
        return {name_of(spec): spec for spec in self.branches}

    @property
    def mutated(self) -> str:
        """The name of the branch that gate mutants belong to."""
        return self.mutated_branch or name_of(self.branches[0])

    @property
    def limits(self) -> Limits:
        """Those that the options set on one case."""
        return Limits(self.max_qubits, self.max_gates)

    def shots_of(self, row: Row) -> int:
        """Returns the shots of a `row`: its own, or else the run's."""
        return row.shots or self.shots

    def as_seen_by(self, branch: str, row: Row) -> Row:
        """Returns the `row` with the overrides that apply to one `branch`."""
        changes = {
            each.column: each.value
            for each in self.override
            if each.branch == branch and each.applies_to(row)
        }
        return row.changed(changes) if changes else row

    def deciding(self) -> dict[str, Any]:
        """Returns the options that decide the records, as JSON values."""
        unused = {name for name in ("routes", "passes") if not getattr(self, name)}
        left_out = {"branches", "workers", "verbose", "run_id", *unused}
        options = self.model_dump(mode="json", exclude=left_out)
        return options | {"branches": list(self.specs), "mutated_branch": self.mutated}


class Destination(NamedTuple):
    """The values of `--output` and `--reuse`."""

    output: str = "reports"
    reuse: str | None = None
