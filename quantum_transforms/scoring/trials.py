"""Runs mutants on inputs and parameter values of our own choosing, and on random states."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from math import pi
from random import Random
from typing import NamedTuple, Self

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.cases.inputs import preparation
from quantum_transforms.cases.row import Row
from quantum_transforms.cases.values import INPUT_LETTERS
from quantum_transforms.circuit.bindings import Bindings
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.engines.protocol import CannotSimulateError, RowCircuit
from quantum_transforms.engines.selection import ChosenEngine
from quantum_transforms.engines.table import AUTO, NATIVE, STATEVECTOR
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.records.suite import Candidate
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    ComparisonOptions,
    Comparisons,
)
from quantum_transforms.stats.distribution import Distribution
from quantum_transforms.stats.histogram import SAME
from quantum_transforms.verdicts.oracles.table import ORACLES

ROUNDING_OF_WIDE_ENGINES = 1e-10
"""Of a distance."""

_PROBES = 3


def random_state(qubits: Sequence[int], random: Random) -> list[Gate]:
    """A product state near the equator, where every basis input has a fair share."""
    return [
        Gate("u3", (q,), (random.uniform(1, pi - 1), random.uniform(0, 2 * pi), 0.0))
        for q in qubits
    ]


class Binding(NamedTuple):
    """The circuit at some parameter values, and what makes its mutants of those at the first."""

    circuit: Circuit
    rebound: Callable[[Sequence[Change]], Sequence[Change]] = list


def examined_bindings(bindings: Bindings) -> list[str]:
    """The keys of the parameter values that are tried: the suite's first, and the random ones."""
    return [bindings.first_key, *bindings.probes]


class Trials:
    """`row` gives the noise, and the qubits that are inputs."""

    def __init__(
        self, bindings: Sequence[Binding], row: Row, settings: Settings, suite_size: int = 1
    ) -> None:
        self.bindings, self.row, self.settings = bindings, row, settings
        self.qubits = row.inputs or ()
        # A suggested row must still kill when it shares alpha with the suite and other new rows.
        self.alpha = settings.alpha / max(100, 2 * suite_size)
        self.is_wide = self._tested(
            bindings[0].circuit, random_state(self.qubits, Random(0))
        ).is_wide
        # A difference of `SAME` on one input leaves about this much on a random state.
        self.least_trace = 0.3 * SAME * 0.5 ** len(self.qubits)

    @classmethod
    def of(cls, target: MutationTarget, settings: Settings) -> Self:
        bindings = [
            Binding(target.program.circuit(key), partial(target.rebound, binding=key))
            for key in examined_bindings(target.program.bindings)
        ]
        row = settings.as_seen_by(settings.mutated, target.rows[0])
        return cls(bindings, row, settings, suite_size=len(target.rows))

    def compare(
        self, edits: Sequence[Change], gates: Sequence[Gate], binding: int = 0
    ) -> Comparisons:
        """Raises `CannotSimulateError` where our engine cannot be exact."""
        circuit, rebound = self.bindings[binding]
        return self._engine(circuit, gates).compare(rebound(edits)).comparisons

    def _traces(self, edits: Sequence[Change], gates: Sequence[Gate], binding: int) -> Array:
        """The distances on a random state. `SAME` stands for one that is only known to be more."""
        circuit, rebound = self.bindings[binding]
        is_faint = self.least_trace < ROUNDING_OF_WIDE_ENGINES
        if is_faint and not self.is_wide and self.settings.engine != NATIVE:
            engine = ChosenEngine(self._tested(circuit, gates), STATEVECTOR)
        else:
            engine = self._engine(circuit, gates)
        found = engine.compare(rebound(edits)).comparisons
        return np.where(
            np.isnan(found.distances) & (found.flags & DIFFERS > 0), SAME, found.distances
        )

    def control(self, candidate: Candidate) -> Distribution | None:
        """What the unchanged circuit gives on a row that might be suggested."""
        gates = preparation(self.qubits, candidate.letters)
        return self._engine(self.bindings[candidate.binding].circuit, gates).first.control()

    def _engine(self, circuit: Circuit, gates: Sequence[Gate]) -> ChosenEngine:
        tested, choice = self._tested(circuit, gates), self.settings.engine
        try:
            return ChosenEngine(tested, choice, only_exact=True)
        except CannotSimulateError:
            if choice in (AUTO, NATIVE):
                raise
        # An engine that suits the user's inputs need not suit ours: few of those are Clifford.
        return ChosenEngine(tested, AUTO, only_exact=True)

    def _tested(self, circuit: Circuit, gates: Sequence[Gate]) -> RowCircuit:
        settings = self.settings
        checks = ORACLES[settings.oracle].checks
        options = ComparisonOptions(
            settings.shots, self.alpha, seed=0, exhaustive=True, deciding_checks=checks
        )
        branch, dense_qubits = settings.specs[settings.mutated], settings.limits.dense_qubits
        return RowCircuit(circuit, options, self.row.noise, tuple(gates), branch, dense_qubits)

    def probe(self, edits: Sequence[Change]) -> Array:
        """The largest distance on a few random input states and parameter values.

        Outcome probabilities are linear in the input's density matrix, and product states span
        those. So a mutant that differs on any input differs on almost every product state.
        """
        random = Random(derive_seed(self.settings.seed, "probes"))
        distances = np.zeros(len(edits))
        has_choices = self.qubits or len(self.bindings) > 1
        bindings = cycle(range(1, len(self.bindings)) or [0])
        for binding in islice(bindings, _PROBES if has_choices else 0):
            if len(open_ := np.flatnonzero(distances < SAME)):
                chosen = [edits[i] for i in open_.tolist()]
                found = self._traces(chosen, random_state(self.qubits, random), binding)
                distances[open_] = np.maximum(distances[open_], found)
        return distances

    def search(self, edit: Change) -> Candidate:
        """An input for a mutant that few inputs show: each qubit in turn takes its best letter."""
        rest = random_state(
            self.qubits, Random(derive_seed(self.settings.seed, "search", edit.key))
        )
        letters, binding = "", len(self.bindings) - 1
        for size in range(1, len(self.qubits) + 1):
            distances = {}
            for start in (letters + letter for letter in INPUT_LETTERS):
                gates = (*preparation(self.qubits[:size], start), *rest[size:])
                # A distance that is neither known nor bounded is more than any that is bounded.
                distances[start] = np.nan_to_num(self._traces([edit], gates, binding)[0], nan=SAME)
            letters = max(distances, key=distances.__getitem__)
        return Candidate(letters, binding)
