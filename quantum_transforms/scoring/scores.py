"""Compares a slice's mutants with their control on every row of their suite."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.edit import Change
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.table import NATIVE
from quantum_transforms.limits import MAX_SHOTS
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.scoring.input_search import Diagnosis, InputSearch
from quantum_transforms.scoring.jobs import engine_for
from quantum_transforms.settings import Settings
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    NO_SHOTS,
    NOT_SIMULATED,
    SHOT_LEVELS,
    Comparisons,
    shots_for,
)
from quantum_transforms.stats.histogram import SAME
from quantum_transforms.verdicts.observation import Observation
from quantum_transforms.verdicts.oracles.table import ORACLES, killing_oracles, mask_of

SHOTS_ARE_NO_HELP = -1
"""In place of a number of shots, where no row is tested on shots."""

_ENOUGH = 0.95
_NEVER = 2**62


class Scores(NamedTuple):
    """One line for each mutant. It holds no labels, so a checkpoint serves any case ids."""

    shown: Observation
    """From the first row that kills it, or else from the row where it is farthest."""
    diagnosis: Diagnosis
    shown_row: Array
    flags: Array
    oracles: Array
    """These two are masks of bits, over all rows together."""
    distances: Array
    """The largest over the rows; NaN if one is unknown."""
    ran: Array
    """Whether each row ran on it. All that a skipped row leaves unknown follows from this."""
    kills: Array
    """Whether each row kills it."""
    equivalent: Array
    powers: Array
    """The chance that the distribution oracle kills it on some row, at each level of shots."""
    shots_needed: Array
    """For the run's oracle to kill it on some row; or `NO_SHOTS`, or `SHOTS_ARE_NO_HELP`."""

    @property
    def killed(self) -> Array:
        return np.asarray(self.kills.any(axis=1))

    @property
    def untried(self) -> Array:
        """No row killed it, and on some row no engine could run it."""
        return np.asarray(~self.killed & (self.flags & NOT_SIMULATED > 0))

    @property
    def survived(self) -> Array:
        return np.asarray(~self.killed & ~self.equivalent & ~self.untried)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        for array in (*self.shown.comparisons, self.shown.engines, *self.diagnosis, *self[2:]):
            np.save(file, array, allow_pickle=False)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Scores":
        file = io.BytesIO(data)

        def take(fields: Sequence[str]) -> list[Array]:
            return [np.load(file, allow_pickle=False) for _ in fields]

        comparisons = Comparisons._make(take(Comparisons._fields))
        shown = Observation(comparisons, np.load(file, allow_pickle=False))
        return cls(shown, Diagnosis._make(take(Diagnosis._fields)), *take(cls._fields[2:]))


def score(changes: Sequence[Change], target: MutationTarget, settings: Settings) -> Scores:
    gathered = _Gathered(len(changes), target, settings)
    for index, row in enumerate(target.rows):
        due = gathered.alive if settings.stop_at_first_kill else np.ones(len(changes), bool)
        if not len(tried := np.flatnonzero(due)):
            break
        chosen = target.rebound([changes[each] for each in tried.tolist()], row.binding)
        gathered.add(index, tried, engine_for(target, row, settings).compare(chosen))
    distances = np.where(gathered.ran.all(axis=1), gathered.distances, np.nan)
    diagnosis, distances = _diagnose(changes, gathered, distances, target, settings)
    fewest = gathered.fewest_shots
    return Scores(
        shown=gathered.shown,
        diagnosis=diagnosis,
        shown_row=gathered.shown_row,
        flags=gathered.flags,
        oracles=gathered.oracles,
        distances=distances,
        ran=gathered.ran,
        kills=gathered.kills,
        equivalent=gathered.alive & (distances < SAME) & ~diagnosis.differs,
        powers=1 - gathered.misses,
        shots_needed=np.select(
            [fewest == _NEVER, fewest > MAX_SHOTS], [SHOTS_ARE_NO_HELP, NO_SHOTS], fewest
        ),
    )


class _Gathered:
    """What the rows so far have shown of each mutant. `Scores` explains the fields."""

    def __init__(self, size: int, target: MutationTarget, settings: Settings) -> None:
        self.rows, self.settings = target.rows, settings
        self.shown = Observation.blank(size, target.mutants().circuit.width)
        self.shown_row = np.zeros(size, np.int32)
        self.flags, self.oracles = np.zeros(size, np.int64), np.zeros(size, np.int64)
        self.distances = np.zeros(size)
        self.ran = np.zeros((size, len(self.rows)), bool)
        self.kills = np.zeros_like(self.ran)
        self.alive = np.ones(size, bool)
        self.misses = np.ones((size, SHOT_LEVELS), np.float32)
        self.fewest_shots = np.full(size, _NEVER)

    def add(self, index: int, tried: Array, seen: Observation) -> None:
        """`seen` is what the row at `index` showed of the mutants at `tried`."""
        found, row, oracle = seen.comparisons, self.rows[index], self.settings.oracle
        differs = ~(found.distances < SAME)
        oracles = np.where(differs, killing_oracles(found), 0)
        killed = oracles & mask_of(oracle) > 0
        is_farther = found.distances > self.distances[tried]
        shows_more = self.alive[tried] & (killed | is_farther | (index == 0))
        self.shown.put(tried[shows_more], seen.take(shows_more))
        self.shown_row[tried[shows_more]] = index
        self.flags[tried] |= found.flags | NOT_SIMULATED * (seen.engines == b"")
        self.oracles[tried] |= oracles
        self.distances[tried] = np.maximum(self.distances[tried], found.distances)
        self.ran[tried, index], self.kills[tried, index] = True, killed
        self.alive[tried[killed]] = False
        different, powers = tried[differs], found.powers[differs]
        self.misses[different] *= 1 - powers
        if ORACLES[oracle].uses_shots(row):
            needed = _shots_needed(powers, self.settings.shots_of(row))
            self.fewest_shots[different] = np.minimum(self.fewest_shots[different], needed)


def _shots_needed(powers: Array, shots: int) -> Array:
    """More than the row has, even if luck was against it."""
    needed = shots_for(powers, _ENOUGH, shots)
    return np.where(needed == NO_SHOTS, MAX_SHOTS + 1, np.maximum(needed, 2 ** shots.bit_length()))


def _diagnose(
    changes: Sequence[Change],
    gathered: _Gathered,
    distances: Array,
    target: MutationTarget,
    settings: Settings,
) -> tuple[Diagnosis, Array]:
    """Also gives the distances: unknown where other inputs may show more, and cannot be tried."""
    search = InputSearch.of(target, settings)
    diagnosis = Diagnosis.blank(len(changes), search.candidates)
    alive, is_simulated = gathered.alive, ~np.isnan(distances)
    # On a wide circuit an engine may know that a mutant differs, though not how far.
    if search.is_wide and settings.engine != NATIVE:
        is_simulated = gathered.flags & NOT_SIMULATED == 0
    reached = np.where(np.isnan(distances), gathered.flags & DIFFERS > 0, distances >= SAME)
    has_other_inputs = bool(search.row.inputs or search.row.parameters)
    chosen = np.flatnonzero(alive & is_simulated & (reached | has_other_inputs))
    if not len(chosen) or search.row.path is None:
        return diagnosis, distances
    try:
        found = search.diagnose([changes[each] for each in chosen.tolist()], reached[chosen])
    except CannotSimulateError:
        return diagnosis, np.where(alive & ~reached & has_other_inputs, np.nan, distances)
    for whole, values in zip(diagnosis, found, strict=True):
        whole[chosen] = values
    is_open = diagnosis.unprobed | (not target.program.bindings.covers_all_values)
    return diagnosis, np.where(alive & ~reached & ~diagnosis.differs & is_open, np.nan, distances)
