"""What a framework tells of its compiler and its simulators, and what it is asked to try."""

import os
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from enum import Enum, StrEnum, auto
from functools import cached_property
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from quantum_transforms.branches.compilers.oracle import Promise
from quantum_transforms.circuit.structured import Library, StructuredProgram
from quantum_transforms.errors import listing

PASS, METHOD, SEQUENCE, BOUND = "pass:", "method:", "sequence", "bound"
UP_TO_A_PHASE, EXACT = Promise(), Promise(phase=True)
CHANGES_BY_DESIGN = "It is meant to change what a circuit does."
APPROXIMATES = "It approximates, and does not say how closely."


class Takes(Enum):
    """The form in which a route gets a program."""

    ANY = auto()
    GATES = auto()
    """Without its final measurements, and only if it has no others."""
    MEASURED = auto()
    """With all qubits measured, if it measures none."""
    SYMBOLS = auto()
    """With a parameter for each angle."""
    INPUT = auto()
    """After gates that prepare an input state, since a simulator starts from zeros."""
    STATE = auto()
    """As for `GATES`, after those that prepare an input."""
    SAMPLED = auto()
    """As for `MEASURED`, after those that prepare an input."""


class Stage(NamedTuple):
    """One step of a route, which is checked on its own and blamed under the name `route`.

    `call` is Python on `circuit` that gives a `Compiled` or a `Simulated`. For a pipeline, `parts`
    is Python that gives the name, the input and the `Compiled` of each of its passes.
    """

    route: str
    call: str
    promise: Promise = UP_TO_A_PHASE
    parts: str = ""


Variant = tuple[Stage, ...]
"""One way to take a route: with some options, and after the stages that its input needs."""


class CompilerRoute(NamedTuple):
    variants: tuple[Variant, ...]
    """None, if it cannot be tried. Then `why_not` gives the reason."""
    cost: float = 1
    """Roughly, in milliseconds for a small program."""
    takes: Takes = Takes.ANY
    rests_on: tuple[str, ...] = ()
    """Routes that it makes use of. A fault that one of them has too is that one's."""
    why_not: str = ""


def route_of(
    name: str, calls: Iterable[str], promise: Promise = UP_TO_A_PHASE, **fields: Any
) -> dict[str, CompilerRoute]:
    """A route with a variant of one stage for each call, as an entry of a table of routes."""
    variants = tuple((Stage(name, call, promise),) for call in calls)
    return {name: CompilerRoute(variants, **fields)}


def control_calls(call: str) -> list[str]:
    """`call` with a closed and an open control, each of them met and not met."""
    return [call.format(f"{value}, {is_met}") for value in (1, 0) for is_met in (True, False)]


def binding_route(cost: float) -> dict[str, CompilerRoute]:
    """It does nothing, and so tests the binding of parameters that `meaning` does."""
    return route_of(BOUND, ["Compiled(circuit)"], EXACT, cost=cost, takes=Takes.SYMBOLS)


def not_tried(reason: str) -> CompilerRoute:
    return CompilerRoute((), why_not=reason)


def lacking(needed: Sequence[str], choices: Container[str]) -> CompilerRoute:
    missing = listing([name for name in needed if name not in choices])
    return not_tried(f"It needs an argument that we cannot make up: {missing}.")


class Catalogue(NamedTuple):
    library: Library
    routes: dict[str, CompilerRoute]
    behind: Mapping[str, Sequence[str]]


class Trial(NamedTuple):
    program: StructuredProgram
    route: str
    stages: Variant
    seconds: float = 2
    """Of the processor's time, for each stage."""


class Ending(StrEnum):
    UNCHANGED = auto()
    RIGHT = auto()
    ABSTAINED = auto()
    WRONG = auto()
    CRASHED = auto()
    TIMED_OUT = auto()
    RAISED = auto()

    @property
    def is_fault(self) -> bool:
        return self not in (Ending.UNCHANGED, Ending.RIGHT, Ending.ABSTAINED)


class Attempt(NamedTuple):
    """What came of a trial."""

    ending: Ending
    message: str = ""
    culprit: str = ""
    """The route that is at fault, which may be one pass of the route that was taken."""
    stage: int = 0
    symptom: str = ""
    size: float = 0
    is_indirect: bool = False
    """Whether the culprit got what other passes had made of the program."""


class OwnPass(NamedTuple):
    """A user's pass, or all those of a module. `folder` has the module, unless it is installed."""

    folder: str | None
    module: str
    name: str | None

    def __str__(self) -> str:
        where = os.path.join(self.folder, f"{self.module}.py") if self.folder else self.module
        return f"{where}:{self.name}" if self.name else where


class OwnCall(NamedTuple):
    """How a user's pass is run, as in `Stage`, and what it keeps unless it says otherwise."""

    call: str
    cost: float = 1
    parts: str = ""
    promise: Promise = UP_TO_A_PHASE
    keeps_only_outcomes: bool = False


class Compiler(ABC):
    """A framework's side of these tests. All that it runs is Python text, which a script repeats.

    `steps` are modules that import nothing of ours but each other, the oracle and the semantics.
    They have all that the text calls, and `meaning(circuit, values)`.
    """

    steps: ClassVar[Sequence[ModuleType]]
    definitions: ClassVar[str]
    """The route that does no more than replace gates by their definitions."""
    imports: ClassVar[Sequence[str]] = ()
    refusals: ClassVar[tuple[type[BaseException], ...]] = ()
    """The errors by which it says that it does not take a circuit."""
    behind: ClassVar[Mapping[str, Sequence[str]]] = {}
    """For each of the branch's routes that optimises, those here that do the same in steps."""
    hashes_addresses: ClassVar[bool] = False
    """Whether the order of a set of its operations depends on where they are in memory."""

    @cached_property
    def names(self) -> dict[str, Any]:
        """What the text can use."""
        names = {name: each for module in self.steps for name, each in vars(module).items()}
        exec("\n".join(self.imports), names)
        return names

    def evaluate(self, python: str) -> Any:
        return eval(python, self.names)

    @abstractmethod
    def library(self) -> Library: ...

    @abstractmethod
    def routes(self) -> dict[str, CompilerRoute]:
        """All that the installed version offers."""

    @abstractmethod
    def build(self, program: StructuredProgram) -> list[str]:
        """Lines that set `circuit`, and `values` to those of its parameters."""

    @abstractmethod
    def own_call(self, given: object, python: str) -> OwnCall | None:
        """For a user's pass, which `python` gives. None if it is no pass of this framework."""
