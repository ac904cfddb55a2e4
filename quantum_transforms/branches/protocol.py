"""What a branch is asked, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from quantum_transforms.branches.compilers.protocol import Compiler
from quantum_transforms.branches.routes import (
    TRANSLATED,
    Exported,
    Probe,
    Route,
    RouteKind,
    Structure,
)
from quantum_transforms.circuit.deferral import Deferred, defer, most_wires
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.program import Names, Parameters, Program, Register
from quantum_transforms.limits import DENSE_QUBITS, MAX_DENSE_QUBITS, Limits
from quantum_transforms.stats.histogram import Histogram

TOO_WIDE = "This route has no method that is quick on a wide circuit of this kind."

_SCRIPT = """\
from {module} import {name}
from quantum_transforms import Job
from quantum_transforms.circuit.model import Barrier, Channel, Circuit, Clause, Gate, Measure, Reset


def run(shots, seed):
    operations = (
{operations}    )
    job = Job(Circuit({qubits}, {clbits}, operations), shots, seed)
    return {name}().run(job).histogram.likeliest()"""


class UnsupportedError(Exception):
    """Raised by a branch to abstain. The message is the reason that the record gives.

    Example:
        >>> import quantum_transforms as qt
        >>> class Quiet(qt.Branch):
        ...     name = "quiet"
        ...     def run(self, job):
        ...         raise qt.UnsupportedError("It runs nothing.")
        >>> qt.assert_branch_conforms(Quiet)
        Traceback (most recent call last):
        AssertionError: quiet abstains from everything
    """


class Job(NamedTuple):
    """What a branch is asked to run.

    Args:
        circuit: With its noise and its input in it.
        shots: How many to draw, if the branch cannot be exact.
        seed: For those shots.
        output_format: The row's `circuit.output_format`.
        dense_qubits: The most qubits whose whole state the branch may hold in memory.
        structure: Given for a circuit that is too wide for that.
        fewest_shots: If given, so few will do where `shots` would take long.
        is_optional: Whether it should abstain rather than take long even for those.

    Example:
        >>> import quantum_transforms as qt
        >>> from quantum_transforms.circuit.model import Circuit, Gate
        >>> job = qt.Job(Circuit.build(1, 0, [Gate("x", (0,))]), shots=100, seed=1)
        >>> [type(each).__name__ for each in job.circuit.operations]
        ['Gate', 'Measure']
    """

    circuit: Circuit
    shots: int
    seed: int
    output_format: str | None = None
    dense_qubits: int = DENSE_QUBITS
    structure: Structure = Structure()
    fewest_shots: int | None = None
    is_optional: bool = False


class Result(NamedTuple):
    """What a branch answers.

    Args:
        histogram: Probabilities if `exact`, and otherwise counts.
        engine: Names what computed them, for the record.
        exact: Whether they are probabilities.

    Example:
        >>> import quantum_transforms as qt
        >>> counts = qt.Result(qt.Histogram.of({"0": 48, "1": 52}), "my-sampler", exact=False)
        >>> counts.histogram.total
        100.0
    """

    histogram: Histogram
    engine: str
    exact: bool = True


class ImportedCircuit(NamedTuple):
    """A user's circuit in flat form."""

    framework: str
    circuit: Circuit
    is_measured: bool
    names: Names = Names()

    @property
    def program(self) -> Program:
        return Program(self.circuit, self.names, is_measured=self.is_measured)


class Branch(ABC):
    """A framework that runs circuits. A subclass needs only `name` and `run`.

    It lives in a worker process, and is made once in each, with no arguments.

    Example:
        >>> import quantum_transforms as qt
        >>> from quantum_transforms.circuit.model import Circuit, Gate
        >>> class Zeros(qt.Branch):
        ...     name = "zeros"
        ...     def run(self, job):
        ...         if job.circuit.gates:
        ...             raise qt.UnsupportedError("It has no gates.")
        ...         zeros = "0" * job.circuit.num_clbits
        ...         return qt.Result(qt.Histogram.of({zeros: 1.0}), "nothing")
        >>> Zeros().run(qt.Job(Circuit.build(2, 0, []), shots=1, seed=0)).histogram.top()
        '00'
    """

    name: ClassVar[str]
    double_precision: bool = True
    """If not, an outcome may be off by a thousandth of the largest probability."""
    takes_wide_circuits: bool = False
    """If not, it abstains unasked from a circuit of more qubits than the job's `dense_qubits`."""

    @abstractmethod
    def run(self, job: Job) -> Result:
        """Returns the result of the `job`, run as it is, or raises `UnsupportedError`."""

    def run_batch(self, jobs: Sequence[Job]) -> list[Result]:
        """Returns a result for each of the `jobs`. If this raises, each is tried again alone."""
        return [self.run(job) for job in jobs]

    def warm_up(self) -> None:  # noqa: B027
        """Does slow one-time work, such as compiling, so that it counts against no timeout."""

    def grover(self, search: Grover) -> Circuit:
        """Returns the `search` as the framework builds it. By default, the textbook circuit."""
        return search.textbook_circuit()

    def import_circuit(
        self, given: object, limits: Limits, parameters: Parameters
    ) -> ImportedCircuit | None:
        """Reads a circuit that a user built in this framework, for `score_circuits` and pytest.

        Args:
            given: Any object.
            limits: Those of the run, to stop early at a circuit that is too large.
            parameters: By name, the values of its unbound parameters.

        Returns:
            The flat circuit, or None if `given` is not of this framework.

        Raises:
            ProgramError: If it is, and cannot be read.
        """
        return None

    def routes(self) -> Mapping[str, Route]:
        """Returns its ways to run a program in the differential pipeline. By default, `run`."""
        return {}

    def compiler(self) -> Compiler | None:
        """Returns its passes and simulation methods, which the differential pipeline tries too."""
        return None

    def route_names(self) -> list[str]:
        """Returns the names of the routes, with that of the plain simulator first."""
        return list(dict.fromkeys([TRANSLATED, *self.routes()]))

    def route_kind(self, name: str) -> RouteKind:
        """Returns what the route with that `name` tests."""
        if name == TRANSLATED:
            return RouteKind.SIMULATOR
        return self.routes()[name].kind if name in self.routes() else RouteKind.OTHER

    def run_route(self, name: str, probe: Probe) -> Result | Exported:
        """Returns what the route with that `name` makes of the program in `probe`."""
        if name not in self.routes():
            job = Job(probe.circuit, probe.shots, probe.seed, dense_qubits=MAX_DENSE_QUBITS)
            if probe.structure is None:
                return self.run(job)
            if not self.takes_wide_circuits:
                raise UnsupportedError(TOO_WIDE)
            return self.run(job._replace(dense_qubits=DENSE_QUBITS, structure=probe.structure))
        found = self.routes()[name].run(probe)
        if isinstance(found, str):
            raise UnsupportedError(found)
        if isinstance(found, tuple):
            return Exported(*found)
        histogram = Histogram.of(found)
        return Result(histogram, f"{self.name}-{name}", exact=histogram.weights.dtype.kind == "f")

    def route_script(self, name: str, probe: Probe) -> str:
        """Returns Python whose `run(shots, seed)` takes the `probe` by the route of that `name`."""
        if name in self.routes():
            return self.routes()[name].script(probe)
        kind = type(self)
        operations = "".join(f"        {operation!r},\n" for operation in probe.circuit.operations)
        return _SCRIPT.format(
            module=kind.__module__,
            name=kind.__name__,
            qubits=probe.circuit.num_qubits,
            clbits=probe.circuit.num_clbits,
            operations=operations,
        )


def is_from(given: object, package: str) -> bool:
    """Whether an object's class, or one of its bases, is defined in that package."""
    return any(kind.__module__.partition(".")[0] == package for kind in type(given).__mro__)


def without_noise(probe: Probe) -> Circuit:
    if probe.circuit.is_noisy:
        raise UnsupportedError("Noise has no place in OpenQASM, or in an optimiser.")
    return probe.circuit


def has_few_basis_states(probe: Probe) -> bool:
    """Whether a wide circuit is short and its state sparse, so that most methods are quick."""
    states = probe.structure and probe.structure.basis_states
    return bool(states and states <= 64 and len(probe.circuit.operations) <= 1000)


def as_written(probe: Probe) -> tuple[Register, ...]:
    """The classical registers of a program that an importer can be given."""
    without_noise(probe)
    if probe.not_for_importers:
        raise UnsupportedError(probe.not_for_importers)
    return probe.clbits


def static_form(circuit: Circuit, most_noisy_wires: int, dense_qubits: int) -> Deferred | None:
    """The circuit with its measurements deferred, or None if that is too wide to be run exactly."""
    if circuit.num_qubits > dense_qubits:
        return None
    deferred = defer(circuit)
    most = most_noisy_wires if circuit.is_noisy else most_wires(circuit)
    return deferred if deferred.num_wires <= most else None
