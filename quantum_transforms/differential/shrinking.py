"""Shrinks a suspect to a minimal program, and names what in it the fault needs.

This runs in Beam's process and tries each candidate in a worker, since a candidate may crash it.
"""

import re
from collections.abc import Iterable

from quantum_transforms.branches.routes import IMPORTED, TRANSLATED
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.noise import NOISELESS
from quantum_transforms.circuit.qasm.writer import write_qasm
from quantum_transforms.differential import probing
from quantum_transforms.differential.examining import OUR_SIDE, Suspect, is_inherited, try_routes
from quantum_transforms.differential.features import (
    MEASURED_TWICE,
    MID_CIRCUIT,
    TOO_LARGE,
    UNWRITTEN,
    circuit_features,
    language_features,
)
from quantum_transforms.differential.probing import Outcome, Specimen
from quantum_transforms.differential.simplifications import (
    SCAFFOLDING,
    simpler_circuits,
    simpler_texts,
    with_tested_bits_written,
    without_gate,
)
from quantum_transforms.errors import ProgramError
from quantum_transforms.settings import Settings
from quantum_transforms.work.dispatch import Dispatch
from quantum_transforms.work.workers import TaskError

# A crash costs a new process and a hang costs a timeout, so these get fewer tries that succeed.
_MOST_STEPS = {probing.CRASH: 12, probing.TIMEOUT: 3}
_MOST_TRIES = 1500
_PLAIN_DISTANCE = 0.05


def gist(message: str) -> str:
    """An error without what varies from one program to the next: places, numbers and excerpts."""
    start = re.split(r"\.\.\.|, check that| at line|; check|\{|\[|<(?!input)", message)[0]
    return re.sub(r"0x[0-9a-f]+|(?<![A-Za-z])-?\d[\d.e-]*", "#", start).strip()[:160]


class Shrinker:
    def __init__(self, suspect: Suspect, dispatch: Dispatch) -> None:
        self.suspect, self.dispatch = suspect, dispatch
        self.specimen = suspect.specimen
        self.outcome: Outcome | None = None
        self.is_flat = False
        self._tried: dict[Specimen, Outcome | None] = {}
        self._steps = 0
        self._least_distance = 0.0

    def _showing(self, specimen: Specimen) -> Outcome | None:
        """The route's outcome on a program, if that is the suspect's fault again."""
        if specimen not in self._tried:
            try:
                self._tried[specimen] = self._try(specimen)
            except TaskError:
                self._tried[specimen] = None
        return self._tried[specimen]

    def _try(self, specimen: Specimen) -> Outcome | None:
        branch, route, kind, message, *_ = self.suspect
        (outcome,) = try_routes([route], branch, specimen, self.dispatch)
        if outcome.fault != kind or outcome.distance < self._least_distance:
            return None
        if kind == probing.REFUSED and gist(outcome.message) != gist(message):
            return None
        if is_inherited(route, outcome, outcome):
            (translated,) = try_routes([TRANSLATED], branch, specimen, self.dispatch)
            return None if translated.fault else outcome
        return outcome

    def _take_first(self, texts: Iterable[str]) -> bool:
        for text in texts:
            if len(self._tried) > _MOST_TRIES or self._steps > _MOST_STEPS.get(
                self.suspect.kind, _MOST_TRIES
            ):
                break
            candidate = self.specimen._replace(text=text)
            if candidate not in self._tried and (outcome := self._showing(candidate)):
                self.specimen, self.outcome = candidate, outcome
                self._steps += 1
                return True
        return False

    def circuit(self) -> Circuit:
        return self.dispatch.call(OUR_SIDE, _parse, self.specimen.text)

    def shrink(self) -> None:
        self.outcome = self._showing(self.specimen)
        # Left alone, shrinking would end where the fault can only just be seen.
        self._least_distance = (
            min(_PLAIN_DISTANCE, self.outcome.distance / 2) if self.outcome else 0
        )
        quiet = self.specimen._replace(noise=NOISELESS)
        if outcome := self._showing(quiet):
            self.specimen, self.outcome = quiet, outcome
        while (
            self.outcome
            and not self._flatten()
            and self._take_first(simpler_texts(self.specimen.text))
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
        self.is_flat = flat == [self.specimen.text] or self._take_first(flat)
        return self.is_flat

    def features(self) -> list[str]:
        """What the fault needs. A gate counts if building it from other gates cures the fault."""
        circuit = self.circuit()
        found = circuit_features(self.specimen.noise.apply(circuit))
        if any(feature.startswith("if") for feature in found):
            found -= {MID_CIRCUIT}
        found = {TOO_LARGE} & found or found - {MEASURED_TWICE} or found
        if not self.is_flat and self.suspect.route == IMPORTED:
            return [
                *(language_features(self.specimen.text) or ["the text as written"])[:1],
                *sorted(found),
            ]
        gates = sorted({gate.name for gate in circuit.gates} - set(SCAFFOLDING if found else ()))
        needed = [
            name
            for name in gates
            for text in _texts([without_gate(circuit, name)])
            if self.suspect.kind == probing.TIMEOUT
            or not self._showing(self.specimen._replace(text=text))
        ]
        return [*needed, *sorted(found)] or [
            "many qubits" if circuit.num_qubits > 8 else "any gates"
        ]


def _texts(circuits: Iterable[Circuit]) -> Iterable[str]:
    for circuit in circuits:
        try:
            yield write_qasm(circuit, define_gates=False)
        except ProgramError:
            continue


def _parse(text: str, settings: Settings) -> Circuit:
    return probing.parsed(text, settings.limits).circuit.without_outputs()
