"""Tries a slice's mutants on every row of their suite."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.histogram import SAME
from quantum_transforms.engine.results import Array, Trials
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.observation import Observation
from quantum_transforms.verdicts.oracles import ORACLES
from quantum_transforms.work.slices import Subject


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

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        for array in self._arrays():
            np.save(file, array, allow_pickle=False)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Scores":
        file, arrays = io.BytesIO(data), []
        while file.tell() < len(data):
            arrays.append(np.load(file, allow_pickle=False))
        return cls._of(arrays)

    def _arrays(self) -> list[Array]:
        return [*self.shown.trials, self.shown.engines, *self[1:]]

    @classmethod
    def _of(cls, arrays: list[Array]) -> "Scores":
        size = len(Trials._fields)
        return cls(Observation(Trials(*arrays[:size]), arrays[size]), *arrays[size + 1 :])


def score(edits: Sequence[Edit], subject: Subject, settings: Settings) -> Scores:
    size, width = len(edits), subject.mutants(settings).circuit.num_clbits
    shown, shown_row = Observation.blank(size, width), np.zeros(size, np.int32)
    flags, distances = np.zeros(size, np.int64), np.zeros(size)
    kills = np.zeros((size, len(subject.rows)), bool)
    alive = np.ones(size, bool)
    for index, row in enumerate(subject.rows):
        tried = np.flatnonzero(alive) if settings.stop_at_first_kill else np.arange(size)
        if not len(tried):
            break
        seen = subject.bench(row, settings).observe([edits[each] for each in tried.tolist()])
        killed = seen.trials.flags & ORACLES[settings.oracle].flags > 0
        farther = (seen.trials.distances > distances[tried]) | (index == 0)
        better = alive[tried] & (killed | farther)
        shown.put(tried[better], seen.take(better))
        shown_row[tried[better]] = index
        flags[tried] |= seen.trials.flags
        distances[tried] = np.maximum(distances[tried], seen.trials.distances)
        kills[tried, index] = killed
        alive[tried[killed]] = False
    return Scores(shown, shown_row, flags, distances, kills, distances < SAME)
