"""Shrinks a raw finding to a minimal program, and names what in it the fault needs.

This runs in Beam's process and tries each candidate in a worker, since a candidate may crash it.
"""

from collections.abc import Iterable

from quantum_transforms.branches.routes import TRANSLATED, RouteKind
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.noise import NOISELESS
from quantum_transforms.circuit.qasm.writer import write_qasm
from quantum_transforms.differential import probing
from quantum_transforms.differential.examining import RawFinding
from quantum_transforms.differential.features import (
    MEASURED_TWICE,
    MID_CIRCUIT,
    TOO_LARGE,
    UNWRITTEN,
    circuit_features,
    error_pattern,
    language_features,
)
from quantum_transforms.differential.probing import Outcome, StandaloneProgram
from quantum_transforms.differential.routing import WITH_REFERENCE, outcomes_of
from quantum_transforms.differential.simplifications import (
    SCAFFOLDING,
    narrower_circuits,
    simpler_circuits,
    simpler_texts,
    with_tested_bits_written,
    without_gate,
)
from quantum_transforms.errors import ProgramError
from quantum_transforms.records.finding import FaultKind
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.workers.process import TaskError

# A crash costs a new process and a hang costs a timeout, so these get fewer tries that succeed.
_MOST_STEPS = {FaultKind.CRASH: 12, FaultKind.TIMEOUT: 3}
_MOST_TRIES, _MOST_TRIES_IF_WIDE = 1500, 15
_PLAIN_DISTANCE = 0.05
_MANY_QUBITS = "many qubits"


class Shrinker:
    def __init__(self, raw: RawFinding, dispatch: Dispatch) -> None:
        self.fault, self.dispatch = raw.fault, dispatch
        self.program = raw.program
        self.outcome: Outcome | None = None
        self.is_flat = False
        self._tried: dict[StandaloneProgram, Outcome | None] = {}
        self._circuits: dict[str, Circuit] = {}
        self._steps, self._most_tries = 0, _MOST_TRIES
        self._least_distance = 0.0

    def _showing(self, program: StandaloneProgram) -> Outcome | None:
        """The route's outcome on a program, if that is the same fault again."""
        if program not in self._tried:
            try:
                self._tried[program] = self._try(program)
            except TaskError:
                self._tried[program] = None
        return self._tried[program]

    def _try(self, program: StandaloneProgram) -> Outcome | None:
        branch, route, route_kind, kind, message = self.fault
        (outcome,) = outcomes_of({route: route_kind}, branch, program, self.dispatch)
        if outcome.fault != kind or outcome.distance < self._least_distance:
            return None
        if kind == FaultKind.REFUSED and error_pattern(outcome.message) != error_pattern(message):
            return None
        if route_kind is RouteKind.OPTIMISER:
            # An optimiser is not blamed for what the simulator gets wrong without it.
            simulator = {TRANSLATED: RouteKind.SIMULATOR}
            (translated,) = outcomes_of(simulator, branch, program, self.dispatch)
            return None if translated.fault else outcome
        return outcome

    def _take_first(self, texts: Iterable[str]) -> bool:
        for text in texts:
            if len(self._tried) > self._most_tries or self._steps > _MOST_STEPS.get(
                self.fault.kind, _MOST_TRIES
            ):
                break
            candidate = self.program._replace(text=text)
            if candidate not in self._tried and (outcome := self._showing(candidate)):
                self.program, self.outcome = candidate, outcome
                self._steps += 1
                return True
        return False

    def circuit(self) -> Circuit:
        if (text := self.program.text) not in self._circuits:
            self._circuits = {text: self.dispatch.call(WITH_REFERENCE, _parse, text)}
        return self._circuits[text]

    def _is_wide(self) -> bool:
        return len(self.circuit().active_qubits) > self.dispatch.settings.limits.dense_qubits

    def shrink(self) -> None:
        self.outcome = self._showing(self.program)
        if self._is_wide():
            self._take_first(_texts(narrower_circuits(self.circuit())))
        if self._is_wide():
            self._most_tries = _MOST_TRIES_IF_WIDE
        # Left alone, shrinking would end where the fault can only just be seen.
        self._least_distance = (
            min(_PLAIN_DISTANCE, self.outcome.distance / 2) if self.outcome else 0
        )
        quiet = self.program._replace(noise=NOISELESS)
        if outcome := self._showing(quiet):
            self.program, self.outcome = quiet, outcome
        while (
            self.outcome
            and not self._flatten()
            and self._take_first(simpler_texts(self.program.text))
        ):
            pass
        while self.is_flat and self._take_first(_texts(simpler_circuits(self.circuit()))):
            pass
        # An `if` whose measurement was cut away would be taken for the cause.
        if self.is_flat and UNWRITTEN in circuit_features(self.circuit()):
            self._take_first(_texts([with_tested_bits_written(self.circuit())]))

    def _flatten(self) -> bool:
        """Whether the fault is still there with no user gate, formula or broadcast left."""
        flat = list(_texts([self.circuit()]))
        self.is_flat = flat == [self.program.text] or self._take_first(flat)
        return self.is_flat

    def features(self) -> list[str]:
        """What the fault needs. A gate counts if building it from other gates cures the fault."""
        if self._is_wide():
            return [_MANY_QUBITS]
        circuit = self.circuit()
        found = circuit_features(self.program.noise.apply(circuit))
        if any(feature.startswith("if") for feature in found):
            found -= {MID_CIRCUIT}
        if TOO_LARGE in found:
            found = {TOO_LARGE}
        elif len(found) > 1:
            found -= {MEASURED_TWICE}
        if not self.is_flat and self.fault.route_kind is RouteKind.IMPORTER:
            most_particular = next(
                iter(language_features(self.program.text)), "the text as written"
            )
            return [most_particular, *sorted(found)]
        gates = sorted({gate.name for gate in circuit.gates} - set(SCAFFOLDING if found else ()))
        needed = [
            name
            for name in gates
            for text in _texts([without_gate(circuit, name)])
            if self.fault.kind == FaultKind.TIMEOUT
            or not self._showing(self.program._replace(text=text))
        ]
        return [*needed, *sorted(found)] or [
            _MANY_QUBITS if circuit.num_qubits > 8 else "any gates"
        ]


def _texts(circuits: Iterable[Circuit]) -> Iterable[str]:
    for circuit in circuits:
        try:
            yield write_qasm(circuit, define_gates=False)
        except ProgramError:
            continue


def _parse(text: str, settings: Settings) -> Circuit:
    return probing.parsed(text, settings.limits).circuit.without_outputs()
