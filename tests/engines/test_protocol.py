"""Every engine keeps the protocol, and the choice among them loses no mutant."""

from collections import Counter
from math import prod
from typing import NamedTuple

import numpy as np
import pytest

from quantum_transforms.circuit.edit import Edit, Rewrite, change_between
from quantum_transforms.circuit.gates import target_matrix
from quantum_transforms.circuit.model import Barrier, Circuit, Gate, Measure, Reset
from quantum_transforms.circuit.noise import NOISELESS, Noise
from quantum_transforms.engines import selection
from quantum_transforms.engines.conformance import assert_engine_conforms
from quantum_transforms.engines.cost import Cost
from quantum_transforms.engines.framework import FrameworkEngine
from quantum_transforms.engines.protocol import CannotSimulateError, CircuitEngine, RowCircuit
from quantum_transforms.engines.selection import ChosenEngine
from quantum_transforms.engines.statevector.exact import ExactEngine
from quantum_transforms.engines.statevector.sweep_engine import SweepEngine
from quantum_transforms.engines.table import ENGINES, EngineEntry
from quantum_transforms.stats.comparisons import (
    FAILS_ON_SHOTS,
    MISFITS,
    OTHER_TOP,
    SHOWS_RULED_OUT,
    ComparisonOptions,
)
from quantum_transforms.stats.histogram import Histogram


@pytest.mark.parametrize("entry", ENGINES, ids=lambda entry: entry.target)
def test_every_engine_of_the_table_conforms(entry):
    refused = assert_engine_conforms(entry.load())
    assert entry.choice not in ("statevector", "native") or not refused


class Product(NamedTuple):
    """Independent bits, whose outcomes are never listed."""

    chances: tuple

    @property
    def width(self):
        return len(self.chances)

    def probability(self, outcome):
        return prod(
            p if bit == "1" else 1 - p for bit, p in zip(outcome, self.chances, strict=True)
        )

    def sample(self, shots, seed):
        bits = np.random.default_rng(seed).random((shots, self.width)) < self.chances
        return Histogram.of(Counter("".join(map(str, row)) for row in bits.astype(int)))

    def listed(self):
        return None


class ProductEngine(CircuitEngine):
    name = "product"

    def cost(self):
        return Cost(1e-6, 1e-6)

    @classmethod
    def simulate(cls, circuit):
        if circuit.is_dynamic or circuit.is_noisy or circuit.outputs:
            raise CannotSimulateError("it is not plain")
        if any(len(gate.qubits) > 1 for gate in circuit.gates):
            raise CannotSimulateError("it may entangle")
        states = np.tile([1 + 0j, 0], (circuit.num_qubits, 1))
        for gate in circuit.gates:
            states[gate.qubits] = np.reshape(target_matrix(gate), (2, 2)) @ states[gate.qubits]
        chances = [0.0] * circuit.num_clbits
        for measure in circuit.operations[circuit.body_length :]:
            chances[measure.clbit] = round(abs(states[measure.qubit, 1]) ** 2, 12)
        return Product(tuple(chances))


def test_an_engine_may_refuse_circuits_and_list_no_outcomes():
    refused = assert_engine_conforms(ProductEngine)
    assert "one qubit" not in refused
    assert "one qubit, with readout noise" in refused


class DropsT(ExactEngine):
    @classmethod
    def simulate(cls, circuit):
        kept = (each for each in circuit.operations if getattr(each, "name", "") != "t")
        return super().simulate(circuit.with_operations(kept))


class IgnoresNoise(ExactEngine):
    def __init__(self, tested):
        super().__init__(tested)
        self._control = self.simulate(tested._replace(noise=NOISELESS).as_run(None))


class SeesNoTop(SweepEngine):
    def compare(self, changes):
        seen = super().compare(changes)
        seen.comparisons.flags[:] &= ~OTHER_TOP
        return seen


class TakesNothing(ExactEngine):
    def _simulate_or_leave(self, change):
        return None


@pytest.mark.parametrize(
    ("engine", "words"),
    [
        (DropsT, "probabilities of|at distance"),
        (IgnoresNoise, " noise: the probabilities of the control"),
        (SeesNoTop, "OTHER_TOP"),
        (TakesNothing, "compares no mutant"),
    ],
)
def test_the_assertion_catches_a_wrong_engine(engine, words):
    with pytest.raises(AssertionError, match=words):
        assert_engine_conforms(engine)


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("cu1", lambda gate: gate._replace(name="crz")),
        ("u2", lambda gate: gate._replace(params=gate.params[::-1])),
        ("rccx", lambda gate: gate._replace(name="ccx")),
        ("c4x", lambda gate: gate._replace(qubits=gate.qubits[::-1])),
    ],
)
def test_the_assertion_catches_a_mistake_in_a_rare_gate(name, mistake):
    class Mistaken(ExactEngine):
        @classmethod
        def simulate(cls, circuit):
            steps = (
                mistake(o) if getattr(o, "name", "") == name else o for o in circuit.operations
            )
            return super().simulate(circuit.with_operations(steps))

    with pytest.raises(AssertionError, match="Mistaken is wrong on"):
        assert_engine_conforms(Mistaken)


class ProductEntry(EngineEntry):
    def load(self):
        return ProductEngine


@pytest.fixture
def with_products(monkeypatch):
    monkeypatch.setattr(selection, "ENGINES", [ProductEntry("product", ""), *ENGINES])


def flat(size):
    """Each outcome with a 0 on the last qubit is as likely as any other."""
    circuit = Circuit(
        size,
        size,
        (*(Gate("h", (q,)) for q in range(size - 1)), *(Measure(q, q) for q in range(size))),
    )
    return RowCircuit(circuit, ComparisonOptions(shots=256, alpha=1e-3, seed=1))


def added(tested, *gates):
    return [Edit(key, tested.circuit.body_length, False, gate) for key, gate in enumerate(gates)]


@pytest.mark.usefixtures("with_products")
def test_outcomes_of_a_wide_flat_state_are_not_taken_for_impossible():
    tested = flat(50)
    changes = added(tested, Gate("z", (0,)), Gate("h", (0,)), Gate("x", (49,)))
    same, biased, ruled_out = ChosenEngine(tested, "auto").compare(changes).comparisons.flags
    assert (same, biased & FAILS_ON_SHOTS, ruled_out & SHOWS_RULED_OUT) == (
        0,
        MISFITS,
        SHOWS_RULED_OUT,
    )


@pytest.mark.usefixtures("with_products")
def test_a_mutant_that_an_engine_leaves_goes_to_the_next():
    tested = flat(2)
    changes = added(tested, Gate("x", (1,)), Gate("cx", (0, 1)))
    changes.append(Rewrite(2, changes[1].apply(tested.circuit)))
    seen = ChosenEngine(tested, "auto").compare(changes)
    assert seen.engines.tolist() == [b"product", b"sweep", b"stabilizer"]
    assert seen.comparisons.distances[1:] == pytest.approx([0.5, 0.5])
    assert ChosenEngine(tested, "product").compare(changes).engines.tolist() == [
        b"product",
        b"",
        b"",
    ]


def test_a_forced_engine_says_why_it_cannot_run_a_circuit():
    noisy = flat(13)._replace(noise=Noise("depolarizing"))
    assert type(ChosenEngine(noisy, "auto").first) is FrameworkEngine
    with pytest.raises(CannotSimulateError, match="noise on more than 11 qubits"):
        ChosenEngine(noisy, "statevector")
    with pytest.raises(CannotSimulateError, match="it has 40 qubits, and 24 fit"):
        ChosenEngine(flat(40), "statevector")


@pytest.mark.parametrize("choice", ["statevector", "sparse", "stabilizer", "mps"])
@pytest.mark.parametrize("gap", [0, 3, 4])
def test_a_gate_just_before_a_reset_changes_nothing(choice, gap):
    steps = (Reset(0), Gate("h", (0,)), Measure(0, 0), Barrier((0,)), Reset(0), Measure(0, 1))
    circuit = Circuit(1, 2, steps)
    mutant = circuit.with_operations((*steps[:gap], Gate("x", (0,)), *steps[gap:]))
    engine = ChosenEngine(RowCircuit(circuit, ComparisonOptions(8, 1e-3, 1)), choice)
    seen = engine.compare([change_between(0, circuit, mutant)])
    assert seen.comparisons.distances == pytest.approx([0])
