"""A circuit and its edits as steps on wires, with its measurements deferred."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.deferral import Deferred
from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.editable import EditableCircuit
from quantum_transforms.circuit.gates import target_matrix
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.engines.wide.light_cone import LightCone, light_cone
from quantum_transforms.engines.wide.steps import StepEdits, StepList, lower
from quantum_transforms.stats.outcomes import Outcomes


class StaticCircuit(NamedTuple):
    """All that an engine needs to give a distribution. A line of its outcomes has every wire."""

    steps: StepList
    outcomes: Outcomes
    homes: Sequence[int]
    """For each wire, the qubit that it is or that it was added for."""

    @classmethod
    def of(cls, deferred: Deferred) -> "StaticCircuit":
        outcomes = Outcomes.of(deferred.readout, deferred.num_wires)
        return cls(lower([deferred.operations])[0], outcomes, deferred.homes)

    @property
    def num_wires(self) -> int:
        return self.outcomes.size

    @property
    def num_steps(self) -> int:
        return len(self.steps.targets)


class LoweredCircuit:
    """If it `takes_inputs`, its first steps are there to be replaced, one for each qubit."""

    def __init__(self, circuit: Circuit, takes_inputs: bool) -> None:
        active = circuit.active_qubits
        self.input_steps = {qubit: step for step, qubit in enumerate(active) if takes_inputs}
        waiting = [Gate("id", (qubit,)) for qubit in self.input_steps]
        self._editable = EditableCircuit(circuit, preparation=waiting, idle=active)
        deferred, self._qubits = self._editable.deferred, set(self._editable.qubits)
        steps, self._step_of = lower([operation] for operation in deferred.operations)
        outcomes = Outcomes.of(deferred.readout, deferred.num_wires)
        self.static = StaticCircuit(steps, outcomes, deferred.homes)

    def prepared(self, preparation: Sequence[Gate]) -> StaticCircuit:
        """The gates act on one qubit each."""
        matrices = self.static.steps.matrices.copy().reshape(-1, 2, 2)
        for gate in preparation:
            (qubit,) = gate.qubits
            if (step := self.input_steps.get(qubit)) is not None:
                matrices[step] = np.reshape(target_matrix(gate), (2, 2)) @ matrices[step]
        steps = self.static.steps._replace(matrices=matrices.reshape(-1, 4))
        return self.static._replace(steps=steps)

    @cached_property
    def light_cone(self) -> LightCone:
        """It holds for all edits on any input, since those come after the input's steps."""
        return light_cone(self.static.steps, self.static.outcomes.is_read)

    def has_room_for(self, edit: Edit) -> bool:
        return edit.gate is None or self._qubits.issuperset(edit.gate.qubits)

    def lower_edits(self, edits: Sequence[Edit]) -> tuple[Array, StepEdits, StepList]:
        """Their keys, the edits, and the pool of steps that they refer to."""
        placed = self._editable.place(edits)
        pool, bounds = lower(placed.replacements)
        start, resume = self._step_of[placed.starts], self._step_of[placed.resumes]
        lowered = StepEdits(start, resume, bounds[placed.choices], bounds[placed.choices + 1])
        return placed.keys, lowered, pool


@lru_cache(maxsize=4)
def lowered(circuit: Circuit, takes_inputs: bool) -> LoweredCircuit:
    """Each engine that is asked, and each row of a suite, needs the same one."""
    return LoweredCircuit(circuit, takes_inputs)
