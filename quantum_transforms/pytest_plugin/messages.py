"""What the session and its workers tell each other."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from quantum_transforms.engines.difference import Difference
from quantum_transforms.marking import Mark
from quantum_transforms.mutation.source.mutants import LineMutant

Place = tuple[str, int]
"""A file's real path, and a line."""


class Setup(NamedTuple):
    arguments: tuple[str, ...]
    """Those of the user's pytest command."""
    import_path: tuple[str, ...]
    files: frozenset[str]
    has_marks: bool
    """Whether any of the project's files may turn out to hold mutants."""
    scratch: str
    seed: int


class Test(NamedTuple):
    path: str
    function: str
    """Its name within the file, without parameters."""
    indices: tuple[int, ...]
    """Those of its parameters. Unlike their ids, these are the same in every process."""
    nodeid: str
    num_cases: int
    """How many tests its function's parameters make, selected or not."""

    @property
    def key(self) -> tuple[str, str, tuple[int, ...]]:
        return self[:3]


class Isolation(IntEnum):
    """How a job is kept from the state that others left. Each costs more than the one before."""

    FORK = 0
    """A copy of a process that has collected the tests and run none."""
    REIMPORT = 1
    """Such a copy, in which the project's modules are forgotten, imported and collected anew."""
    IN_PLACE = 2
    """The same without the copy, for tests that need the threads that an import has started."""
    NEW_PROCESS = 3


class Mutant(NamedTuple):
    path: str
    edit: LineMutant
    inputs: tuple[int, ...] | None = None


class Turn(NamedTuple):
    test: Test
    earlier: tuple[Test, ...] = ()
    """Those that have to run before it."""
    repeats: int = 0
    """How often it is run again while it fails."""
    known_failures: frozenset[str] = frozenset()
    """Messages that are known to come again, and so need no second run."""


class Job(NamedTuple):
    """Runs the turns until a check fails. Without a mutant, the code is the user's own."""

    turns: tuple[Turn, ...]
    mutant: Mutant | None = None
    isolation: Isolation = Isolation.FORK
    """The least that it gets."""
    draw: int = 0
    """Chooses the random numbers that the tests get."""
    is_baseline: bool = False
    """Whether to keep the circuits, for comparing with those of mutants."""

    @property
    def reimports(self) -> bool:
        return self.isolation > Isolation.FORK


class InPlace(NamedTuple):
    """Asks for a job to be run in the worker's own process."""

    job: Job


class Preload(NamedTuple):
    """Imports libraries once, that each fork would otherwise import for itself."""

    modules: tuple[str, ...]


class Split(NamedTuple):
    """Asks for a copy of the worker, which connects on its own."""


class Ready(NamedTuple):
    tests: tuple[Test, ...]
    can_fork: bool
    can_reimport: bool
    seconds: float
    error: str


class Result(StrEnum):
    PASSED = "passed"
    SKIPPED = "skipped"
    FAILED = "failed a check"
    CRASHED = "crashed"
    TIMED_OUT = "timed out"
    NOT_REACHED = "not reached"
    """Only of a mutant: no test ran its line."""

    @property
    def is_kill(self) -> bool:
        return self in (Result.FAILED, Result.TIMED_OUT)

    @property
    def is_failure(self) -> bool:
        return self.is_kill or self is Result.CRASHED


class Outcome(NamedTuple):
    result: Result
    message: str = ""
    seconds: float = 0.0
    is_steady: bool = True
    """False if it gave another result when it was run again."""
    repeated_exactly: bool | None = None
    """Whether it failed again with the same message; None if it was not run again."""
    was_repeated: bool = False
    """Whether its failure has had the repeats that its turn asks for. A dead process has none."""


class Began(NamedTuple):
    pid: int
    isolation: Isolation
    lacks_threads: bool
    """Whether it is a fork of a process that had more threads than one."""


class Declined(NamedTuple):
    """The worker cannot give the job a clean state."""


class Running(NamedTuple):
    """Starts the clock for one test; with None, for work of our own."""

    test: Test | None


class Findings(NamedTuple):
    """What a job saw, beside its outcomes."""

    is_complete: bool = False
    """False if the job broke off, and so reported none."""
    reached: frozenset[Place] = frozenset()
    """The statements with mutants that ran, in imports too."""
    marks: frozenset[Mark] = frozenset()
    project_files: frozenset[str] = frozenset()
    new_libraries: tuple[str, ...] = ()
    difference: Difference = Difference(None)
    seen_by: str = ""
    """The test whose circuit differed."""


class Ended(NamedTuple):
    exit_code: int | None
