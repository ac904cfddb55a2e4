"""What a user's circuit does, as matrices on wires. Unlike a flat circuit, it keeps every phase."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.errors import without_addresses

MOST_STEPS = 50_000
MOST_QUBITS_OF_A_STEP = 6

Wire = Hashable
Controls = tuple[tuple[Wire, int], ...]
"""Wires, and the value that each must have."""

_NOT, _SWAP = np.eye(2)[[1, 0]], np.eye(4)[[0, 2, 1, 3]]


class TooLongError(Exception):
    """The circuit has more than `MOST_STEPS` steps."""


class Step(NamedTuple):
    targets: tuple[Wire, ...]
    """The most significant first."""
    controls: Controls
    action: bytes | str
    """The bytes of a complex matrix, or the name of something that has none, such as noise."""

    @property
    def wires(self) -> tuple[Wire, ...]:
        return (*self.targets, *(wire for wire, _ in self.controls))


class Trace:
    """A measurement copies its qubit to a new wire, and a reset swaps it with one.

    So every step can be undone, and what two traces share at either end cannot hide a difference.
    """

    def __init__(self) -> None:
        self.qubits: list[Wire] = []
        self.steps: list[Step] = []
        self.phase = 1 + 0j
        self.readout: list[str] = []
        """What is computed from the final state, where the circuit itself says so."""
        self.new_wires = Counter[Hashable]()
        """How many each classical bit, and each qubit that is reset, has had."""

    def apply(self, matrix: Any, targets: Sequence[Wire], controls: Controls = ()) -> None:
        entries = np.asarray(matrix, complex).reshape(2 ** len(targets), 2 ** len(targets))
        if not targets and not controls:
            self.phase *= entries.item()
        elif targets or entries.item() != 1:
            # Adding zero turns -0.0 into 0.0, so that equal matrices have equal bytes.
            self._add(Step(tuple(targets), controls, (entries + 0).tobytes()))

    def apply_unknown(self, name: str, wires: Sequence[Wire], controls: Controls = ()) -> None:
        self._add(Step(tuple(wires), controls, without_addresses(name)))

    def measure(self, qubit: Wire, bit: Hashable, controls: Controls = ()) -> None:
        self.new_wires["bit", bit] += 1
        self.apply(_NOT, [self.wire_of(bit)], (*controls, (qubit, 1)))

    def reset(self, qubit: Wire, controls: Controls = ()) -> None:
        self.new_wires["reset", qubit] += 1
        self.apply(_SWAP, [qubit, ("reset", qubit, self.new_wires["reset", qubit])], controls)

    def wire_of(self, bit: Hashable) -> Wire:
        """The one that has the bit's latest value."""
        return "bit", bit, self.new_wires["bit", bit]

    def _add(self, step: Step) -> None:
        if len(self.steps) >= MOST_STEPS:
            raise TooLongError
        self.steps.append(step)


Snapshot = Callable[[Trace], None]
"""A circuit as it was at one moment. Taking one is quick; the work is in filling a trace."""


def generic_value(parameter: str) -> float:
    """Two circuits that agree at a value drawn at random agree at all, but for a chance of zero."""
    return Random(parameter).uniform(0.1, 3)
