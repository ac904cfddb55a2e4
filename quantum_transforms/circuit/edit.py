"""A change of one gate: the whole description of a gate mutant."""

from typing import NamedTuple

from quantum_transforms.circuit.model import Circuit, Gate


class Edit(NamedTuple):
    """Puts `gate`, if any, before the operation at `at`, and takes that one out if `removes`.

    `key` tells the edits of one circuit apart, and seeds this one's shots.
    """

    key: int
    at: int
    removes: bool
    gate: Gate | None

    def apply(self, circuit: Circuit) -> Circuit:
        before, after = circuit.operations[: self.at], circuit.operations[self.at + self.removes :]
        return circuit.with_operations(
            (*before, self.gate, *after) if self.gate else before + after
        )
