"""What an engine for wide circuits is: it runs steps, and starts a mutant where its edit is."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.compaction import compact
from quantum_transforms.circuit.deferral import defer
from quantum_transforms.circuit.edit import Change, Edit
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.engines.protocol import (
    CannotSimulateError,
    CircuitEngine,
    RowCircuit,
    Simulated,
)
from quantum_transforms.engines.wide.light_cone import unseen_edits
from quantum_transforms.engines.wide.lowered import StaticCircuit, lowered
from quantum_transforms.engines.wide.steps import StepEdits, StepList
from quantum_transforms.kernels.words import WORD
from quantum_transforms.stats.comparisons import ComparisonOptions
from quantum_transforms.stats.distribution import Distribution
from quantum_transforms.verdicts.observation import Observation

_NOISE = "it has noise"
_MOST_BITS_OF_SHOTS = 2**31


class WideEngine(CircuitEngine):
    """A mutant that is no single edit is simulated whole, as by any `CircuitEngine`."""

    def __init__(self, tested: RowCircuit) -> None:
        if tested.noise.model != "none":
            raise CannotSimulateError(_NOISE)
        self._lowered = lowered(tested.circuit, bool(tested.preparation))
        self.static = self._lowered.prepared(tested.preparation)
        super().__init__(tested)

    @classmethod
    def warm_up(cls) -> None:
        # The one has few outcomes, and the other too many to list.
        for size in (1, 40):
            circuit = Circuit.build(size, 0, [Gate("h", (qubit,)) for qubit in range(size)])
            tested = RowCircuit(circuit, ComparisonOptions(1, 0.5, 0), seconds_to_beat=1e-3)
            edits = [
                Edit(0, size, False, Gate("ry", (0,), (angle,))) for angle in (1e-7, 1e-3, 1.0)
            ]
            with suppress(CannotSimulateError):
                cls(tested).distributions(edits)

    @classmethod
    def simulate(cls, circuit: Circuit) -> Distribution:
        if circuit.is_noisy:
            raise CannotSimulateError(_NOISE)
        return cls.simulate_static(StaticCircuit.of(defer(compact(circuit).circuit)))

    @classmethod
    @abstractmethod
    def simulate_static(cls, static: StaticCircuit) -> Distribution: ...

    @abstractmethod
    def _simulate_control(self) -> Distribution:
        """Of `static`. Raises `CannotSimulateError`."""

    @abstractmethod
    def _compare_edits(self, keys: Array, edits: StepEdits, pool: StepList) -> Observation:
        """The edits are sorted by their start."""

    @abstractmethod
    def _simulate_edit(self, edit: StepEdits, pool: StepList) -> Distribution:
        """`edit` has one row, and `_compare_edits` has taken it."""

    def compare(self, changes: Sequence[Change]) -> Observation:
        edits = {index: each for index, each in enumerate(changes) if self._is_edit(each)}
        if len(edits) == len(changes) > 0:
            return self._compare_in_any_order(changes)
        seen = Observation.blank(len(changes), self.tested.circuit.width)
        if edits:
            seen.put(list(edits), self._compare_in_any_order(list(edits.values())))
        others = [index for index in range(len(changes)) if index not in edits]
        seen.put(others, super().compare([changes[index] for index in others]))
        return seen

    def distributions(self, changes: Sequence[Change]) -> list[Simulated | None]:
        seen, found = self.compare(changes), list[Simulated | None]()
        for index, change in enumerate(changes):
            if not seen.engines[index]:
                found.append(None)
            elif self._is_edit(change):
                mutant = self._simulate_edit(*self._lower([change])[1:])
                found.append(Simulated(mutant, float(seen.comparisons.distances[index])))
            else:
                found += super().distributions([change])
        return found

    def _is_edit(self, change: Change) -> bool:
        return isinstance(change, Edit) and self._lowered.has_room_for(change)

    def _compare_in_any_order(self, changes: Sequence[Change]) -> Observation:
        keys, edits, pool = self._lower(changes)
        order = np.argsort(edits.start, kind="stable")
        return self._compare_edits(keys[order], edits.take(order), pool).take(np.argsort(order))

    def _lower(self, changes: Sequence[Change]) -> tuple[Array, StepEdits, StepList]:
        """An edit that no measurement can see becomes one that changes nothing, at the very end."""
        keys, edits, pool = self._lowered.lower_edits([c for c in changes if isinstance(c, Edit)])
        unseen = unseen_edits(self.static.steps, pool, edits, self._lowered.light_cone)
        edits.start[unseen] = edits.resume[unseen] = self.static.num_steps
        edits.last[unseen] = edits.first[unseen]
        return keys, edits, pool


def check_shots(shots: int, bits: int) -> None:
    """Where outcomes cannot be listed, all the shots of a mutant are held at once."""
    if shots * max(bits, 2 * WORD) > _MOST_BITS_OF_SHOTS:
        most = _MOST_BITS_OF_SHOTS // max(bits, 2 * WORD)
        raise CannotSimulateError(f"its outcomes cannot be listed, so at most {most:,} shots fit")
