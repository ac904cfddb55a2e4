"""Which mutants no test could kill, so that no test need be run on them."""

from collections.abc import Sequence
from random import Random

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.branches.protocol import ImportedCircuit
from quantum_transforms.cases.row import parse_row
from quantum_transforms.circuit.edit import Change
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.scoring.input_search import Binding, InputSearch, random_state
from quantum_transforms.settings import Settings
from quantum_transforms.stats.histogram import SAME


def find_equivalent(
    imported: ImportedCircuit,
    inputs: Sequence[int] | None,
    edits: Sequence[Change],
    settings: Settings,
) -> tuple[Array, Array]:
    """Each mutant's distance on the input of all zeros, and whether it is equivalent.

    The tests of a circuit that does not measure can look at its state, so there a phase counts:
    it is measured in random bases.
    """
    circuit, everything = imported.circuit, imported.circuit.active_qubits
    inputs = (() if imported.is_measured else everything) if inputs is None else inputs
    row = parse_row({"circuit.path": "marked", "circuit.inputs": list(inputs) or None})
    try:
        distances = InputSearch([Binding(circuit)], row, settings).compare(edits, ()).distances
        if not imported.is_measured:
            body, states = circuit.body_length, random_state(everything, Random(settings.seed))
            # The inverse of a state's preparation measures along that state.
            turns = [
                each._replace(params=(-each.params[0], 0.0, -each.params[1])) for each in states
            ]
            circuit = circuit.with_operations(
                [*circuit.operations[:body], *turns, *circuit.operations[body:]]
            )
        unseen = np.flatnonzero(distances < SAME)
        search = InputSearch([Binding(circuit)], row, settings)
        open_edits = [edits[index] for index in unseen.tolist()]
        is_same_on_zeros = search.compare(open_edits, ()).distances < SAME
        differs = ~is_same_on_zeros | search.differs_on_some_input(open_edits)
    except CannotSimulateError:
        return np.full(len(edits), np.nan), np.zeros(len(edits), bool)
    equivalent = np.zeros(len(edits), bool)
    equivalent[unseen] = ~differs
    return distances, equivalent
