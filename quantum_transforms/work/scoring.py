"""Tries a slice's mutants on every row of their suite."""

import io
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.histogram import SAME
from quantum_transforms.engine.exact import TooLargeError
from quantum_transforms.engine.results import SHOT_LEVELS, Array, Trials
from quantum_transforms.limits import MAX_SHOTS
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.observation import Observation
from quantum_transforms.verdicts.oracles import ORACLES
from quantum_transforms.work.diagnosis import (
    NO_SHOTS,
    Binding,
    Diagnosis,
    Examiner,
    examined_bindings,
    shots_for,
)
from quantum_transforms.work.packed import circuit_of
from quantum_transforms.work.slices import Subject

_ENOUGH = 0.95
_NEVER = 2**62


class Scores(NamedTuple):
    """One row for each mutant. It holds no labels, so a checkpoint serves any case ids."""

    shown: Observation
    """From the first row that kills it, or else from the row where it is farthest."""
    shown_row: Array
    flags: Array
    """Of all rows together."""
    distances: Array
    """The largest over the rows; NaN if one is unknown."""
    kills: Array
    """Whether each row kills it."""
    equivalent: Array
    powers: Array
    """The chance that the distribution oracle kills it on some row, at each level of shots."""
    shots_needed: Array
    """For the run's oracle to kill it on some row; `NO_SHOTS` if too many, -1 if none would do."""
    diagnosis: Diagnosis

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        for array in (*self.shown.trials, self.shown.engines, *self[1:-1], *self.diagnosis):
            np.save(file, array, allow_pickle=False)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Scores":
        file = io.BytesIO(data)

        def take(count: int) -> list[Any]:
            return [np.load(file, allow_pickle=False) for _ in range(count)]

        shown = Observation(Trials(*take(len(Trials._fields))), *take(1))
        return cls._make(
            [shown, *take(len(cls._fields) - 2), Diagnosis(*take(len(Diagnosis._fields)))]
        )


def score(edits: Sequence[Change], subject: Subject, settings: Settings) -> Scores:
    size, circuit = len(edits), subject.mutants(settings).circuit
    shown, shown_row = Observation.blank(size, circuit.width), np.zeros(size, np.int32)
    flags, distances = np.zeros(size, np.int64), np.zeros(size)
    kills, alive = np.zeros((size, len(subject.rows)), bool), np.ones(size, bool)
    misses, fewest = np.ones((size, SHOT_LEVELS), np.float32), np.full(size, _NEVER)
    for index, row in enumerate(subject.rows):
        tried = np.flatnonzero(alive) if settings.stop_at_first_kill else np.arange(size)
        if not len(tried):
            break
        chosen = subject.rebound([edits[each] for each in tried.tolist()], row.binding, settings)
        seen = subject.bench(row, settings).observe(chosen)
        killed = seen.trials.flags & ORACLES[settings.oracle].flags > 0
        better = alive[tried] & (killed | (seen.trials.distances > distances[tried]) | (index == 0))
        shown.put(tried[better], seen.take(better))
        shown_row[tried[better]] = index
        flags[tried] |= seen.trials.flags
        distances[tried] = np.maximum(distances[tried], seen.trials.distances)
        kills[tried, index] = killed
        alive[tried[killed]] = False
        if settings.stop_at_first_kill and index < len(subject.rows) - 1:
            distances[tried[killed]] = np.nan
        differs = ~(seen.trials.distances < SAME)
        misses[tried[differs]] *= 1 - seen.trials.powers[differs]
        if _tests_on_shots(row, settings):
            needed = _shots_needed(seen.trials.powers[differs], settings.shots_of(row))
            fewest[tried[differs]] = np.minimum(fewest[tried[differs]], needed)
    diagnosis, distances = _diagnose(edits, alive, distances, subject, settings)
    equivalent = alive & (distances < SAME) & ~diagnosis.differs
    needed = np.select([fewest == _NEVER, fewest > MAX_SHOTS], [-1, NO_SHOTS], fewest)
    return Scores(
        shown, shown_row, flags, distances, kills, equivalent, 1 - misses, needed, diagnosis
    )


def _tests_on_shots(row: Row, settings: Settings) -> bool:
    return settings.oracle == "distribution" or (
        settings.oracle == "expected" and isinstance(row.expected, dict)
    )


def _shots_needed(powers: Array, shots: int) -> Array:
    """More than the row has, even if luck was against it."""
    needed = shots_for(powers, _ENOUGH, shots)
    return np.where(needed == NO_SHOTS, MAX_SHOTS + 1, np.maximum(needed, 2 ** shots.bit_length()))


def _diagnose(
    edits: Sequence[Change], alive: Array, distances: Array, subject: Subject, settings: Settings
) -> tuple[Diagnosis, Array]:
    """Also gives the distances: unknown where other inputs may show more, and cannot be tried."""
    row = settings.as_seen_by(settings.mutated, subject.rows[0])
    bindings = [
        Binding(
            circuit_of(subject.program, key),
            partial(subject.rebound, binding=key, settings=settings),
        )
        for key in examined_bindings(subject.bindings)
    ]
    examiner = Examiner(bindings, row, settings, suite_size=len(subject.rows))
    diagnosis = Diagnosis.blank(len(edits), examiner.candidates)
    reached = distances >= SAME
    has_other_inputs = bool(row.inputs or row.parameters)
    chosen = np.flatnonzero(alive & ~np.isnan(distances) & (reached | has_other_inputs))
    if not len(chosen) or row.path is None:
        return diagnosis, distances
    try:
        found = examiner.diagnose([edits[each] for each in chosen.tolist()], reached[chosen])
    except TooLargeError:
        return diagnosis, np.where(alive & ~reached & has_other_inputs, np.nan, distances)
    for column, values in zip(diagnosis, found, strict=True):
        column[chosen] = values
    is_open = diagnosis.unprobed | (not subject.bindings.covers_all_values)
    return diagnosis, np.where(alive & ~reached & ~diagnosis.differs & is_open, np.nan, distances)
