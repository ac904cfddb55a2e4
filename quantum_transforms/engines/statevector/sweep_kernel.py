"""Walks a circuit once and tries each mutant from the state that it shares with the control."""

from typing import Any, NamedTuple

from quantum_transforms.arrays import Array
from quantum_transforms.engines.statevector.fusion import Plan, Progress, retire, run_plan
from quantum_transforms.engines.statevector.shortcuts import DIRECT, INVISIBLE, Jobs
from quantum_transforms.engines.statevector.state import ROW, Scratch, apply_steps, copy_rows, grow
from quantum_transforms.engines.statevector.steps import Steps
from quantum_transforms.kernels.jit import ONE, ZERO, entry, inner
from quantum_transforms.kernels.simd import LANES, lane_sum, load, splat, store, widen
from quantum_transforms.stats.comparison_kernel import (
    Reference,
    Workspace,
    compare_exact,
    estimate_power,
    sample_and_test,
)
from quantum_transforms.stats.comparisons import Comparisons
from quantum_transforms.stats.histogram import SAME

# The vectors of a sweep. The first four are the final states after I, X, Y and Z.
CONTROL, MUTANT, RESUMED, PREFIX, NUM_VECTORS = 0, 1, 2, 4, 5


class Readout(NamedTuple):
    """How a final state becomes weights by outcome."""

    row_of: Array
    """For a pure state, the row of outcomes that each row adds to."""
    measured_lanes: int
    diagonal: Array
    """For a mixed state, where each diagonal entry lies. Empty for a pure one."""
    outcome_of: Array


class Memory(NamedTuple):
    """`walker` is the control's state so far, always in double precision."""

    walker: Array
    walker_scratch: Scratch
    vectors: Array
    scratch: Scratch
    terms: Array
    factors: Array
    tolerance: float
    """How far apart two states may be, after a phase, and count as one."""
    kept_weights: Array
    """If it has rows, each job's whole distribution is left in one."""
    control_seed: Any


@inner
def _weigh(weights: Array, memory: Memory, count: int, readout: Readout) -> float:
    """The outcomes' weights in a sum of `count` vectors. Returns their total."""
    vectors, terms, factors = memory.vectors, memory.terms, memory.factors
    first = vectors[terms[0]]
    if len(readout.diagonal):
        weights[:] = 0
        total = 0.0
        for index in range(len(readout.diagonal)):
            weight = max(first[readout.diagonal[index]], 0.0)
            weights[readout.outcome_of[index]] += weight
            total += weight
        return total
    rows = len(readout.row_of)
    shared = len(weights) < rows * LANES
    if shared:
        weights[:] = 0
    totals = widen(splat(weights, 0.0))
    for row in range(rows):
        # The first term's factor is divided out, since the weights need not sum to 1.
        real, imag = load(first, row * ROW), load(first, row * ROW + LANES)
        for term in range(1, count):
            at = terms[term] * vectors.shape[1] + row * ROW
            x, y = load(vectors, at), load(vectors, at + LANES)
            a, b = splat(first, factors[0, term]), splat(first, factors[1, term])
            real, imag = real + a * x - b * y, imag + a * y + b * x
        weight = real * real + imag * imag
        totals = totals + widen(weight)
        if shared:
            at = readout.row_of[row] * LANES
            store(weights, at, load(weights, at) + weight)
        else:
            store(weights, row * LANES, weight)
    for lane in range(readout.measured_lanes, LANES):
        weights[lane % readout.measured_lanes] += weights[lane]
        weights[lane] = 0
    return float(lane_sum(totals))


@inner
def _heaviest_row(state: Array, rows: int) -> int:
    best, most = 0, 0.0
    for row in range(rows):
        real, imag = load(state, row * ROW), load(state, row * ROW + LANES)
        weight = lane_sum(real * real + imag * imag)
        if weight > most:
            best, most = row, weight
    return best


@inner
def _same_ray(state: Array, other: Array, rows: int, pivot: int, tolerance: float) -> bool:
    """Whether `other` is `state` times a number, which the row `pivot` suggests."""
    overlap, norm = 0j, 0.0
    for at in range(pivot * ROW, pivot * ROW + LANES):
        amplitude = complex(float(state[at]), float(state[at + LANES]))
        overlap += amplitude.conjugate() * complex(float(other[at]), float(other[at + LANES]))
        norm += amplitude.real**2 + amplitude.imag**2
    a, b = splat(state, overlap.real / norm), splat(state, overlap.imag / norm)
    apart = splat(state, 0.0)
    for step in range(rows):
        at = (step ^ pivot) * ROW
        x, y = load(state, at), load(state, at + LANES)
        real, imag = load(other, at) - a * x + b * y, load(other, at + LANES) - a * y - b * x
        apart = apart + real * real + imag * imag
        if step & 15 == 0 and lane_sum(apart) > tolerance**2:
            return False
    return bool(lane_sum(apart) <= tolerance**2)


@inner
def _order_terms(memory: Memory, paulis: Array) -> int:
    """Lists the vectors that have a weight, the heaviest first. Returns how many."""
    heaviest = 0
    for pauli in range(4):
        if abs(paulis[pauli]) > abs(paulis[heaviest]):
            heaviest = pauli
    memory.terms[0], count = heaviest, 1
    for pauli in range(4):
        if pauli != heaviest and paulis[pauli] != 0:
            factor = paulis[pauli] / paulis[heaviest]
            memory.terms[count] = pauli
            memory.factors[0, count], memory.factors[1, count] = factor.real, factor.imag
            count += 1
    return count


@entry
def run_jobs(
    jobs: Jobs,
    pool: Steps,
    plan: Plan,
    progress: Progress,
    readout: Readout,
    memory: Memory,
    work: Workspace,
    reference: Reference,
    comparisons: Comparisons,
) -> None:
    """Jobs are sorted by start, resume and route. The pool starts with X, Y, Z on each wire.

    A mutant that has the control's distribution gets no shots, and an `INVISIBLE` one nothing. The
    last row of `comparisons` is for the control itself.
    """
    _run_jobs(jobs, pool, plan, progress, readout, memory, work, reference, comparisons)


@inner
def _run_jobs(
    jobs: Jobs,
    pool: Steps,
    plan: Plan,
    progress: Progress,
    readout: Readout,
    memory: Memory,
    work: Workspace,
    reference: Reference,
    comparisons: Comparisons,
) -> None:
    vectors, scratch, steps = memory.vectors, memory.scratch, plan.steps
    prefix, mutant = vectors[PREFIX], vectors[MUTANT]
    all_rows = vectors.shape[1] // ROW
    rows, walked, retired = ONE, ZERO, ZERO
    start, resume, wire, ready = -1, -1, INVISIBLE, 0
    unedited, unedited_rows, pivot = prefix, rows, -1
    for job in range(len(jobs.start)):
        route = jobs.route[job]
        if route == INVISIBLE:
            continue
        if jobs.start[job] != start:
            start, resume, wire = jobs.start[job], -1, INVISIBLE
            rows = apply_steps(memory.walker, rows, steps, walked, start, memory.walker_scratch)
            copy_rows(memory.walker, prefix, rows)
            walked = start
        retire(plan, progress, retired, jobs.resume[job])
        retired = jobs.resume[job]
        if route == DIRECT:
            if retired != resume:
                resume, unedited, unedited_rows = retired, prefix, rows
                if resume > start:
                    unedited = vectors[RESUMED]
                    copy_rows(prefix, unedited, rows)
                    unedited_rows = apply_steps(unedited, rows, steps, start, resume, scratch)
                pivot = _heaviest_row(unedited, unedited_rows)
            copy_rows(prefix, mutant, rows)
            own_rows = apply_steps(mutant, rows, pool, jobs.first[job], jobs.last[job], scratch)
            own_rows = grow(mutant, own_rows, unedited_rows)
            grow(unedited, unedited_rows, own_rows)
            if _same_ray(unedited, mutant, own_rows, pivot, memory.tolerance):
                jobs.route[job] = INVISIBLE
                continue
            grow(mutant, run_plan(mutant, own_rows, plan, progress), all_rows)
            memory.terms[0], count = MUTANT, 1
        else:
            if route != wire:
                wire, ready = route, 1 << CONTROL
            count = _order_terms(memory, jobs.paulis[job])
            for pauli in memory.terms[:count]:
                if not ready >> pauli & 1:
                    ready |= 1 << pauli
                    image, step = vectors[pauli], 3 * wire + pauli - 1
                    copy_rows(prefix, image, rows)
                    own_rows = apply_steps(image, rows, pool, step, step + 1, scratch)
                    grow(image, run_plan(image, own_rows, plan, progress), all_rows)
        total = _weigh(work.weights, memory, count, readout)
        compare_exact(work, total, reference, comparisons, job)
        if comparisons.distances[job] >= SAME:
            sample_and_test(work, jobs.seeds[job], reference, comparisons, job)
            estimate_power(work, total, reference, comparisons, job, jobs.needs_powers[job])
        _keep(memory, work, job)
    for start in range(0, len(work.weights), LANES):
        store(work.weights, start, load(reference.control, start))
    compare_exact(work, 1.0, reference, comparisons, len(jobs.start))
    sample_and_test(work, memory.control_seed, reference, comparisons, len(jobs.start))


@inner
def _keep(memory: Memory, work: Workspace, job: int) -> None:
    if len(memory.kept_weights):
        for start in range(0, len(work.weights), LANES):
            store(memory.kept_weights[job], start, load(work.weights, start))


@entry
def weigh_control(weights: Array, memory: Memory, readout: Readout) -> float:
    return _weigh(weights, memory, ONE, readout)
