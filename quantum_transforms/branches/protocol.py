"""What a branch is asked, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from quantum_transforms.cases.row import Grover
from quantum_transforms.circuit.deferral import Deferred, defer
from quantum_transforms.circuit.gates import controlled_x
from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.circuit.model import Barrier, Circuit, Gate, Operation

_MOST_DEFERRED_WIRES = 20


class UnsupportedError(Exception):
    """Raised by a branch to abstain. The message is the reason that the record gives."""


class Job(NamedTuple):
    """`circuit` has its noise in it. A branch that cannot be exact draws `shots` with `seed`."""

    circuit: Circuit
    shots: int
    seed: int
    output_format: str | None = None


class Result(NamedTuple):
    """Probabilities if `exact`, and otherwise counts. `engine` names what computed them."""

    histogram: Histogram
    engine: str
    exact: bool = True


class Branch(ABC):
    """A framework that runs circuits. It lives in a worker process, and is made once in each."""

    name: ClassVar[str]
    double_precision: ClassVar[bool] = True

    @abstractmethod
    def run(self, job: Job) -> Result:
        """Runs the circuit as it is, or raises `UnsupportedError`."""

    def run_batch(self, jobs: Sequence[Job]) -> list[Result]:
        """If this raises, each job is tried again alone."""
        return [self.run(job) for job in jobs]

    def warm_up(self) -> None:  # noqa: B027
        """Does slow one-time work, such as compiling, so that it counts against no timeout."""

    def grover(self, search: Grover) -> Circuit:
        """The search as the framework's own API builds it. By default, the textbook circuit."""
        qubits = tuple(range(len(search.marked_state)))
        barrier = [Barrier(qubits)] if search.barriers else []
        hadamards = [Gate("h", (qubit,)) for qubit in qubits]

        def reflection(state: str) -> list[Operation]:
            flips = [Gate("x", (qubit,)) for qubit in qubits if state[qubit] == "0"]
            return [*flips, hadamards[-1], controlled_x(qubits), hadamards[-1], *flips]

        oracle, about_zero = reflection(search.marked_state), reflection("0" * len(qubits))
        step = [*barrier, *oracle, *barrier, *hadamards, *about_zero, *hadamards]
        return Circuit.build(len(qubits), 0, [*hadamards, *step * search.iterations])


def static_form(circuit: Circuit, most_noisy_wires: int) -> Deferred | None:
    """The circuit with its measurements deferred, or None if that is too wide to be run exactly."""
    deferred = defer(circuit)
    most = most_noisy_wires if circuit.is_noisy else max(circuit.num_qubits, _MOST_DEFERRED_WIRES)
    return deferred if deferred.num_wires <= most else None
