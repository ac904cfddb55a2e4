"""For mutants that no row killed: could any input tell them apart, and which row would?"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice, product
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
from quantum_transforms.engines.protocol import RowCircuit
from quantum_transforms.engines.selection import ChosenEngine
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.records.suite import Candidate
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
_BASIS_CANDIDATES, _OTHER_CANDIDATES = 32, 16
_MOST_SUGGESTED_SHOTS = 2**20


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


def candidate_rows(size: int, num_bindings: int, seed: int) -> list[Candidate]:
    """What suggestions are chosen from: the same for every slice of a program."""
    random = Random(derive_seed(seed, "candidates", size))
    if 2**size <= _BASIS_CANDIDATES:
        basis = list(map("".join, product("01", repeat=size)))
    else:
        basis = [
            "1" * size,
            *("".join(random.choices("01", k=size)) for _ in range(_BASIS_CANDIDATES)),
        ]
    others = ("".join(random.choices(INPUT_LETTERS, k=size)) for _ in range(_OTHER_CANDIDATES))
    inputs = dict.fromkeys([*basis, *others])
    return [Candidate(letters, binding) for binding in range(num_bindings) for letters in inputs]


class Diagnosis(NamedTuple):
    """One row for each mutant."""

    differs: Array
    """Whether some input tells it from its control."""
    unprobed: Array
    """Whether it could not be tried on random inputs, and so cannot be called equivalent."""
    candidates: Array
    """Whether each of the `candidate_rows` would kill it, at the usual shots."""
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
        self.candidates = candidate_rows(len(self.qubits), len(bindings), settings.seed)
        # A suggested row must still kill when it shares alpha with the suite and other new rows.
        self.alpha = settings.alpha / max(100, 2 * suite_size)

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
        settings = self.settings
        checks = ORACLES[settings.oracle].checks
        options = ComparisonOptions(
            settings.shots, self.alpha, seed=0, exhaustive=True, deciding_checks=checks
        )
        branch = settings.specs[settings.mutated]
        tested = RowCircuit(circuit, options, self.row.noise, tuple(gates), branch)
        return ChosenEngine(tested, settings.engine, only_exact=True)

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
                distances[open_] = np.maximum(distances[open_], found.distances)
        return distances

    def differs_on_some_input(self, edits: Sequence[Change]) -> Array:
        """For mutants that are the same on one input. Only a faint trace needs an input found."""
        traces = self.probe(edits)
        differs = ~(traces < SAME)
        faint = np.flatnonzero(~differs & (traces > _TRACE))
        differs[faint] = self.diagnose(
            [edits[i] for i in faint.tolist()], np.zeros(len(faint), bool)
        ).differs
        return differs

    def diagnose(self, edits: Sequence[Change], reached: Array) -> Diagnosis:
        """`reached` marks the mutants that a row of the suite already tells from the control."""
        found = Diagnosis.blank(len(edits), self.candidates)
        traces = np.ones(len(edits))
        traces[~reached] = self.probe(
            [edit for edit, seen in zip(edits, reached, strict=True) if not seen]
        )
        found.differs[:], found.unprobed[:] = traces >= SAME, np.isnan(traces)
        may_differ = np.flatnonzero(~(traces <= _TRACE))
        for column, candidate in enumerate(self.candidates if len(may_differ) else ()):
            found.candidates[may_differ, column] = self._try(edits, may_differ, candidate, found)
        for index in may_differ.tolist() if self.qubits else ():
            if (
                found.best_shots[index] == NO_SHOTS
                and not (reached[index] or found.unprobed[index])
                and not found.best_input[index]
            ):
                unseen = may_differ[found.best_shots[may_differ] == NO_SHOTS]
                self._try(edits, unseen, self._search(edits[index]), found)
        return found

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
        for count in range(1, len(self.qubits) + 1):
            distances = {}
            for start in (letters + letter for letter in INPUT_LETTERS):
                gates = (*preparation(self.qubits[:count], start), *rest[count:])
                distances[start] = self.compare([edit], gates, binding).distances[0]
            letters = max(distances, key=distances.__getitem__)
        return Candidate(letters, binding)
