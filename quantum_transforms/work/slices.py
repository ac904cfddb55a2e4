"""Cuts a case's gate mutants into slices of about equal cost, which travel as single elements."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from quantum_transforms.cases.case import MutantFolder
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.bindings import Bindings
from quantum_transforms.circuit.edit import Change
from quantum_transforms.mutation.gate_operators import GateMutants
from quantum_transforms.mutation.ready_made import ReadyMutants
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.rulings import Ruling
from quantum_transforms.work.benches import NativeBench, bench_for
from quantum_transforms.work.experiment import Mutants, Selection
from quantum_transforms.work.judging import terms_for
from quantum_transforms.work.packed import circuit_of, mutants_of, unpack

MOST_MUTANTS = 4096
"""In a slice, which bounds the memory of its records."""

_TARGET_SECONDS = 0.5
# A slice walks the circuit up to its first mutant, which should be a small part of its work.
_WORK_PER_START = 10


class Subject(NamedTuple):
    """A circuit whose gate mutants are to be tried, and the rows that test it."""

    program: bytes
    rows: tuple[Row, ...]
    operators: tuple[str, ...]
    folder: MutantFolder | None = None
    loaded: Mapping[str, Mapping[int, Change]] = {}
    """At each binding, the changes in those files of the `folder` that have been read."""

    @property
    def bindings(self) -> Bindings:
        return unpack(self.program)

    def mutants(self, settings: Settings, binding: str | None = None) -> Mutants:
        """At the parameter values with that key; by default, at the first."""
        key = self.bindings.first_key if binding is None else binding
        own = mutants_of(self.program, settings.seed, key)
        return (
            ReadyMutants(own, self.folder.files, self.loaded.get(key, {})) if self.folder else own
        )

    def rebound(
        self, edits: Sequence[Change], binding: str, settings: Settings
    ) -> Sequence[Change]:
        """The same mutants at other parameter values, where their angles may be others."""
        if binding == self.bindings.first_key:
            return edits
        return list(self.mutants(settings, binding).with_keys(edit.key for edit in edits))

    def bench(self, row: Row, settings: Settings) -> NativeBench:
        row = settings.as_seen_by(settings.mutated, row)
        circuit = circuit_of(self.program, row.binding)
        identity = (circuit.fingerprint, row.inputs, row.input, row.noise)
        return bench_for(
            circuit, row, terms_for(row, len(self.rows), settings, *identity), settings
        )


class Part(NamedTuple):
    """Some of a subject's mutants: all at the sites `start:stop`, or else those with the `keys`."""

    size: int
    start: int = 0
    stop: int = 0
    keys: Sequence[int] = ()

    def edits(self, subject: Subject, settings: Settings) -> Sequence[Change]:
        mutants = subject.mutants(settings)
        if isinstance(mutants, GateMutants) and not self.keys:
            return mutants.at_sites(sorted(subject.operators), range(self.start, self.stop))
        return list(mutants.with_keys(self.keys))


class Slice(NamedTuple):
    """`controls` are the rulings on the subject's rows, without their counts and probabilities."""

    name: str
    """Names its checkpoint."""
    number: int
    """Its place among the subject's slices."""
    subject: Subject
    part: Part
    controls: tuple[Ruling, ...]
    swept: bool
    """Whether the sweep does it all, so that no framework is needed."""
    ruling: Ruling | None
    """If given, every mutant gets it and none is run."""
    failures: dict[int, str]
    """Mutants that are known to break the branch, by key, with the cause."""


def slice_size(bench: NativeBench, num_rows: int) -> int:
    seconds = max(_TARGET_SECONDS / num_rows, _WORK_PER_START * bench.seconds_to_start())
    return max(1, min(MOST_MUTANTS, int(seconds / bench.seconds_per_mutant())))


def cut(mutants: Mutants, selection: Selection, size: int) -> Iterator[Part]:
    """The mutants of one site stay together if they can, since they share the most work."""
    if selection.keys is not None:
        for start in range(0, len(selection.keys), size):
            yield Part(len(keys := selection.keys[start : start + size]), keys=keys)
        return
    assert isinstance(mutants, GateMutants)
    totals = [
        sum(each) for each in zip(*map(mutants.running_totals, selection.operators), strict=True)
    ]
    # Equal parts, and not full ones with a scrap at the end.
    parts = -(-selection.size // size)
    for _, run in groupby(
        range(len(totals) - 1), lambda site: totals[site] * parts // selection.size
    ):
        sites = list(run)
        if count := totals[sites[-1] + 1] - totals[sites[0]]:
            yield Part(count, sites[0], sites[-1] + 1)
