"""Tries many edits of one circuit, sharing between them all the work that can be shared."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import accumulate
from math import sqrt
from typing import Any

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.deferral import most_wires
from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.editable import EditableCircuit
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.circuit.noise import NOISELESS, Noise
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.statevector.exact import MOST_MIXED_WIRES, diagonal_indices
from quantum_transforms.engines.statevector.fusion import evolve, fresh_progress, plan_passes
from quantum_transforms.engines.statevector.shortcuts import DIRECT, INVISIBLE, Jobs, choose_routes
from quantum_transforms.engines.statevector.state import ROW, count_rows, step_scratch
from quantum_transforms.engines.statevector.steps import Step, Steps, lower
from quantum_transforms.engines.statevector.sweep_kernel import (
    CONTROL,
    NUM_VECTORS,
    Memory,
    Readout,
    run_jobs,
    weigh_control,
)
from quantum_transforms.engines.wide.light_cone import light_cone, unseen_edits
from quantum_transforms.engines.wide.steps import StepEdits
from quantum_transforms.kernels.simd import LANE_BITS, LANES, aligned_zeros
from quantum_transforms.stats.comparison_kernel import Reference, Workspace, mutant_seeds
from quantum_transforms.stats.comparisons import (
    NEAR_A_TIE,
    ComparisonOptions,
    Comparisons,
    is_sampled_for_powers,
)
from quantum_transforms.stats.histogram import SAME, Histogram, outcome_codes
from quantum_transforms.stats.reference import build_reference

# Below this, sampling costs more than simulating, and single precision would gain nothing.
_FEWEST_WIRES_FOR_SINGLE = 11
# Single precision moves a distance by about a fifth of this times the root of the passes.
_ERROR_SCALE = 1.2e-7
_LARGEST_ERROR = 5e-6
_TOLERANCE = {np.float32: 2e-7, np.float64: 1e-13}
_MOST_WIRES_THAT_COST_NOTHING = 8
_NOTHING = np.zeros(0, np.int32)


class Sweep:
    """A circuit, prepared once for any number of its edits.

    The `preparation` gates come first, and take no noise and no edit. An edit may act on `qubits`:
    those that the circuit uses, and the `idle` ones asked for.
    Raises `CannotSimulateError` if noise or deferred measurements make the state too large.
    """

    def __init__(
        self,
        circuit: Circuit,
        noise: Noise = NOISELESS,
        preparation: Sequence[Gate] = (),
        idle: Collection[int] = (),
    ) -> None:
        self.mixed = noise.model != "none"
        if circuit.num_qubits * (1 + self.mixed) <= _MOST_WIRES_THAT_COST_NOTHING:
            idle = range(circuit.num_qubits)
        self._editable = EditableCircuit(circuit, noise, preparation, idle)
        self.qubits, deferred = self._editable.qubits, self._editable.deferred
        most = MOST_MIXED_WIRES if self.mixed else most_wires(self._editable.whole)
        if deferred.num_wires > most:
            raise CannotSimulateError(f"it takes {deferred.num_wires} wires, and {most} fit")
        lowered = [lower([operation], self.mixed) for operation in deferred.operations]
        self._step_of = np.array([0, *accumulate(map(len, lowered))])
        steps = [step for part in lowered for step in part]
        self._lay_out(steps, deferred.num_wires, deferred.readout)
        self._plan = plan_passes(Steps.of(steps).moved(self._places), self.num_wires)
        self._references: dict[ComparisonOptions, Reference] = {}

    def _lay_out(self, steps: list[Step], num_wires: int, readout: Sequence[int | None]) -> None:
        """Wires go in the order in which they leave 0, so that the state grows as late as it can.

        The lanes get measured wires, so that summing over the others is a sum of whole rows.
        """
        measured = {wire for wire in readout if wire is not None}
        span = 2 if self.mixed else 1
        moving = [target // span for target, _, _, matrix in steps if matrix[1] or matrix[2]]
        order = list(dict.fromkeys([*moving, *range(num_wires)]))
        in_lanes = [wire for wire in order if wire in measured][:LANE_BITS]
        order = list(dict.fromkeys([*in_lanes, *order]))
        self.num_wires = span * num_wires
        self._places = [span * order.index(w // span) + w % span for w in range(self.num_wires)]
        read = [wire for wire in order if wire in measured]
        self._outcome_places = [None if wire is None else read.index(wire) for wire in readout]
        self._measured = sum(1 << order.index(wire) for wire in read)
        self._num_outcomes = max(LANES, 2 ** len(read))
        if self.mixed:
            indices, sources = diagonal_indices(num_wires), np.arange(2**num_wires)
            diagonal = indices // LANES * ROW + indices % LANES
        else:
            diagonal, sources = _NOTHING, np.arange(count_rows(num_wires)) * LANES
        outcomes = outcome_codes(sources, [order.index(wire) for wire in reversed(read)])
        self._readout = Readout(
            (outcomes // LANES).astype(np.int32),
            min(LANES, 2 ** len(read)),
            diagonal.astype(np.int64),
            outcomes,
        )

    @property
    def num_passes(self) -> int:
        return len(self._plan.targets)

    def codes(self, outcomes: Array) -> Array:
        """The codes of the outcomes that comparisons refer to."""
        return outcome_codes(outcomes, self._outcome_places)

    @cached_property
    def _final(self) -> Array:
        state = aligned_zeros(count_rows(self.num_wires) * ROW, np.float64)
        state[0] = 1
        evolve(state, 1, self._plan)
        return state

    @cached_property
    def _control(self) -> Array:
        weights = aligned_zeros(self._num_outcomes, np.float64)
        memory = self._memory(self._final.reshape(1, -1), self._final[:0], 0)
        weights /= weigh_control(weights, memory, self._readout)
        return weights

    def control(self) -> Histogram:
        """The distribution of the circuit as it is."""
        return Histogram.measured(self._control, self._outcome_places)

    def run(self, edits: Sequence[Edit], options: ComparisonOptions) -> Comparisons:
        """One row for each edit. Whatever single precision leaves in doubt is done again."""
        return self._settled(edits, options, keep=False)[0]

    def distributions(
        self, edits: Sequence[Edit], options: ComparisonOptions
    ) -> tuple[Comparisons, list[Histogram]]:
        """`run`, with each mutant's whole distribution as the kernel had it."""
        comparisons, weights = self._settled(edits, options, keep=True)
        return comparisons, [
            Histogram.measured(row / row.sum(), self._outcome_places) for row in weights
        ]

    def _settled(
        self, edits: Sequence[Edit], options: ComparisonOptions, keep: bool
    ) -> tuple[Comparisons, Array]:
        jobs, pool = self._jobs(edits, options)
        error = _ERROR_SCALE * sqrt(self.num_passes + 1)
        # Adding many rows into one outcome loses digits too.
        summed = count_rows(self.num_wires) * LANES // self._num_outcomes
        error += _ERROR_SCALE * (sqrt(summed) - 1)
        single = not (
            options.exhaustive
            or self.mixed
            or self.num_wires < _FEWEST_WIRES_FOR_SINGLE
            or error > _LARGEST_ERROR
        )
        comparisons, weights = self._try(
            jobs, pool, options, np.float32 if single else np.float64, keep
        )
        if single:
            near = (np.abs(comparisons.distances - SAME) < error) & (comparisons.distances > 0)
            doubtful = np.flatnonzero(near | (comparisons.flags & NEAR_A_TIE > 0))
            if len(doubtful):
                again = jobs.take(doubtful)
                comparisons.put(
                    doubtful, self._try(again, pool, options, np.float64, keep=False)[0]
                )
        return comparisons.close(), weights

    def _jobs(self, edits: Sequence[Edit], options: ComparisonOptions) -> tuple[Jobs, Steps]:
        by_place = np.argsort(self._places).tolist()
        pool = lower([Gate(pauli, (wire,)) for wire in by_place for pauli in "xyz"], mixed=False)
        placed = self._editable.place(edits)
        bounds, keys = [len(pool)], placed.keys
        for operations in placed.replacements:
            pool += lower(operations, self.mixed)
            bounds.append(len(pool))
        jobs = Jobs(
            start=self._step_of[placed.starts],
            resume=self._step_of[placed.resumes],
            first=np.take(bounds, placed.choices),
            last=np.take(bounds, placed.choices + 1),
            route=np.full(len(keys), DIRECT),
            paulis=np.zeros((len(keys), 4), complex),
            seeds=mutant_seeds(np.uint64(options.seed), keys),
            needs_powers=is_sampled_for_powers(keys) | options.exhaustive,
        )
        steps = Steps.of(pool).moved(self._places)
        if not self.mixed:
            own, edited = self._plan.steps.as_list(), StepEdits(*jobs[:4])
            cone = light_cone(own, self._measured >> np.arange(self.num_wires) & 1 > 0)
            unseen = unseen_edits(own, steps.as_list(), edited, cone)
            is_gap = (
                np.bincount(self._step_of[self._editable.starts], minlength=len(own.targets) + 1)
                > 0
            )
            choose_routes(jobs, self._plan.steps, steps, unseen, is_gap)
        return jobs, steps

    def _reference(self, options: ComparisonOptions) -> Reference:
        options = options._replace(seed=0)
        if options not in self._references:
            self._references = {
                options: build_reference(self._control, _NOTHING, options, self._spread)
            }
        return self._references[options]

    def _spread(self, histogram: Histogram) -> Array:
        width, read = histogram.width, self._outcome_places
        places = sorted({place for place in read if place is not None}, reverse=True)
        outcomes = outcome_codes(histogram.codes, [width - 1 - read.index(p) for p in places])
        return np.bincount(outcomes, histogram.weights, self._num_outcomes)

    def _memory(self, vectors: Array, walker: Array, kept: int, seed: int = 0) -> Memory:
        dtype = vectors.dtype.type
        return Memory(
            walker=walker,
            walker_scratch=step_scratch(np.float64),
            vectors=vectors,
            scratch=step_scratch(dtype),
            terms=np.zeros(4, np.int64),
            factors=np.zeros((2, 4), dtype),
            tolerance=_TOLERANCE[dtype],
            kept_weights=np.zeros((kept, self._num_outcomes)),
            control_seed=np.uint64(seed),
        )

    def _try(
        self, jobs: Jobs, pool: Steps, options: ComparisonOptions, dtype: Any, keep: bool
    ) -> tuple[Comparisons, Array]:
        order = np.lexsort((jobs.route, jobs.resume, jobs.start))
        size = len(self._final)
        vectors = aligned_zeros(NUM_VECTORS * size, dtype).reshape(NUM_VECTORS, size)
        vectors[CONTROL] = self._final
        walker = aligned_zeros(size, np.float64)
        walker[0] = 1
        memory = self._memory(vectors, walker, len(order) if keep else 0, options.seed)
        control = aligned_zeros(self._num_outcomes, dtype)
        control[:] = self._control
        reference = self._reference(options)._replace(control=control)
        comparisons = Comparisons.empty(len(order) + 1)
        progress = fresh_progress(self._plan, dtype)
        work = Workspace.sized(reference, options.shots)
        jobs = jobs.take(order)
        run_jobs(
            jobs,
            pool,
            self._plan,
            progress,
            self._readout,
            memory,
            work,
            reference,
            comparisons,
        )
        # No verdict rests on the shots of a mutant that is the same, so all such share theirs.
        same, is_invisible = comparisons.distances < SAME, jobs.route == INVISIBLE
        for column in (comparisons.commonest, comparisons.counts):
            column[same] = column[-1]
        comparisons.distances[-1] = 0
        if keep:
            memory.kept_weights[is_invisible] = control
        back = np.argsort(order)
        rows = np.where(is_invisible[back], len(order), back)
        return comparisons.take(rows), memory.kept_weights[back if keep else []]
