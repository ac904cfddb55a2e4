"""What a branch is asked, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from quantum_transforms.branches.routes import TRANSLATED, Exported, Probe, Route
from quantum_transforms.circuit.deferral import Deferred, defer, most_wires
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.program import Register

_SCRIPT = """\
from {0} import {1}
from quantum_transforms import Job
from quantum_transforms.circuit.model import Barrier, Channel, Circuit, Clause, Gate, Measure, Reset


def run(shots, seed):
    operations = (
{4}    )
    return {1}().run(Job(Circuit({2}, {3}, operations), shots, seed)).histogram.likeliest()"""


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
    double_precision: bool = True
    """If not, an outcome may be off by a thousandth of the largest probability."""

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
        return search.textbook_circuit()

    def routes(self) -> Mapping[str, Route]:
        """Its ways to run a program in the differential pipeline. Without any, `run` is the one."""
        return {}

    def route_names(self) -> list[str]:
        return list(dict.fromkeys([TRANSLATED, *self.routes()]))

    def run_route(self, name: str, probe: Probe) -> Result | Exported:
        if name not in self.routes():
            return self.run(Job(probe.circuit, probe.shots, probe.seed))
        found = self.routes()[name].run(probe)
        if isinstance(found, str):
            raise UnsupportedError(found)
        if isinstance(found, tuple):
            return Exported(*found)
        histogram = Histogram.of(found)
        return Result(histogram, f"{self.name}-{name}", exact=histogram.weights.dtype.kind == "f")

    def route_script(self, name: str, probe: Probe) -> str:
        """Python that defines `run(shots, seed)`. Without a route of its own, it needs us too."""
        if name in self.routes():
            return self.routes()[name].script(probe)
        kind = type(self)
        operations = "".join(f"        {operation!r},\n" for operation in probe.circuit.operations)
        return _SCRIPT.format(
            kind.__module__,
            kind.__name__,
            probe.circuit.num_qubits,
            probe.circuit.num_clbits,
            operations,
        )


def without_noise(probe: Probe) -> Circuit:
    if probe.circuit.is_noisy:
        raise UnsupportedError("Noise has no place in OpenQASM, or in an optimiser.")
    return probe.circuit


def as_written(probe: Probe) -> tuple[Register, ...]:
    """The classical registers of a program that an importer can be given."""
    without_noise(probe)
    if probe.not_for_importers:
        raise UnsupportedError(probe.not_for_importers)
    return probe.clbits


def static_form(circuit: Circuit, most_noisy_wires: int) -> Deferred | None:
    """The circuit with its measurements deferred, or None if that is too wide to be run exactly."""
    deferred = defer(circuit)
    most = most_noisy_wires if circuit.is_noisy else most_wires(circuit)
    return deferred if deferred.num_wires <= most else None
