"""Sorts edits by the least work that gives their distribution."""

from typing import NamedTuple

from quantum_transforms.arrays import Array
from quantum_transforms.engines.statevector.steps import Steps
from quantum_transforms.kernels.jit import entry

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
def choose_routes(jobs: Jobs, steps: Steps, pool: Steps, unseen: Array) -> None:
    """For a pure state. An edit that becomes a sum of Paulis goes before the gate it replaces."""
    for job in range(len(jobs.start)):
        start, resume = jobs.start[job], jobs.resume[job]
        first, last = jobs.first[job], jobs.last[job]
        if unseen[job]:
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
