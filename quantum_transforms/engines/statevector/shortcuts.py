"""Sorts edits by the least work that gives their distribution."""

from typing import NamedTuple

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.gates import Matrix
from quantum_transforms.engines.statevector.steps import Steps
from quantum_transforms.kernels.jit import entry, inner

INVISIBLE, DIRECT = -1, 64
"""Routes. A wire's number, between the two, means a sum of Paulis on that wire."""

_DUST = 1e-15
_LOOK_AHEAD = 200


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


@inner
def _postponed(
    steps: Steps, is_gap: Array, start: int, wire: int, edit: Matrix
) -> tuple[int, Matrix]:
    """The same edit just before its wire next meets another. Those of several sites meet there."""
    latest, (a, b, c, d) = (start, edit), edit
    for step in range(start, min(start + _LOOK_AHEAD, len(steps.targets))):
        is_target = steps.targets[step] == wire
        if steps.controls[step] >> wire & 1 or (is_target and steps.controls[step]):
            break
        if is_target:
            p, q, r, s = steps.matrices[step]
            a, b, c, d = p * a + q * c, p * b + q * d, r * a + s * c, r * b + s * d
            p, q, r, s = p.conjugate(), q.conjugate(), r.conjugate(), s.conjugate()
            a, b, c, d = a * p + b * q, a * r + b * s, c * p + d * q, c * r + d * s
        if is_gap[step + 1]:
            latest = step + 1, (a, b, c, d)
    return latest


@entry
def choose_routes(jobs: Jobs, steps: Steps, pool: Steps, unseen: Array, is_gap: Array) -> None:
    """For a pure state. An edit that becomes a sum of Paulis goes before the gate it replaces.

    `is_gap` says before which steps an operation starts.
    """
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
        start, (a, b, c, d) = _postponed(steps, is_gap, start, wire, (a, b, c, d))
        changes = False
        for index, weight in enumerate(((a + d) / 2, (b + c) / 2, (b - c) * 0.5j, (a - d) / 2)):
            if abs(weight) > _DUST:
                jobs.paulis[job, index] = weight
                changes = changes or index > 0
        jobs.route[job] = wire if changes else INVISIBLE
        jobs.start[job] = jobs.resume[job] = start
