"""Sorts edits by the least work that gives their distribution."""

from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.statevector.steps import Steps, is_diagonal
from quantum_transforms.kernels.jit import entry, inner

INVISIBLE, DIRECT = -1, 64
"""Routes. A wire's number, between the two, means a sum of Paulis on that wire."""

_DUST = 1e-15


class Jobs(NamedTuple):
    """Mutants: each has the pool's steps `first:last` in place of the circuit's `start:resume`."""

    start: Array
    resume: Array
    first: Array
    last: Array
    route: Array
    paulis: Array
    """The weights of I, X, Y and Z."""
    seeds: Array
    needs_powers: Array
    """Whether to estimate its powers even if it is killed."""

    def take(self, rows: Array) -> "Jobs":
        return Jobs._make(column[rows] for column in self)


@entry
def influence(steps: Steps, measured: int) -> Array:
    """Before each step and at the end: the wires whose value, and whose phase, will matter."""
    reach = np.zeros((len(steps.targets) + 1, 2), np.int64)
    values, phases = measured, 0
    reach[-1, 0] = values
    for step in range(len(steps.targets) - 1, -1, -1):
        target, controls = 1 << steps.targets[step], steps.controls[step]
        if is_diagonal(steps, step):
            if phases & (controls | target):
                values |= controls | target
        elif values & target or phases & controls:
            flips = steps.matrices[step, 0] == 0 and steps.matrices[step, 3] == 0
            if phases & controls or not flips:
                phases |= target
            values |= controls | target
        reach[step, 0], reach[step, 1] = values, phases
    return reach


@inner
def _unseen(steps: Steps, first: int, last: int, reach: Array) -> bool:
    for step in range(first, last):
        target = 1 << steps.targets[step]
        if reach[1] & (steps.controls[step] | target):
            return False
        if reach[0] & target and not is_diagonal(steps, step):
            return False
    return True


@entry
def choose_routes(jobs: Jobs, steps: Steps, pool: Steps, reach: Array) -> None:
    """For a pure state. An edit that becomes a sum of Paulis goes before the gate it replaces."""
    for job in range(len(jobs.start)):
        start, resume = jobs.start[job], jobs.resume[job]
        first, last = jobs.first[job], jobs.last[job]
        if _unseen(pool, first, last, reach[resume]) and _unseen(
            steps, start, resume, reach[resume]
        ):
            jobs.route[job], jobs.resume[job] = INVISIBLE, start
            continue
        if last - first > 1 or resume - start > 1:
            continue
        wire = pool.targets[first] if last > first else steps.targets[start]
        a, b, c, d = 1 + 0j, 0j, 0j, 1 + 0j
        if last > first:
            if pool.controls[first]:
                continue
            new = pool.matrices[first]
            a, b, c, d = new[0], new[1], new[2], new[3]
        if resume > start:
            if steps.controls[start] or steps.targets[start] != wire:
                continue
            old = steps.matrices[start]
            a, c = (old[0].conjugate() * a + old[2].conjugate() * c,
                    old[1].conjugate() * a + old[3].conjugate() * c)  # fmt: skip
            b, d = (old[0].conjugate() * b + old[2].conjugate() * d,
                    old[1].conjugate() * b + old[3].conjugate() * d)  # fmt: skip
        changes = False
        for index, weight in enumerate(((a + d) / 2, (b + c) / 2, (b - c) * 0.5j, (a - d) / 2)):
            if abs(weight) > _DUST:
                jobs.paulis[job, index] = weight
                changes = changes or index > 0
        jobs.route[job], jobs.resume[job] = wire if changes else INVISIBLE, start
