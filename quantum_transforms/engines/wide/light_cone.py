"""Which wires can still change the outcome, and so which edits no measurement can see."""

from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.wide.steps import (
    StepEdits,
    StepList,
    controls_of,
    is_diagonal,
    is_flip,
)
from quantum_transforms.kernels.jit import entry, inner


class LightCone(NamedTuple):
    """For each wire, the last step before which its value matters, and its phase. Or -1."""

    values_until: Array
    phases_until: Array


@entry
def light_cone(steps: StepList, is_measured: Array) -> LightCone:
    values, phases = np.full(len(is_measured), -1), np.full(len(is_measured), -1)
    for wire in range(len(values)):
        if is_measured[wire]:
            values[wire] = len(steps.targets)
    for step in range(len(steps.targets) - 1, -1, -1):
        target, controls, matrix = (
            steps.targets[step],
            controls_of(steps, step),
            steps.matrices[step],
        )
        kicks_back = False
        for control in controls:
            kicks_back = kicks_back or phases[control] >= 0
        if not (kicks_back or (phases if is_diagonal(matrix) else values)[target] >= 0):
            continue
        if not is_diagonal(matrix) and (kicks_back or not is_flip(matrix)):
            phases[target] = max(phases[target], step)
        values[target] = max(values[target], step)
        for control in controls:
            values[control] = max(values[control], step)
    return LightCone(values, phases)


@inner
def _is_unseen(steps: StepList, first: int, last: int, cone: LightCone, moment: int) -> bool:
    for step in range(first, last):
        target = steps.targets[step]
        until = cone.phases_until if is_diagonal(steps.matrices[step]) else cone.values_until
        if until[target] >= moment:
            return False
        for control in controls_of(steps, step):
            if cone.phases_until[control] >= moment:
                return False
    return True


@entry
def unseen_edits(steps: StepList, pool: StepList, edits: StepEdits, cone: LightCone) -> Array:
    """Whether neither what an edit takes out nor what it puts in can change the outcome."""
    unseen = np.zeros(len(edits.start), np.bool_)
    for edit in range(len(unseen)):
        resume = edits.resume[edit]
        unseen[edit] = _is_unseen(steps, edits.start[edit], resume, cone, resume) and _is_unseen(
            pool, edits.first[edit], edits.last[edit], cone, resume
        )
    return unseen
