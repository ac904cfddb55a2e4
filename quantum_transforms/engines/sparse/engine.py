"""The sparse engine. A mutant seldom has many more basis states than its control."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.cost import Cost
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.sparse.state import PEAK, WORK, State, list_mutants
from quantum_transforms.engines.wide.engine import WideEngine
from quantum_transforms.engines.wide.lowered import StaticCircuit
from quantum_transforms.engines.wide.steps import StepEdits, StepList
from quantum_transforms.kernels.words import count_words, to_words
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.stats.listed_control import ListedControl, Listings
from quantum_transforms.verdicts.observation import Observation

_MOST_STATES = 2**20
_MOST_BITS = 2**28
"""Of all basis states together."""
_MOST_WORK = 2e9
_ROOM_FOR_MUTANTS = 4
"""A control may take this share of each limit."""
_SECONDS_PER_VISIT = 3e-9
_FEWEST_LINES_IN_A_BATCH = 2**14


class Run(NamedTuple):
    distribution: Histogram
    peak: int
    """The most basis states that it had."""
    work: float


def run_sparse(static: StaticCircuit, most_work: float = _MOST_WORK) -> Run:
    """Raises `CannotSimulateError` if it has too many basis states."""
    capacity = _most_states(static) // _ROOM_FOR_MUTANTS
    most_work = min(most_work, _MOST_WORK / _ROOM_FOR_MUTANTS)
    nothing = StepEdits(*np.zeros((4, 1), np.int64))
    listings, state = next(_listed(static, nothing, static.steps, capacity, most_work))
    if not len(listings.weights):
        raise CannotSimulateError("its state is a sum of too many basis states")
    histogram = listings.histogram(0, static.outcomes)
    return Run(histogram, max(1, int(state.spent[PEAK])), state.spent[WORK])


def _most_states(static: StaticCircuit) -> int:
    return min(_MOST_STATES, _MOST_BITS // max(static.num_wires, len(static.outcomes.places)))


def _listed(
    static: StaticCircuit, edits: StepEdits, pool: StepList, capacity: int, most_work: float
) -> Iterator[tuple[Listings, State]]:
    """The mutants in batches, each with the state of its last. The next batch overwrites both."""
    words, read = count_words(static.num_wires), to_words(static.outcomes.is_read)
    states = State.sized(capacity, words), State.sized(capacity, words)
    size = capacity + _FEWEST_LINES_IN_A_BATCH
    lines, weights = np.empty((size, words), np.int64), np.empty(size)
    while len(edits.start):
        bounds = np.zeros(len(edits.start) + 1, np.int64)
        room = Listings(lines, weights, bounds)
        count = list_mutants(static.steps, pool, edits, states, most_work, read, room)
        filled = bounds[count]
        yield Listings(lines[:filled], weights[:filled], bounds[: count + 1]), states[1]
        edits = edits.take(slice(count, None))


class SparseEngine(WideEngine):
    """It leaves a mutant that takes far more work than the control to the other engines."""

    name = "sparse"
    most_growth: ClassVar[float] = 3
    least_work_allowed: ClassVar[float] = 3e5

    @classmethod
    def simulate_static(cls, static: StaticCircuit) -> Histogram:
        return run_sparse(static).distribution

    def _simulate_control(self) -> Histogram:
        self._run = run_sparse(self.static, self.tested.seconds_to_beat / _SECONDS_PER_VISIT)
        return self._run.distribution

    def cost(self) -> Cost:
        # A mutant runs half of the steps, on about twice the basis states.
        running = _SECONDS_PER_VISIT * self._run.work
        comparing = 4e-8 * self._run.peak * count_words(self.static.num_wires)
        return Cost(2e-3 + 5 * running, self.tested.cost_of_a_verdict + running + comparing)

    @cached_property
    def _listed_control(self) -> ListedControl:
        return ListedControl(self._run.distribution, self.static.outcomes, self.tested.options)

    def _list(self, edits: StepEdits, pool: StepList) -> Iterator[Listings]:
        work = min(_MOST_WORK, max(self.least_work_allowed, self.most_growth * self._run.work))
        # Each basis state takes some work to make, so this limit on them is never the first.
        capacity = min(_most_states(self.static), 2 * self._run.peak + int(work) // 4)
        return (listings for listings, _ in _listed(self.static, edits, pool, capacity, work))

    def _compare_edits(self, keys: Array, edits: StepEdits, pool: StepList) -> Observation:
        seen, done = Observation.blank(len(keys), self.tested.circuit.width), 0
        for listings in self._list(edits, pool):
            taken = done + np.flatnonzero(np.diff(listings.bounds))
            done += len(listings.bounds) - 1
            if len(taken):
                compared = listings._replace(bounds=np.unique(listings.bounds))
                found = self._listed_control.compare(compared, keys[taken])
                seen.put(taken, Observation.spelled(*found, self.static.outcomes.places, self.name))
        return seen

    def _simulate_edit(self, edit: StepEdits, pool: StepList) -> Histogram:
        return next(self._list(edit, pool)).histogram(0, self.static.outcomes)


class LargeSparseEngine(SparseEngine):
    """For the mutants that no other engine has taken."""

    least_work_allowed = _MOST_WORK
