"""An edit as matrices on the few wires that it touches."""

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.wide.steps import StepEdits, StepList, controls_of
from quantum_transforms.kernels.jit import entry, inner

NO_WIRE = -1


@inner
def place_among(wires: Array, wire: int) -> int:
    """Or -1, if it is not one of them."""
    for place in range(len(wires)):
        if wires[place] == wire:
            return place
    return -1


@entry
def edited_wires(steps: StepList, pool: StepList, edits: StepEdits, most: int) -> Array:
    """For each edit, its wires and then `NO_WIRE`. A line without that has more than `most`."""
    wires = np.full((len(edits.start), most + 1), NO_WIRE)
    for edit in range(len(wires)):
        _note_wires(steps, edits.start[edit], edits.resume[edit], wires[edit])
        _note_wires(pool, edits.first[edit], edits.last[edit], wires[edit])
    return wires


@inner
def _note_wires(steps: StepList, first: int, last: int, wires: Array) -> None:
    for step in range(first, last):
        controls = controls_of(steps, step)
        for index in range(len(controls) + 1):
            wire = controls[index] if index < len(controls) else steps.targets[step]
            if place_among(wires, wire) < 0:
                wires[place_among(wires, NO_WIRE)] = wire


@entry
def matrix_of(steps: StepList, first: int, last: int, wires: Array) -> Array:
    """Of some steps, with the `wires` as its binary places."""
    product = np.zeros((1 << len(wires), 1 << len(wires)), np.complex128)
    for index in range(len(product)):
        product[index, index] = 1
    for step in range(first, last):
        _multiply_in(product, wires, steps, step)
    return product


@inner
def _multiply_in(product: Array, wires: Array, steps: StepList, step: int) -> None:
    a, b, c, d = steps.matrices[step]
    target, required = 1 << place_among(wires, steps.targets[step]), 0
    for control in controls_of(steps, step):
        required |= 1 << place_among(wires, control)
    for low in range(len(product)):
        if low & (required | target) == required:
            for column in range(len(product)):
                x, y = product[low, column], product[low | target, column]
                product[low, column], product[low | target, column] = a * x + b * y, c * x + d * y
