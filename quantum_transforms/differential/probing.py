"""Runs one program by one route, and holds the result against our exact simulator."""

from functools import lru_cache
from typing import NamedTuple

from quantum_transforms.branches.protocol import Result, UnsupportedError
from quantum_transforms.branches.registry import load_branch
from quantum_transforms.branches.routes import IMPORTED, TRANSLATED, Exported, Probe
from quantum_transforms.circuit.compaction import without_idle_qubits
from quantum_transforms.circuit.histogram import Histogram, outcome_codes
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.noise import Noise
from quantum_transforms.circuit.program import Program, Register
from quantum_transforms.circuit.qasm.declarations import is_version_3
from quantum_transforms.circuit.source import Source
from quantum_transforms.engine.exact import TooLargeError, exact_distribution
from quantum_transforms.errors import ProgramError, describe
from quantum_transforms.limits import Limits
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.consensus import agree
from quantum_transforms.work.branching import confirmation_shots
from quantum_transforms.work.experiment import parse_program

WRONG_RESULT, CRASH, TIMEOUT, REFUSED = "wrong_result", "crash", "timeout", "refused"
REFERENCE = "reference"

_ALL_QUBITS = "all_qubits"
# Some faults need an idle qubit, so a small program keeps its own.
_MOST_QUBITS_KEPT_IDLE = 16


class Specimen(NamedTuple):
    """A program that needs no other file."""

    text: str
    noise: Noise


class Outcome(NamedTuple):
    """What one route did. `fault` is a kind of finding, or None."""

    answer: Answer
    fault: str | None = None
    exported: str | None = None
    distance: float = 0

    @property
    def status(self) -> str:
        return self.answer.status

    @property
    def message(self) -> str:
        return self.answer.message


@lru_cache(maxsize=16)
def parsed(text: str, limits: Limits) -> Program:
    return parse_program(Source("the program", text), limits)


@lru_cache(maxsize=4)
def reference_of(circuit: Circuit) -> Answer:
    try:
        return Answer(REFERENCE, names.OK, "", "exact", None, exact_distribution(circuit))
    except TooLargeError as error:
        raise ProgramError(f"It has no exact reference: {error}.") from None


def probe_of(specimen: Specimen, settings: Settings) -> Probe:
    """Its circuit has all the classical bits as its outcome, and no outputs."""
    program, text = parsed(specimen.text, settings.limits), specimen.text
    circuit, clbits = program.circuit.without_outputs(), program.names.classical
    if not program.is_measured:
        qubits = list(map(program.names.qubit, circuit.active_qubits))
        declaration = "bit[{1}] {0};" if is_version_3(text) else "creg {0}[{1}];"
        lines = (f"measure {qubit} -> {_ALL_QUBITS}[{i}];" for i, qubit in enumerate(qubits))
        text = "\n".join([text, declaration.format(_ALL_QUBITS, len(qubits)), *lines, ""])
        clbits = (Register(_ALL_QUBITS, len(qubits)),)
    seed = derive_seed(settings.seed, circuit.fingerprint) % 2**31
    noisy = specimen.noise.apply(circuit)
    if circuit.num_qubits > _MOST_QUBITS_KEPT_IDLE:
        noisy = without_idle_qubits(noisy)
    return Probe(text, noisy, clbits, settings.shots, seed, _why_not_imported(program, settings))


def _why_not_imported(program: Program, settings: Settings) -> str | None:
    if program.extensions:
        return f"It uses {program.extensions[0]}, so an importer need not read it."
    if program.circuit.outputs is not None:
        return "Its outcome has bits that are computed, or leaves out some that are measured."
    if program.circuit.num_qubits > settings.max_qubits:
        return f"It declares {program.circuit.num_qubits} qubits, and an importer would keep all."
    return None


def route_names(branch: str, settings: Settings) -> list[str]:
    return load_branch(settings.specs[branch]).route_names()


def try_routes(
    routes: list[str], branch: str, specimen: Specimen, settings: Settings
) -> list[Outcome]:
    """Raises `ProgramError` if the program is invalid, or has no reference."""
    probe = probe_of(specimen, settings)
    reference = reference_of(probe.circuit)
    return [_try_route(branch, route, probe, reference, settings) for route in routes]


def _try_route(
    name: str, route: str, probe: Probe, reference: Answer, settings: Settings
) -> Outcome:
    branch = load_branch(settings.specs[name])

    def fresh_sample(_: Answer, round_number: int) -> Histogram:
        shots = confirmation_shots(probe.shots, round_number)
        again = probe._replace(shots=shots, seed=derive_seed(probe.seed, round_number) % 2**31)
        result = branch.run_route(route, again)
        assert isinstance(result, Result)
        return result.histogram

    blank, exported = Answer(name, names.OK, route=route), None
    try:
        result = branch.run_route(route, probe)
        if isinstance(result, Exported):
            exported = result.text
            result = _meaning_of(result)
        # An optimiser may approximate a little, and an exporter round its angles.
        precise = branch.double_precision and route in (TRANSLATED, IMPORTED)
        counts, exact = (None, result.histogram) if result.exact else (result.histogram, None)
        answer = Answer(name, names.OK, "", result.engine, counts, exact, precise, route)
        is_right = agree(reference, answer, fresh_sample)
    except UnsupportedError as reason:
        return Outcome(blank._replace(status=names.UNSUPPORTED, message=str(reason)))
    # Qiskit's panics are no `Exception`.
    except BaseException as error:
        message = str(error) if isinstance(error, ProgramError) else describe(error)
        return Outcome(blank._replace(status=names.FAILED, message=message), REFUSED, exported)
    if is_right:
        return Outcome(answer)
    distance = answer.histogram.distance(reference.histogram)
    message = f"It is wrong: at distance {distance:.3g} from the exact reference."
    return Outcome(answer._replace(message=message), WRONG_RESULT, exported, distance)


def _meaning_of(exported: Exported) -> Result:
    """What the exported text does, by our reader and simulator."""
    try:
        program = parse_program(
            Source("Its OpenQASM cannot be read", exported.text), Limits(30, 10**7)
        )
        whole = exact_distribution(program.circuit)
    except TooLargeError as error:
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
