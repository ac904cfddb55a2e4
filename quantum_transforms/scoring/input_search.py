"""For mutants that no row killed: could any input tell them apart, and which row would?"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.cases.inputs import preparation
from quantum_transforms.circuit.edit import Change
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.wide.classical import NO_INPUT, showing_inputs
from quantum_transforms.engines.wide.proofs import same_on_all_inputs
from quantum_transforms.records.suite import Candidate
from quantum_transforms.scoring.candidates import candidate_rounds
from quantum_transforms.scoring.trials import ROUNDING_OF_WIDE_ENGINES, Trials
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    NO_SHOTS,
)
from quantum_transforms.stats.histogram import SAME
from quantum_transforms.verdicts.oracles.table import ORACLES

# A trace that is over this is worth a search for the input that leaves it.
_TRACE = 1e-12
# With more, the trace of a difference on one input is lost in rounding.
_MOST_PROBED_INPUTS = 24
_MOST_SUGGESTED_SHOTS = 2**20


class Diagnosis(NamedTuple):
    """One row for each mutant."""

    differs: Array
    """Whether some input tells it from its control."""
    unprobed: Array
    """Whether random inputs could not settle it, so that it cannot be called equivalent."""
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


class InputSearch(Trials):
    @cached_property
    def _rounds(self) -> list[list[Candidate]]:
        size, seed = len(self.qubits), self.settings.seed
        return candidate_rounds(size, len(self.bindings), seed, self.is_wide)

    @property
    def candidates(self) -> list[Candidate]:
        return [candidate for each in self._rounds for candidate in each]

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
            traced = self._probe_some(edits, undecided, found)
        else:
            traced = self._probe_some(edits, np.flatnonzero(~reached), found)
            may_differ = np.union1d(np.flatnonzero(reached | found.unprobed), traced)
            self._try_candidates(edits, may_differ, found)
        found.differs[reached] = True
        for index in traced.tolist() if self.qubits else ():
            if found.best_shots[index] == NO_SHOTS and not found.best_input[index]:
                unseen = traced[found.best_shots[traced] == NO_SHOTS]
                self._try(edits, unseen, self.search(edits[index]), found)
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
        """Returns those of the `chosen` that leave a trace on random states."""
        traces = np.full(len(chosen), np.nan)
        if not self.is_wide:
            traces = self.probe([edits[i] for i in chosen.tolist()])
        elif len(self.qubits) <= _MOST_PROBED_INPUTS:
            with suppress(CannotSimulateError):
                traces = self.probe([edits[i] for i in chosen.tolist()])
        found.differs[chosen], found.unprobed[chosen] = traces >= SAME, np.isnan(traces)
        if not self.is_wide:
            return np.asarray(chosen[traces > min(_TRACE, self.least_trace)])
        found.unprobed[chosen] = ~(traces + ROUNDING_OF_WIDE_ENGINES < self.least_trace)
        return np.asarray(chosen[found.unprobed[chosen] & (traces > _TRACE)])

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
