"""A change of one gate: the whole description of a gate mutant."""

from typing import NamedTuple

from quantum_transforms.circuit.model import Barrier, Circuit, Gate, Reset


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


class Rewrite(NamedTuple):
    """A mutant that is no single edit, and so is given whole."""

    key: int
    circuit: Circuit

    def apply(self, _original: Circuit) -> Circuit:
        return self.circuit


Change = Edit | Rewrite


def change_between(key: int, original: Circuit, mutant: Circuit) -> Change:
    """An `Edit` if the mutant differs in one gate, which lets the sweep take it."""
    old, new = original.operations, mutant.operations
    at = next(
        (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b),
        min(len(old), len(new)),
    )
    gate = new[at] if at < len(new) and len(new) >= len(old) else None
    removes = len(new) <= len(old)
    # The sweep has no room for a gate that follows a measurement which it takes to be final.
    if at > original.body_length or (removes and not (at < len(old) and isinstance(old[at], Gate))):
        return Rewrite(key, mutant)
    # Nor for one before a reset, which spends no wire on a qubit whose value is known.
    if isinstance(next((each for each in old[at:] if not isinstance(each, Barrier)), None), Reset):
        return Rewrite(key, mutant)
    edit = Edit(key, at, removes, gate if isinstance(gate, Gate) else None)
    return edit if edit.apply(original) == mutant else Rewrite(key, mutant)
