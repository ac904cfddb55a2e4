"""What is proved the same on all inputs is so, by Qiskit's Statevector."""

from random import Random

import numpy as np
import pytest

from quantum_transforms.cases.inputs import preparation, prepared
from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.circuit.synthesis import in_basic_gates
from quantum_transforms.engines.wide.classical import NO_INPUT, showing_inputs
from quantum_transforms.engines.wide.proofs import same_on_all_inputs
from tests.engines.test_statevector import every_edit
from tests.support import reference
from tests.support.circuits import parse, random_circuit, random_dynamic_circuit
from tests.support.wide import adder


def shows_on_a_random_input(circuit, inputs, edits):
    random = Random(1)
    turns = [Gate("u3", (q,), (random.uniform(1, 2), random.uniform(1, 2), 0)) for q in inputs]

    def outcomes(whole):
        return reference.distribution(whole.with_operations((*turns, *whole.operations)))

    control = outcomes(circuit)
    return [reference.distance(outcomes(edit.apply(circuit)), control) > 1e-9 for edit in edits]


@pytest.mark.parametrize("seed", range(8))
def test_nothing_that_an_input_shows_is_proved(seed):
    names = "x cx cx ccx ccx swap cswap t cz h".split()
    circuit = random_circuit(seed, 5, 10, names) if seed < 6 else random_dynamic_circuit(seed, 3, 5)
    edits, inputs = every_edit(circuit), range(1 + seed % 3)
    proofs = same_on_all_inputs(circuit, inputs, edits)
    proved = [edit for edit, is_proved in zip(edits, proofs, strict=True) if is_proved]
    assert len(proved) > 10
    assert not any(shows_on_a_random_input(circuit, inputs, proved))


@pytest.mark.parametrize("seed", range(4))
def test_a_classical_circuit_is_decided_and_the_input_that_is_named_shows_it(seed):
    circuit = (
        random_circuit(seed, 5, 10, "x cx ccx cswap t cz".split()) if seed else parse(adder(2))
    )
    edits, inputs = every_edit(circuit), range(1, 5)
    found = showing_inputs(circuit, inputs, edits)
    assert [each != NO_INPUT for each in found] == shows_on_a_random_input(circuit, inputs, edits)
    for edit, letters in [pair for pair in zip(edits, found, strict=True) if pair[1]][::5]:
        both = (
            prepared(each, preparation(inputs, letters)) for each in (circuit, edit.apply(circuit))
        )
        assert reference.distance(*map(reference.distribution, both)) > 1e-6


def test_a_difference_on_one_input_of_very_many_is_not_proved_away():
    circuit = Circuit.build(101, 0, [Gate("mcx", tuple(range(101)))])
    edits = [Edit(0, 0, True, None), Edit(1, 1, False, Gate("cx", (100, 0)))]
    assert not same_on_all_inputs(circuit, range(100), edits).any()


def test_phases_are_proved_unseen_among_toffoli_gates_that_are_spelled_out():
    whole = parse(adder(2))
    gates = [part for gate in whole.gates for part in in_basic_gates(gate)]
    circuit = whole.with_operations((*gates, *whole.operations[whole.body_length :]))
    edits, inputs = Random(1).sample(every_edit(circuit), 250), range(1, 5)
    proved = same_on_all_inputs(circuit, inputs, edits)
    is_same = ~np.array(shows_on_a_random_input(circuit, inputs, edits))
    assert not (proved & ~is_same).any()
    assert proved.sum() > 0.8 * is_same.sum() > 40
