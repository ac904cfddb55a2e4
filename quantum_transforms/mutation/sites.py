"""The places in a circuit where a mutant can be, and their lines in the program's text."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from quantum_transforms.circuit.model import Circuit, Gate, Measure, qubits_of
from quantum_transforms.circuit.packed import PackedProgram
from quantum_transforms.circuit.program import Location, Program


class Site(NamedTuple):
    """A gate with the gap before it or, where `gate` is None, the gap that ends `qubit`."""

    at: int
    position: int
    qubit: int
    gate: Gate | None


Choices = Sequence[tuple[Gate | None, ...]]
"""What each mutant of a site puts in: one gate, or one for each angle that a seed may pick."""


class Sites:
    """Positions in the source stand in this side table, since a `Gate`'s `repr` fixes the seeds.

    `program` gives the names and the lines. Its own circuit may have other angles.
    """

    def __init__(self, circuit: Circuit, program: Program | None = None) -> None:
        self.circuit, self.program = circuit, program or Program(circuit)
        self.text = lru_cache(maxsize=2**14)(self.program.names.gate)

    @cached_property
    def listed(self) -> list[Site]:
        """In the order of the circuit."""
        body = self.circuit.body_length
        ends = dict.fromkeys(self.circuit.active_qubits, body)
        sites, gates_before = list[Site](), list[int]()
        for at, operation in enumerate(self.circuit.operations):
            gates_before.append(len(sites))
            if isinstance(operation, Gate):
                sites.append(Site(at, len(sites), operation.qubits[-1], operation))
            elif isinstance(operation, Measure):
                ends[operation.qubit] = min(at, body)
        gates_before.append(len(sites))
        sites += [Site(at, gates_before[at], qubit, None) for qubit, at in ends.items()]
        return sorted(sites, key=lambda site: site.at)

    @cached_property
    def locations(self) -> list[Location | None]:
        """Of each site. The gap that ends a qubit stands where its last operation does."""
        known = self.program.locations
        if not known:
            return [None] * len(self.listed)
        last = {
            qubit: location
            for operation, location in zip(self.circuit.operations, known, strict=True)
            if isinstance(operation, Gate | Measure)
            for qubit in qubits_of(operation)
        }
        return [
            known[site.at] if site.gate else last.get(site.qubit, known[-1]) for site in self.listed
        ]


@lru_cache(maxsize=8)
def sites_of(packed: PackedProgram, binding: str) -> Sites:
    """At the parameter values with that key."""
    return Sites(packed.circuit(binding), packed.bindings.program)


@lru_cache(maxsize=64)
def tenth_of(position: int, gates: int) -> str:
    tenth = min(9, 10 * position // max(1, gates))
    return f"{10 * tenth}-{10 * tenth + 10}%"
