"""A state vector in memory, and the kernel that every gate goes through.

A state is rows of 16 real parts followed by 16 imaginary parts. The four lowest wires pick the
lane and the others pick the row. Only the first `rows` rows are held: the rest are zero until a
gate on a higher wire reaches them.

A pass applies a 2x2 matrix to one wire. The matrix may differ from lane to lane, and from row to
row by a table look-up, which is how one pass stands for many gates.
"""

from typing import Any

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.statevector.steps import Steps
from quantum_transforms.kernels.jit import ZERO, inner
from quantum_transforms.kernels.simd import (
    LANE_BITS,
    LANES,
    aligned_zeros,
    load,
    partners,
    splat,
    store,
)

ROW = 2 * LANES
ENTRY = 4 * ROW
"""Floats in a table entry: four complex matrix elements for each lane."""
BLOCK_BITS = 8
BLOCK = 1 << BLOCK_BITS
"""Rows whose table entries are listed; a row's higher bits are looked at once for each block."""


def count_rows(num_wires: int) -> int:
    return 1 << max(0, num_wires - LANE_BITS)


def pack(amplitudes: Array) -> Array:
    """Complex amplitudes, a multiple of 16, as a state in double precision."""
    state = aligned_zeros(2 * amplitudes.size, np.float64)
    parts = state.reshape(-1, 2, LANES)
    parts[:, 0] = amplitudes.real.reshape(-1, LANES)
    parts[:, 1] = amplitudes.imag.reshape(-1, LANES)
    return state


def unpack(state: Array) -> Array:
    parts = state.reshape(-1, 2, LANES)
    return (parts[:, 0] + 1j * parts[:, 1]).reshape(-1)


@inner
def grow(state: Array, rows: int, wanted: int) -> int:
    for start in range(rows * ROW, wanted * ROW, LANES):
        store(state, start, splat(state, 0.0))
    return max(rows, wanted)


@inner
def copy_rows(source: Array, state: Array, rows: int) -> None:
    for start in range(0, rows * ROW, LANES):
        store(state, start, load(source, start))


@inner
def gather_bits(value: int, mask: int) -> int:
    """The bits of `value` under `mask`, packed together."""
    packed, place = 0, 0
    while mask:
        packed |= int(value & mask & -mask != 0) << place
        mask &= mask - 1
        place += 1
    return packed


@inner
def fill_entry(table: Array, at: int, target: int, row: int, steps: Steps, members: Array) -> bool:
    """Writes the product of the `members` steps for one row. Returns whether it does anything.

    Each member either has `target` as its target or is diagonal.
    """
    acts = False
    for lane in range(LANES):
        low = (row << LANE_BITS | lane) & ~(1 << target)
        a, b, c, d = 1 + 0j, 0j, 0j, 1 + 0j
        for step in members:
            controls, wanted, m = steps.controls[step], steps.values[step], steps.matrices[step]
            if steps.targets[step] == target:
                if low & controls == wanted:
                    a, c = m[0] * a + m[1] * c, m[2] * a + m[3] * c
                    b, d = m[0] * b + m[1] * d, m[2] * b + m[3] * d
                continue
            factor = m[3 * (low >> steps.targets[step] & 1)]
            if low & controls == wanted:
                a, b = a * factor, b * factor
            if (low | 1 << target) & controls == wanted:
                c, d = c * factor, d * factor
        acts = acts or a != 1 or b != 0 or c != 0 or d != 1
        if target < LANE_BITS and lane >> target & 1:
            # Within a row each lane takes one factor for itself and one for its partner.
            a, b = d, c
        for place, element in enumerate((a, b, c, d)):
            table[at + place * ROW + lane] = element.real
            table[at + place * ROW + LANES + lane] = element.imag
    return acts


@inner
def _combine(state: Array, to: int, table: Array, at: int, x: Any, y: Any) -> None:
    """Stores a·x + b·y, where x and y are (real, imaginary) and the table has a and b at `at`."""
    a_real, a_imag = load(table, at), load(table, at + LANES)
    b_real, b_imag = load(table, at + ROW), load(table, at + ROW + LANES)
    store(state, to, a_real * x[0] - a_imag * x[1] + b_real * y[0] - b_imag * y[1])
    store(state, to + LANES, a_real * x[1] + a_imag * x[0] + b_real * y[1] + b_imag * y[0])


@inner
def run_pass(
    state: Array,
    rows: int,
    target: int,
    selectors: int,
    required: tuple[int, int],
    entry_of_row: Array,
    table: Array,
    acts: Array,
) -> int:
    """One pass over the rows whose bits under `required[0]` are `required[1]`. Returns `rows`.

    A row's table entry is its bits under `selectors`; `entry_of_row` has them for the first block.
    """
    mask, wanted = required
    stride = 1 << target >> LANE_BITS
    rows = grow(state, rows, 2 * stride)
    block = min(rows, BLOCK)
    low_mask, low_wanted = mask & (block - 1), wanted & (block - 1)
    for base in range(0, rows, block):
        if base & stride or base & mask != wanted & -block:
            continue
        first_entry = gather_bits(base, selectors)
        if stride == 0:
            for low in range(block):
                entry = first_entry + entry_of_row[np.uint64(low)]
                if low & low_mask == low_wanted and acts[np.uint64(entry)]:
                    at = (base + low) * ROW
                    x = load(state, at), load(state, at + LANES)
                    _combine(state, at, table, entry * ENTRY, x, partners(x[0], x[1], target))
            continue
        for pair in range(block // 2 if stride < block else block):
            low = pair + (pair & -stride)
            entry = first_entry + entry_of_row[np.uint64(low)]
            if low & low_mask == low_wanted and acts[np.uint64(entry)]:
                zero, one = (base + low) * ROW, (base + low + stride) * ROW
                x = load(state, zero), load(state, zero + LANES)
                y = load(state, one), load(state, one + LANES)
                _combine(state, zero, table, entry * ENTRY, x, y)
                _combine(state, one, table, entry * ENTRY + 2 * ROW, x, y)
    return rows


Scratch = tuple[Array, Array, Array, Array]


def step_scratch(dtype: Any) -> Scratch:
    """What `apply_steps` works in, for states of this precision."""
    table = aligned_zeros(ENTRY, dtype)
    return table, np.zeros(1, np.int64), np.zeros(BLOCK, np.uint8), np.ones(1, np.bool_)


@inner
def apply_steps(
    state: Array, rows: int, steps: Steps, start: int, stop: int, scratch: Scratch
) -> int:
    """Applies steps one at a time. Returns `rows`."""
    table, member, entry_of_row, acts = scratch
    for step in range(start, stop):
        member[0] = step
        target = steps.targets[step]
        mask, wanted = steps.controls[step] >> LANE_BITS, steps.values[step] >> LANE_BITS
        if fill_entry(table, ZERO, target, wanted, steps, member):
            rows = run_pass(state, rows, target, ZERO, (mask, wanted), entry_of_row, table, acts)
    return rows
