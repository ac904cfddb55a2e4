"""A route: one way in which a framework runs a program, as Python that needs that framework alone.

The pipeline runs the very lines that a finding's script has, so the two cannot drift apart.
"""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum, auto
from types import ModuleType
from typing import Any, NamedTuple

from quantum_transforms.branches.standalone import standalone
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.program import Register

TRANSLATED, IMPORTED = "translated", "imported"


class RouteKind(StrEnum):
    """Which part of a framework a route tests. That decides what it can be blamed for."""

    SIMULATOR = auto()
    IMPORTER = auto()
    OPTIMISER = auto()
    EXPORTER = auto()
    OTHER = auto()

    @property
    def may_round(self) -> bool:
        """An optimiser may approximate a little, and an exporter round its angles."""
        return self not in (RouteKind.SIMULATOR, RouteKind.IMPORTER)


class Structure(NamedTuple):
    """What our engines have found of a circuit, from which a branch can tell what it would cost."""

    order: Sequence[int] = ()
    """The wires of its static form, in a good order for a matrix product state."""
    bond: int | None = None
    """The largest of that state, in that order. None if it is too large."""
    basis_states: int | None = None
    """The most that its static form is ever a sum of. None if they are too many."""


class Probe(NamedTuple):
    """A program, as text for importers and as a circuit, with its noise, for the other routes."""

    text: str
    circuit: Circuit
    clbits: tuple[Register, ...]
    """The text's classical registers, of which the outcome is the last bits."""
    shots: int
    seed: int
    not_for_importers: str | None = None
    """Why an importer cannot be blamed for what it makes of the text, if it cannot."""
    structure: Structure | None = None
    """Given if the circuit is too wide for a simulator of the whole state."""


class Exported(NamedTuple):
    """OpenQASM that a framework wrote, and the name in it of each bit of the outcome, or None."""

    text: str
    bits: Sequence[str | None]


class Route(NamedTuple):
    """`lines` gives the body of `run(shots, seed)`, which may call the functions of `steps`.

    That returns probabilities (floats) or counts (integers) by bitstring, or else the two fields
    of `Exported`. `lines` may raise `UnsupportedError`, and the body may return a reason as text.
    """

    lines: Callable[[Probe], list[str]]
    steps: ModuleType
    imports: Sequence[str] = ()
    kind: RouteKind = RouteKind.OTHER

    def run(self, probe: Probe) -> Any:
        namespace = dict(vars(self.steps))
        exec("\n".join([*self.imports, self._function(probe)]), namespace)
        return namespace["run"](probe.shots, probe.seed)

    def script(self, probe: Probe) -> str:
        """Python that defines `run`, with only the imports and steps that it uses."""
        return standalone(self._function(probe), [self.steps], self.imports)

    def _function(self, probe: Probe) -> str:
        return "def run(shots, seed):\n" + textwrap.indent("\n".join(self.lines(probe)), "    ")


def routes_from(
    lines: Mapping[str, tuple[RouteKind, Callable[[Probe], list[str]]]],
    steps: ModuleType,
    imports: Sequence[str] = (),
) -> dict[str, Route]:
    return {name: Route(each, steps, imports, kind) for name, (kind, each) in lines.items()}


def text_lines(probe: Probe) -> list[str]:
    """Lines that set `text` to the program. It goes in as a literal, whatever it holds."""
    return ["text = (", *(f"    {line!r}" for line in probe.text.splitlines(keepends=True)), ")"]
