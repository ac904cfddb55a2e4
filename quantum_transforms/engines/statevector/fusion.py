"""Fuses a circuit's steps into few passes, and runs whatever is left of them.

A pass takes every step on its target wire and any diagonal step, so long as they depend on few
wires above the lanes. A step joins an earlier pass only across passes that it commutes with, so
the plan stays right when the circuit's first steps are retired from it.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.statevector.state import (
    BLOCK,
    BLOCK_BITS,
    ENTRY,
    fill_entry,
    gather_bits,
    run_pass,
)
from quantum_transforms.engines.statevector.steps import Steps, is_diagonal
from quantum_transforms.kernels.jit import entry, inner
from quantum_transforms.kernels.simd import LANE_BITS, aligned_zeros

_LOOK_BACK = 48
_MOST_MEMBERS = 48
_MOST_TABLE_ENTRIES = 2**17
_UNSET = -1


class Plan(NamedTuple):
    """The passes of a circuit. Masks are over the bits of a row's number."""

    steps: Steps
    pass_of_step: Array
    targets: Array
    selectors: Array
    required_masks: Array
    required_values: Array
    members: Array
    member_bounds: Array
    entry_bounds: Array
    entry_of_row: Array


class Progress(NamedTuple):
    """The tables of a plan in one precision, and how far its steps are retired."""

    tables: Array
    acts: Array
    first_member: Array
    stale: Array


def plan_passes(steps: Steps, num_wires: int) -> Plan:
    # A table pays only when it is much smaller than the state.
    most_selectors = min(max(num_wires - 8, 1), 6)
    while True:
        pass_of_step, targets, selectors, masks, values = _fuse(steps, most_selectors)
        entry_bounds = np.r_[0, np.cumsum(1 << np.bitwise_count(selectors).astype(np.int64))]
        if entry_bounds[-1] <= _MOST_TABLE_ENTRIES or most_selectors == 0:
            break
        most_selectors -= 1
    members = np.argsort(pass_of_step, kind="stable")
    member_bounds = np.searchsorted(pass_of_step[members], np.arange(len(targets) + 1))
    return Plan(
        steps,
        pass_of_step,
        targets,
        selectors,
        masks,
        values,
        members,
        member_bounds,
        entry_bounds,
        _entries_of_first_block(),
    )


@cache
def _entries_of_first_block() -> Array:
    """For each mask of selectors within a block, the entry of each row."""
    masks, rows = np.ogrid[:BLOCK, :BLOCK]
    entries = np.zeros((BLOCK, BLOCK), np.int64)
    for bit in range(BLOCK_BITS):
        entries |= ((masks & rows) >> bit & 1) << np.bitwise_count(masks & ((1 << bit) - 1))
    return entries.astype(np.uint8)


def fresh_progress(plan: Plan, dtype: Any) -> Progress:
    entries = int(plan.entry_bounds[-1])
    return Progress(
        aligned_zeros(entries * ENTRY, dtype),
        np.zeros(entries, np.bool_),
        plan.member_bounds[:-1].copy(),
        np.ones(len(plan.targets), np.bool_),
    )


@inner
def _count_selectors(wires: int, target: int) -> int:
    rest, count = (wires & ~(1 << max(target, 0))) >> LANE_BITS, 0
    while rest:
        rest &= rest - 1
        count += 1
    return count


@entry
def _fuse(steps: Steps, most_selectors: int) -> tuple[Array, Array, Array, Array, Array]:
    size = len(steps.targets)
    pass_of_step, targets, wires, sizes, masks, values = np.zeros((6, size), np.int64)
    count = 0
    for step in range(size):
        own = steps.controls[step] | 1 << steps.targets[step]
        moves = _UNSET if is_diagonal(steps, step) else steps.targets[step]
        best, least_growth = _UNSET, size + 64
        for earlier in range(count - 1, max(count - _LOOK_BACK, 0) - 1, -1):
            target = targets[earlier]
            if min(moves, target) == _UNSET or moves == target:
                selectors = _count_selectors(wires[earlier] | own, max(moves, target))
                growth = selectors - _count_selectors(wires[earlier], target)
                fits = selectors <= most_selectors and sizes[earlier] < _MOST_MEMBERS
                if fits and growth <= least_growth:
                    best, least_growth = earlier, growth
            if target != _UNSET and own >> target & 1:
                break
            if moves != _UNSET and wires[earlier] >> moves & 1:
                break
        if best == _UNSET:
            best, targets[count] = count, _UNSET
            count += 1
            if _count_selectors(own, moves) > most_selectors:
                # Too many controls for a table: a pass of its own, over the rows that they pick.
                masks[best] = steps.controls[step] >> LANE_BITS
                values[best] = steps.values[step] >> LANE_BITS
                sizes[best], moves = _MOST_MEMBERS, steps.targets[step]
        pass_of_step[step] = best
        targets[best] = max(targets[best], moves)
        wires[best] |= own
        sizes[best] += 1
    for index in range(count):
        targets[index] = max(targets[index], 0)
        wires[index] = (wires[index] & ~(1 << targets[index])) >> LANE_BITS & ~masks[index]
    return pass_of_step, targets[:count], wires[:count], masks[:count], values[:count]


@inner
def retire(plan: Plan, progress: Progress, start: int, stop: int) -> None:
    """Takes steps out of the plan. They must be the first that it still has."""
    for step in range(start, stop):
        progress.first_member[plan.pass_of_step[step]] += 1
        progress.stale[plan.pass_of_step[step]] = True


@inner
def run_plan(state: Array, rows: int, plan: Plan, progress: Progress) -> int:
    """Applies the steps that are not retired. Returns `rows`."""
    for index in range(len(plan.targets)):
        first, last = progress.first_member[index], plan.member_bounds[index + 1]
        if first == last:
            continue
        target, selectors = plan.targets[index], plan.selectors[index]
        required = plan.required_masks[index], plan.required_values[index]
        start = plan.entry_bounds[index]
        table, acts = progress.tables[start * ENTRY :], progress.acts[start:]
        if progress.stale[index]:
            progress.stale[index] = False
            row, members = 0, plan.members[first:last]
            for _ in range(plan.entry_bounds[index + 1] - start):
                at = gather_bits(row, selectors)
                acts[at] = fill_entry(
                    table, at * ENTRY, target, row | required[1], plan.steps, members
                )
                row = (row - selectors) & selectors
        entry_of_row = plan.entry_of_row[selectors & (BLOCK - 1)]
        rows = run_pass(state, rows, target, selectors, required, entry_of_row, table, acts)
    return rows


@entry
def _evolve(state: Array, rows: int, plan: Plan, progress: Progress) -> None:
    run_plan(state, rows, plan, progress)


def evolve(state: Array, rows: int, plan: Plan) -> None:
    """Runs a whole plan in place, on a state that is zero after its first `rows` rows."""
    _evolve(state, rows, plan, fresh_progress(plan, state.dtype))
