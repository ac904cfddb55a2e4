"""What an engine is: can it run this circuit, at what cost, and how do these mutants compare?"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import inf
from typing import ClassVar, NamedTuple

from quantum_transforms.branches.protocol import Job
from quantum_transforms.branches.registry import DEFAULT_BRANCHES, BranchSpec
from quantum_transforms.cases.inputs import prepared
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.model import Circuit, Gate, touched_qubits
from quantum_transforms.circuit.noise import NOISELESS, Noise
from quantum_transforms.engines.cost import Cost, cost_of_a_verdict
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import DENSE_QUBITS
from quantum_transforms.seeds import derive_seed
from quantum_transforms.stats.comparisons import ComparisonOptions
from quantum_transforms.stats.distribution import Distribution, listed_distance
from quantum_transforms.verdicts.observation import Observation, observe_distributions

WIDEST_ADDED_GATE = 3


class CannotSimulateError(ProgramError):
    """An engine cannot be exact on a circuit. The message is a phrase that says why."""


class RowCircuit(NamedTuple):
    """A circuit as one row of a suite tests it."""

    circuit: Circuit
    """As the mutants change it: with no noise, and no input prepared."""
    options: ComparisonOptions
    noise: Noise = NOISELESS
    preparation: tuple[Gate, ...] = ()
    """The gates that prepare the row's input."""
    branch: BranchSpec = DEFAULT_BRANCHES[0]
    """The one that gate mutants belong to."""
    dense_qubits: int = DENSE_QUBITS
    """The most that a simulator may hold the whole state of."""
    seconds_to_beat: float = inf
    """What a mutant costs on another engine. One that finds itself slower may refuse at once."""

    @property
    def num_qubits(self) -> int:
        """Those that gates act on."""
        return len(touched_qubits((*self.preparation, *self.circuit.gates)))

    @property
    def is_wide(self) -> bool:
        """Whether its whole state is too large to hold."""
        # Counting takes a pass over the gates, which a narrow register is spared.
        if self.circuit.num_qubits <= self.dense_qubits:
            return False
        return min(self.num_active, self.num_qubits + WIDEST_ADDED_GATE) > self.dense_qubits

    @property
    def num_active(self) -> int:
        """Those that it or a mutant may act on. A qubit that is only measured is among them."""
        return len(touched_qubits(self.preparation).union(self.circuit.active_qubits))

    @property
    def cost_of_a_verdict(self) -> float:
        return cost_of_a_verdict(self.options.shots, self.circuit.width)

    def as_run(self, change: Change | None) -> Circuit:
        """A mutant, or the control, with its noise and its input."""
        changed = change.apply(self.circuit) if change else self.circuit
        return prepared(self.noise.apply(changed), self.preparation)

    def job(self, change: Change | None) -> Job:
        seed = derive_seed(self.options.seed, change and change.key)
        return Job(self.as_run(change), self.options.shots, seed, dense_qubits=self.dense_qubits)


class Simulated(NamedTuple):
    """A mutant's distribution, and its distance from the control. That is NaN if unknown."""

    distribution: Distribution
    distance: float


class Engine(ABC):
    """Compares the gate mutants of one circuit with their control, on one row.

    Making one raises `CannotSimulateError` if it cannot run the control. It may still leave single
    mutants to the other engines of the table.
    """

    takes_every_edit: ClassVar[bool] = False
    """Whether it leaves no change of one gate to the others, so that no framework is loaded."""
    is_audited: ClassVar[bool] = True
    """Whether each run checks it against the mutated branch."""

    def __init__(self, tested: RowCircuit) -> None:
        self.tested = tested

    @classmethod  # noqa: B027
    def warm_up(cls) -> None:
        """Does slow one-time work, such as compiling, so that it counts against no timeout."""

    @abstractmethod
    def cost(self) -> Cost: ...

    @abstractmethod
    def control(self) -> Distribution | None:
        """The distribution of the unchanged circuit, or None if it can only be run for shots."""

    @abstractmethod
    def compare(self, changes: Sequence[Change]) -> Observation:
        """A row for each mutant. That of a mutant which it leaves to the others stays blank."""

    @abstractmethod
    def distributions(self, changes: Sequence[Change]) -> list[Simulated | None]:
        """For the audit: what `compare` rests on. None where there is nothing of ours to check."""


class CircuitEngine(Engine):
    """An engine that simulates each mutant from the start. It needs only `name` and `simulate`."""

    name: ClassVar[str]
    """What records give as the `engine` of the mutated branch."""

    def __init__(self, tested: RowCircuit) -> None:
        super().__init__(tested)
        self._control = self._simulate_control()

    def _simulate_control(self) -> Distribution:
        return self.simulate(self.tested.as_run(None))

    @classmethod
    @abstractmethod
    def simulate(cls, circuit: Circuit) -> Distribution:
        """The exact distribution of the outcomes. Raises `CannotSimulateError` if it has none.

        The circuit may have noise, conditions, idle qubits and `outputs`.
        """

    def cost(self) -> Cost:
        return cost_of_dense_runs(self.tested)

    def control(self) -> Distribution:
        return self._control

    def compare(self, changes: Sequence[Change]) -> Observation:
        options = self.tested.options
        seen = Observation.blank(len(changes), self.tested.circuit.width)
        for index, change in enumerate(changes):
            if mutant := self._simulate_or_leave(change):
                one = observe_distributions(self._control, mutant, options, change.key, self.name)
                seen.put([index], one)
        return seen

    def distributions(self, changes: Sequence[Change]) -> list[Simulated | None]:
        mutants = map(self._simulate_or_leave, changes)
        return [
            Simulated(mutant, listed_distance(mutant, self._control)) if mutant else None
            for mutant in mutants
        ]

    def _simulate_or_leave(self, change: Change) -> Distribution | None:
        try:
            return self.simulate(self.tested.as_run(change))
        except CannotSimulateError:
            return None


def cost_of_dense_runs(tested: RowCircuit) -> Cost:
    """Of a simulator that holds the whole state, and runs each mutant from the start."""
    wires = tested.num_qubits if tested.noise.model == "none" else 2 * tested.num_qubits
    seconds = 1e-3 + len(tested.circuit.operations) * (2e-5 + 1e-9 * 2 ** min(wires, 24))
    return Cost(seconds, tested.cost_of_a_verdict + seconds)
