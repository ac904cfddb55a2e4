"""Runs one program by one route, and holds the result against our exact simulator."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from quantum_transforms.branches.answers import Answer, BranchStatus, confirmation_shots
from quantum_transforms.branches.protocol import Job, Result, UnsupportedError
from quantum_transforms.branches.registry import load_branch
from quantum_transforms.branches.routes import Exported, Probe, RouteKind
from quantum_transforms.circuit.compaction import without_idle_qubits
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.noise import Noise
from quantum_transforms.circuit.program import Program, Register
from quantum_transforms.circuit.qasm.declarations import is_version_3
from quantum_transforms.circuit.reading import parse_program
from quantum_transforms.circuit.source import Source
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.selection import distribution_of, exact_distribution_of
from quantum_transforms.engines.structure import with_structure
from quantum_transforms.errors import ProgramError, describe
from quantum_transforms.limits import DENSE_QUBITS, MAX_DENSE_QUBITS, Limits
from quantum_transforms.records.finding import KEPT_OUTCOMES, FaultKind, Finding
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.stats.distribution import Distribution, first_ruled_out
from quantum_transforms.stats.histogram import Histogram, outcome_codes
from quantum_transforms.verdicts.consensus import agree

REFERENCE = "reference"
KEPT_OF_ROUTE = KEPT_OUTCOMES

_ALL_QUBITS = "all_qubits"
# Some faults need an idle qubit, so a small program keeps its own.
_MOST_QUBITS_KEPT_IDLE = 16


class StandaloneProgram(NamedTuple):
    """A program that needs no other file."""

    text: str
    noise: Noise


class Outcome(NamedTuple):
    """What one route did."""

    answer: Answer
    route_kind: RouteKind = RouteKind.OTHER
    fault: FaultKind | None = None
    exported: str | None = None
    distance: float = 0
    endings: Mapping[str, int] | None = None
    """For a route of the compiler, which is tried many times: how often it had each `Ending`."""
    findings: tuple[Finding, ...] = ()
    """Such a route's faults, which are shrunk already."""

    @property
    def status(self) -> BranchStatus:
        return self.answer.status

    @property
    def message(self) -> str:
        return self.answer.message


@lru_cache(maxsize=16)
def parsed(text: str, limits: Limits) -> Program:
    return parse_program(Source("the program", text), limits)


@lru_cache(maxsize=4)
def _distribution(circuit: Circuit, is_wide: bool) -> Distribution:
    try:
        return distribution_of(circuit, DENSE_QUBITS if is_wide else MAX_DENSE_QUBITS)
    except CannotSimulateError as error:
        raise ProgramError(f"It has no exact reference: {error}.") from None


def exact_of(probe: Probe) -> Distribution:
    return _distribution(probe.circuit, probe.structure is not None)


def reference_of(probe: Probe) -> Answer:
    """With shots in place of probabilities, where the outcomes are too many to list."""
    exact = exact_of(probe)
    listed = exact.listed()
    counts = None if listed else exact.sample(probe.shots, probe.seed)
    return Answer(REFERENCE, BranchStatus.OK, "", "exact", counts, listed)


def probe_of(given: StandaloneProgram, settings: Settings) -> Probe:
    """Its circuit has all the classical bits as its outcome, and no outputs."""
    program, text = parsed(given.text, settings.limits), given.text
    circuit, clbits = program.circuit.without_outputs(), program.names.classical
    if not program.is_measured:
        qubits = list(map(program.names.qubit, circuit.active_qubits))
        declaration = "bit[{1}] {0};" if is_version_3(text) else "creg {0}[{1}];"
        lines = (f"measure {qubit} -> {_ALL_QUBITS}[{i}];" for i, qubit in enumerate(qubits))
        text = "\n".join([text, declaration.format(_ALL_QUBITS, len(qubits)), *lines, ""])
        clbits = (Register(_ALL_QUBITS, len(qubits)),)
    seed = derive_seed(settings.seed, circuit.fingerprint) % 2**31
    noisy = given.noise.apply(circuit)
    if circuit.num_qubits > _MOST_QUBITS_KEPT_IDLE:
        noisy = without_idle_qubits(noisy)
    probe = Probe(text, noisy, clbits, settings.shots, seed, _why_not_imported(program, settings))
    if noisy.num_qubits <= (dense := settings.limits.dense_qubits):
        return probe
    return probe._replace(structure=with_structure(Job(noisy, 1, 0, dense_qubits=dense)).structure)


def _why_not_imported(program: Program, settings: Settings) -> str | None:
    if program.extensions:
        return f"It uses {program.extensions[0]}, so an importer need not read it."
    if program.circuit.outputs is not None:
        return "Its outcome has bits that are computed, or leaves out some that are measured."
    used = len(program.circuit.active_qubits)
    if program.circuit.num_qubits > max(used, settings.limits.dense().max_qubits):
        return f"It declares {program.circuit.num_qubits} qubits, and an importer would keep all."
    return None


def try_routes(
    routes: Sequence[str], branch: str, program: StandaloneProgram, settings: Settings
) -> list[Outcome]:
    """Raises `ProgramError` if the program is invalid, or has no reference."""
    probe = probe_of(program, settings)
    reference = reference_of(probe)
    return [_try_route(branch, route, probe, reference, settings) for route in routes]


def try_routes_for_record(
    routes: Sequence[str], branch: str, program: StandaloneProgram, settings: Settings
) -> list[Outcome]:
    """With no more than a record keeps, since these travel as one element."""
    outcomes = try_routes(routes, branch, program, settings)
    return [
        each._replace(
            answer=as_recorded(each.answer, program, KEPT_OF_ROUTE, settings), exported=None
        )
        for each in outcomes
    ]


def as_recorded(
    answer: Answer, program: StandaloneProgram, kept: int, settings: Settings
) -> Answer:
    """Routes are compared on all the classical bits, and a record shows the likeliest outcomes."""
    outputs = parsed(program.text, settings.limits).circuit.outputs

    def cut(whole: Histogram | None) -> Histogram | None:
        return whole and Histogram.of(whole.through(outputs).likeliest(kept))

    return answer._replace(counts=cut(answer.counts), probabilities=cut(answer.probabilities))


def _try_route(
    name: str, route: str, probe: Probe, reference: Answer, settings: Settings
) -> Outcome:
    branch = load_branch(settings.specs[name])

    def fresh_sample(old: Answer, round_number: int) -> Histogram:
        shots = confirmation_shots(probe.shots, round_number)
        again = probe._replace(shots=shots, seed=derive_seed(probe.seed, round_number) % 2**31)
        if old is reference:
            return exact_of(probe).sample(shots, again.seed)
        result = branch.run_route(route, again)
        assert isinstance(result, Result)
        return result.histogram

    kind, exported = branch.route_kind(route), None
    try:
        result = branch.run_route(route, probe)
        if isinstance(result, Exported):
            exported = result.text
            result = _meaning_of(result)
        precise = branch.double_precision and not kind.may_round
        counts, exact = (None, result.histogram) if result.exact else (result.histogram, None)
        answer = Answer(name, BranchStatus.OK, "", result.engine, counts, exact, precise, route)
        is_right = agree(reference, answer, fresh_sample) and not ruled_out(probe, answer)
    # A framework may need another package for one route, as Qiskit does to read OpenQASM 3.
    except (UnsupportedError, ImportError) as reason:
        return Outcome(Answer(name, BranchStatus.UNSUPPORTED, str(reason), route=route), kind)
    # Qiskit's panics are no `Exception`.
    except BaseException as error:
        message = str(error) if isinstance(error, ProgramError) else describe(error)
        failure = Answer(name, BranchStatus.FAILED, message, route=route)
        return Outcome(failure, kind, FaultKind.REFUSED, exported)
    if is_right:
        return Outcome(answer, kind)
    distance = answer.histogram.distance(reference.histogram)
    message = f"It is wrong: at distance {distance:.3g} from the exact reference."
    if not reference.probabilities:
        message = "It is wrong: its outcomes do not fit the exact reference."
    return Outcome(
        answer._replace(message=message), kind, FaultKind.WRONG_RESULT, exported, distance
    )


def ruled_out(probe: Probe, answer: Answer) -> str | None:
    """An impossible outcome among shots. Two samples of countless outcomes would not show it."""
    if answer.probabilities or (exact := exact_of(probe)).listed():
        return None
    return first_ruled_out(exact, answer.histogram)


def _meaning_of(exported: Exported) -> Result:
    """What the exported text does, by our reader and simulator."""
    try:
        program = parse_program(
            Source("Its OpenQASM cannot be read", exported.text), Limits(max_gates=10**7)
        )
        is_wide = len(program.circuit.active_qubits) > MAX_DENSE_QUBITS
        whole = exact_distribution_of(
            program.circuit, DENSE_QUBITS if is_wide else MAX_DENSE_QUBITS
        )
    except CannotSimulateError as error:
        raise UnsupportedError(f"Its export has no exact reference: {error}.") from None
    if program.extensions:
        raise ProgramError(f"Its OpenQASM is not valid: it uses {program.extensions[0]}.")
    declared = [each.member(i) for each in program.names.classical for i in range(each.length)]
    if missing := set(exported.bits) - {None, *declared}:
        raise UnsupportedError(f"Its export has no bit named {missing.pop()}.")
    places = [
        None if bit is None else whole.width - 1 - declared.index(bit) for bit in exported.bits
    ]
    return Result(
        Histogram.summed(len(places), outcome_codes(whole.codes, places), whole.weights), "exact"
    )
