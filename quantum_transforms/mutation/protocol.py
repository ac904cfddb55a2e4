"""What a source of mutants is. A mutant is known by its key, which only its source reads."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple

from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.program import Location
from quantum_transforms.mutation.gate_operators import DEFAULT_OPERATORS
from quantum_transforms.mutation.sites import Sites


class Description(NamedTuple):
    """A gate mutant as its record has it. `name` is unique among the mutants of its circuit."""

    name: str
    operator: str
    gate: str | None = None
    position: int | None = None
    position_interval: str | None = None
    original: str | None = None
    mutated: str | None = None
    place: int | None = None
    """The number of its site."""
    location: Location | None = None


class MutantRange(NamedTuple):
    """Some mutants of one source: those with the `keys`, or else all at the sites `start:stop`."""

    size: int
    start: int = 0
    stop: int = 0
    keys: Sequence[int] = ()


def ranges_of_keys(keys: Sequence[int], size: int) -> Iterator[MutantRange]:
    for start in range(0, len(keys), size):
        some = keys[start : start + size]
        yield MutantRange(len(some), keys=some)


class MutantSource(ABC):
    """The gate mutants of one circuit, which can be counted and named without being listed.

    Each worker makes its own, so the same arguments must give the same mutants.
    """

    makes_only_edits: ClassVar[bool] = False
    """Whether every mutant changes just one gate, so that an engine's cost for it is known."""

    def __init__(
        self, sites: Sites, seed: int, case: Case, loaded: Mapping[int, Change] | None = None
    ) -> None:
        """`loaded` has, by key, the mutants that have been read from the files of `path_of`."""
        self.sites, self.circuit, self.seed = sites, sites.circuit, seed
        self.case, self.loaded = case, loaded or {}

    @classmethod
    @abstractmethod
    def applies_to(cls, case: Case) -> bool:
        """The first source of the table that applies gives a case its mutants."""

    def default_operators(self) -> tuple[str, ...]:
        """Those to run unless `--operators` names others."""
        return DEFAULT_OPERATORS

    @abstractmethod
    def total(self, operator: str) -> int:
        """How many mutants an operator has."""

    @abstractmethod
    def key(self, operator: str, number: int) -> int:
        """The key of an operator's mutant, counted from 0."""

    @abstractmethod
    def with_keys(self, keys: Iterable[int]) -> Sequence[Change]: ...

    @abstractmethod
    def describe(self, change: Change) -> Description: ...

    @classmethod
    def path_of(cls, case: Case, key: int) -> str | None:
        """The OpenQASM file that holds a mutant, if one does. It is read before the mutant runs."""
        return None

    def ranges(self, operators: Sequence[str], size: int) -> Iterator[MutantRange]:
        """All the operators' mutants, about `size` at a time."""
        keys = (self.key(name, number) for name in operators for number in range(self.total(name)))
        return ranges_of_keys(sorted(keys), size)

    def in_range(self, operators: Sequence[str], mutants: MutantRange) -> Sequence[Change]:
        return self.with_keys(mutants.keys)
