"""A circuit in a static form that has room for any edit, and where each edit goes in it."""

from collections.abc import Collection, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.compaction import compact
from quantum_transforms.circuit.deferral import StaticOperation, defer, is_relabelled
from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.model import Circuit, Gate, on_qubits, qubits_of
from quantum_transforms.circuit.noise import NOISELESS, Noise


class PlacedEdits(NamedTuple):
    """Each edit has the replacement of its choice in place of the operations `start:resume`."""

    keys: Array
    starts: Array
    resumes: Array
    choices: Array
    replacements: list[list[StaticOperation]]


class EditableCircuit:
    """The `preparation` gates come first, and take no noise and no edit.

    An edit may act on `qubits`: those that the circuit uses, and the `idle` ones asked for.
    """

    def __init__(
        self,
        circuit: Circuit,
        noise: Noise = NOISELESS,
        preparation: Sequence[Gate] = (),
        idle: Collection[int] = (),
    ) -> None:
        self._circuit, self._noise = circuit, noise
        noisy = [noise.around(operation) for operation in circuit.operations]
        prepared = circuit.with_operations(chain(preparation, *noisy))
        self.whole, self._number_of = compact(prepared, idle)
        self.qubits = self._number_of.keys()
        self.deferred = defer(self.whole, editable=True)
        starts = accumulate(map(len, noisy[: circuit.body_length]), initial=len(preparation))
        marks = [self.deferred.marks[index] for index in starts]
        self.starts = np.array([index for index, _ in marks])
        """Where each operation of the circuit starts among the deferred ones."""
        self._wirings = [wiring for _, wiring in marks]

    def place(self, edits: Sequence[Edit]) -> PlacedEdits:
        replacements: list[list[StaticOperation]] = []
        known: dict[Gate | None, int] = {}
        columns: list[int] = []
        wiring, site, swap = None, -1, list[Gate]()
        for key, at, removes, gate in edits:
            if at != site:
                site = at
                if self._wirings[at] is not wiring:
                    wiring, known = self._wirings[at], {}
                swap = self._relabelled_swap(at)
            if removes and swap:
                choice = len(replacements)
                replacements.append(self._on_wires(at, gate, swap))
            elif (choice := known.get(gate, -1)) < 0:
                choice = known[gate] = len(replacements)
                replacements.append(self._on_wires(at, gate, []))
            columns += (key, at, removes, choice)
        keys, ats, removals, choices = np.array(columns, np.int64).reshape(-1, 4).T.copy()
        starts, resumes = self.starts[ats], self.starts[ats + removals]
        return PlacedEdits(keys, starts, resumes, choices, replacements)

    def _relabelled_swap(self, at: int) -> list[Gate]:
        """What follows is wired as if this swap took place, so an edit must undo that."""
        operations = self._circuit.operations
        if at < len(operations) and is_relabelled(operations[at]):
            return [Gate("swap", qubits_of(operations[at]))]
        return []

    def _on_wires(self, at: int, gate: Gate | None, after: list[Gate]) -> list[StaticOperation]:
        operations: list[Any] = [*(self._noise.around(gate) if gate else ()), *after]
        if len(self.qubits) < self._circuit.num_qubits:
            operations = [on_qubits(each, self._number_of) for each in operations]
        if self._wirings[at].moment or (gate and gate.condition):
            operations = [part for each in operations for part in self._wirings[at].translate(each)]
        return operations
