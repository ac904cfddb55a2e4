"""For mutants that no row killed: could any input tell them apart, and which row would?"""

from collections.abc import Sequence
from itertools import product
from math import pi
from random import Random
from typing import NamedTuple

import numpy as np

from quantum_transforms.cases.inputs import preparation
from quantum_transforms.cases.row import Row
from quantum_transforms.cases.values import INPUT_LETTERS
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.histogram import SAME
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.engine.results import DIFFERS, OTHER_TOP, Array, Trials
from quantum_transforms.engine.standard import Terms
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.work.benches import engine_bench

NO_SHOTS = 0
"""In place of a number of shots, where none within the limit would do."""

_PROBES = 3
# A difference on one input in millions leaves a trace this small on a random state.
_TRACE = 1e-12
_BASIS_CANDIDATES, _OTHER_CANDIDATES = 32, 16
_SURE = 0.995
_MOST_SUGGESTED_SHOTS = 2**20


def random_state(qubits: Sequence[int], random: Random) -> list[Gate]:
    """A product state near the equator, where every basis input has a fair share."""
    return [
        Gate("u3", (q,), (random.uniform(1, pi - 1), random.uniform(0, 2 * pi), 0.0))
        for q in qubits
    ]


def candidate_inputs(size: int, seed: int) -> list[str]:
    """The inputs that suggestions are chosen from: the same for every slice of a program."""
    random = Random(derive_seed(seed, "candidates", size))
    if 2**size <= _BASIS_CANDIDATES:
        basis = list(map("".join, product("01", repeat=size)))
    else:
        basis = [
            "1" * size,
            *("".join(random.choices("01", k=size)) for _ in range(_BASIS_CANDIDATES)),
        ]
    others = ("".join(random.choices(INPUT_LETTERS, k=size)) for _ in range(_OTHER_CANDIDATES))
    return list(dict.fromkeys([*basis, *others]))


def shots_for(powers: Array, power: float, shots: int) -> Array:
    """For each row of `powers`, the fewest shots that kill with at least that chance.

    Below the `shots` that were drawn, `powers` tells what happened and not what is likely.
    """
    enough = (powers >= power) & (np.arange(powers.shape[1]) >= shots.bit_length() - 1)
    return np.where(enough.any(axis=1), 2 ** enough.argmax(axis=1), NO_SHOTS)


class Diagnosis(NamedTuple):
    """One row for each mutant."""

    differs: Array
    """Whether some input tells it from its control."""
    candidates: Array
    """Whether a row with each of the `candidate_inputs` would kill it, at the usual shots."""
    best_input: Array
    best_shots: Array
    """The row that would kill it with the fewest shots."""

    @classmethod
    def blank(cls, size: int, inputs: Sequence[str]) -> "Diagnosis":
        letters = np.zeros(size, f"S{max(1, len(inputs[0]))}")
        return cls(
            np.zeros(size, bool),
            np.zeros((size, len(inputs)), bool),
            letters,
            np.zeros(size, np.int64),
        )


class Examiner:
    """Tries mutants on inputs of our own choosing, always on our engine. `row` gives the noise."""

    def __init__(self, circuit: Circuit, row: Row, settings: Settings) -> None:
        self.circuit, self.row, self.settings = circuit, row, settings
        self.qubits = row.inputs or ()
        self.inputs = candidate_inputs(len(self.qubits), settings.seed)

    def trials(self, edits: Sequence[Change], gates: Sequence[Gate]) -> Trials:
        """Raises `TooLargeError` where the engine cannot be exact."""
        # A longer suite shares its alpha among more rows, which this leaves room for.
        terms = Terms(self.settings.shots, self.settings.alpha / 100, 0, exhaustive=True)
        return (
            engine_bench(self.circuit, self.row, tuple(gates), terms, self.settings)
            .observe(edits)
            .trials
        )

    def probe(self, edits: Sequence[Change]) -> Array:
        """The largest distance on a few random input states.

        Outcome probabilities are linear in the input's density matrix, and product states span
        those. So a mutant that differs on any input differs on almost every product state.
        """
        random = Random(derive_seed(self.settings.seed, "probes"))
        distances = np.zeros(len(edits))
        for _ in range(_PROBES if self.qubits else 0):
            if len(open_ := np.flatnonzero(distances < SAME)):
                found = self.trials(
                    [edits[i] for i in open_.tolist()], random_state(self.qubits, random)
                )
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
        found = Diagnosis.blank(len(edits), self.inputs)
        traces = np.ones(len(edits))
        traces[~reached] = self.probe(
            [edit for edit, seen in zip(edits, reached, strict=True) if not seen]
        )
        # A mutant that was too large to be probed is not called equivalent.
        found.differs[:] = ~(traces < SAME)
        suspects = np.flatnonzero(traces > _TRACE)
        for column, letters in enumerate(self.inputs if len(suspects) else ()):
            found.candidates[suspects, column] = self._try(edits, suspects, letters, found)
        for index in suspects.tolist() if self.qubits else ():
            if (
                found.best_shots[index] == NO_SHOTS
                and not reached[index]
                and not found.best_input[index]
            ):
                unseen = suspects[found.best_shots[suspects] == NO_SHOTS]
                self._try(edits, unseen, self._search(edits[index]), found)
        return found

    def _try(self, edits: Sequence[Change], chosen: Array, letters: str, found: Diagnosis) -> Array:
        """Notes what one input shows, and says whom it would kill at the usual shots."""
        trials = self.trials([edits[i] for i in chosen.tolist()], preparation(self.qubits, letters))
        usual, differs = self.settings.shots, trials.flags & DIFFERS > 0
        shots = shots_for(trials.powers, _SURE, usual)
        if self.settings.oracle in ("top", "exact"):
            shots = trials.flags & (OTHER_TOP if self.settings.oracle == "top" else DIFFERS) > 0
        shots = np.where(
            differs & (shots > 0) & (shots <= _MOST_SUGGESTED_SHOTS),
            np.maximum(shots, usual),
            NO_SHOTS,
        )
        best = found.best_shots[chosen]
        better = np.where(best == NO_SHOTS, differs, (shots != NO_SHOTS) & (shots < best))
        found.best_input[chosen[better]], found.best_shots[chosen[better]] = letters, shots[better]
        found.differs[chosen] |= differs
        return shots == usual

    def _search(self, edit: Change) -> str:
        """An input for a mutant that few inputs show: each qubit in turn takes its best letter."""
        rest = random_state(
            self.qubits, Random(derive_seed(self.settings.seed, "search", edit.key))
        )
        letters = ""
        for count in range(1, len(self.qubits) + 1):
            options = {
                letters + letter: (
                    *preparation(self.qubits[:count], letters + letter),
                    *rest[count:],
                )
                for letter in INPUT_LETTERS
            }
            distances = {
                name: self.trials([edit], gates).distances[0] for name, gates in options.items()
            }
            letters = max(distances, key=distances.__getitem__)
        return letters
