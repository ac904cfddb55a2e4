"""For mutants that no row killed: could any input tell them apart, and which row would?"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, cycle, islice
from math import pi
from random import Random
from typing import NamedTuple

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
from quantum_transforms.engines.table import AUTO, NATIVE
from quantum_transforms.engines.wide.classical import NO_INPUT, showing_inputs
from quantum_transforms.engines.wide.proofs import same_on_all_inputs
from quantum_transforms.limits import MOST_PROBED_INPUTS
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.records.suite import Candidate
from quantum_transforms.scoring.candidates import candidate_rounds
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    NO_SHOTS,
    ComparisonOptions,
    Comparisons,
)
from quantum_transforms.stats.distribution import Distribution
from quantum_transforms.stats.histogram import SAME
from quantum_transforms.verdicts.oracles.table import ORACLES

_PROBES = 3
# A difference on one input in millions leaves a trace this small on a random state.
_TRACE = 1e-12
_MOST_SUGGESTED_SHOTS = 2**20


def random_state(qubits: Sequence[int], random: Random) -> list[Gate]:
    """A product state near the equator, where every basis input has a fair share."""
    return [
        Gate("u3", (q,), (random.uniform(1, pi - 1), random.uniform(0, 2 * pi), 0.0))
        for q in qubits
    ]


def _how_far(found: Comparisons) -> Array:
    """The distances, with the least there can be for a mutant that is only known to differ."""
    return np.where(np.isnan(found.distances) & (found.flags & DIFFERS > 0), SAME, found.distances)


class Binding(NamedTuple):
    """The circuit at some parameter values, and what makes its mutants of those at the first."""

    circuit: Circuit
    rebound: Callable[[Sequence[Change]], Sequence[Change]] = list


def examined_bindings(bindings: Bindings) -> list[str]:
    """The keys of the parameter values that are tried: the suite's first, and the random ones."""
    return [bindings.first_key, *bindings.probes]


class Diagnosis(NamedTuple):
    """One row for each mutant."""

    differs: Array
    """Whether some input tells it from its control."""
    unprobed: Array
    """Whether it could not be tried on random inputs, and so cannot be called equivalent."""
    candidates: Array
    """Whether each of the `candidates` of the search would kill it, at the usual shots."""
    best_input: Array
    best_binding: Array
    best_shots: Array
    """The row that would kill it with the fewest shots."""

    @classmethod
    def blank(cls, size: int, candidates: Sequence[Candidate]) -> "Diagnosis":
        return cls(
            differs=np.zeros(size, bool),
            unprobed=np.zeros(size, bool),
            candidates=np.zeros((size, len(candidates)), bool),
            best_input=np.zeros(size, f"S{max(1, len(candidates[0].letters))}"),
            best_binding=np.zeros(size, np.int8),
            best_shots=np.zeros(size, np.int64),
        )


class InputSearch:
    """Tries mutants on inputs and parameter values of our own choosing. `row` gives the noise."""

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
        self._rounds = candidate_rounds(
            len(self.qubits), len(bindings), settings.seed, self.is_wide
        )
        self.candidates = [candidate for each in self._rounds for candidate in each]

    @classmethod
    def of(cls, target: MutationTarget, settings: Settings) -> "InputSearch":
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
                found = self.compare(chosen, random_state(self.qubits, random), binding)
                distances[open_] = np.maximum(distances[open_], _how_far(found))
        return distances

    def diagnose(self, edits: Sequence[Change], reached: Array) -> Diagnosis:
        """`reached` marks the mutants that a row of the suite already tells from the control."""
        found = Diagnosis.blank(len(edits), self.candidates)
        if self.is_wide:
            # Random states are slow here, and often impossible, so they come last.
            unproved = np.flatnonzero(reached | ~self._proved_same(edits))
            self._try_candidates(edits, unproved, found)
            undecided = self._decide_classical(
                edits, unproved[~(reached | found.differs)[unproved]], found
            )
            may_differ = self._probe_some(edits, undecided, found)
        else:
            unreached = self._probe_some(edits, np.flatnonzero(~reached), found)
            may_differ = np.union1d(np.flatnonzero(reached), unreached)
            self._try_candidates(edits, may_differ, found)
        found.differs[reached] = True
        for index in may_differ.tolist() if self.qubits else ():
            if (
                found.best_shots[index] == NO_SHOTS
                and not (reached[index] or found.unprobed[index])
                and not found.best_input[index]
            ):
                unseen = may_differ[found.best_shots[may_differ] == NO_SHOTS]
                self._try(edits, unseen, self._search(edits[index]), found)
        return found

    def _proved_same(self, edits: Sequence[Change]) -> Array:
        proofs = (
            same_on_all_inputs(c, self.qubits, rebound(edits)) for c, rebound in self.bindings
        )
        return np.asarray(np.all(list(proofs), axis=0))

    def _decide_classical(self, edits: Sequence[Change], chosen: Array, found: Diagnosis) -> Array:
        """Tries an input that is worked out for each mutant. Returns those that stay undecided."""
        is_same, some = np.ones(len(chosen), bool), [edits[i] for i in chosen.tolist()]
        for binding, (circuit, rebound) in enumerate(self.bindings if some else ()):
            inputs = showing_inputs(circuit, self.qubits, rebound(some))
            is_same &= [letters == NO_INPUT for letters in inputs]
            for letters in dict.fromkeys(filter(None, inputs)):
                shown = chosen[[each == letters for each in inputs]]
                self._try(edits, shown, Candidate(letters, binding), found)
        return np.asarray(chosen[~is_same & ~found.differs[chosen]])

    def _probe_some(self, edits: Sequence[Change], chosen: Array, found: Diagnosis) -> Array:
        """Returns those of the `chosen` that random states do not show to be the same."""
        traces = np.full(len(chosen), np.nan)
        if not self.is_wide:
            traces = self.probe([edits[i] for i in chosen.tolist()])
        elif len(self.qubits) <= MOST_PROBED_INPUTS:
            with suppress(CannotSimulateError):
                traces = self.probe([edits[i] for i in chosen.tolist()])
        found.differs[chosen], found.unprobed[chosen] = traces >= SAME, np.isnan(traces)
        return np.asarray(chosen[~(traces <= _TRACE)])

    def _try_candidates(self, edits: Sequence[Change], chosen: Array, found: Diagnosis) -> None:
        columns = count()
        for candidates in self._rounds:
            for candidate, column in zip(candidates if len(chosen) else (), columns, strict=False):
                try:
                    found.candidates[chosen, column] = self._try(edits, chosen, candidate, found)
                except CannotSimulateError:
                    # On a wide circuit, what an engine can do depends on the input.
                    if not self.is_wide:
                        raise
            chosen = chosen[~found.candidates[chosen].any(axis=1)]

    def _try(
        self, edits: Sequence[Change], chosen: Array, candidate: Candidate, found: Diagnosis
    ) -> Array:
        """Notes what one row shows, and says whom it would kill at the usual shots."""
        letters, binding = candidate
        gates = preparation(self.qubits, letters)
        comparisons = self.compare([edits[i] for i in chosen.tolist()], gates, binding)
        usual, differs = self.settings.shots, comparisons.flags & DIFFERS > 0
        shots = ORACLES[self.settings.oracle].shots_to_kill(comparisons, usual)
        shots = np.where(
            differs & (shots > 0) & (shots <= _MOST_SUGGESTED_SHOTS),
            np.maximum(shots, usual),
            NO_SHOTS,
        )
        best = found.best_shots[chosen]
        better = np.where(best == NO_SHOTS, differs, (shots != NO_SHOTS) & (shots < best))
        found.best_input[chosen[better]], found.best_shots[chosen[better]] = letters, shots[better]
        found.best_binding[chosen[better]] = binding
        found.differs[chosen] |= differs
        return shots == usual

    def _search(self, edit: Change) -> Candidate:
        """An input for a mutant that few inputs show: each qubit in turn takes its best letter."""
        rest = random_state(
            self.qubits, Random(derive_seed(self.settings.seed, "search", edit.key))
        )
        letters, binding = "", len(self.bindings) - 1
        for size in range(1, len(self.qubits) + 1):
            distances = {}
            for start in (letters + letter for letter in INPUT_LETTERS):
                gates = (*preparation(self.qubits[:size], start), *rest[size:])
                distances[start] = _how_far(self.compare([edit], gates, binding))[0]
            letters = max(distances, key=distances.__getitem__)
        return Candidate(letters, binding)
