"""Chooses the engine for a circuit, and passes on the mutants that it leaves."""

from collections.abc import Iterator, Sequence

import numpy as np

from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.model import Circuit, Gate, touched_qubits
from quantum_transforms.engines.protocol import (
    CannotSimulateError,
    CircuitEngine,
    Engine,
    RowCircuit,
    Simulated,
)
from quantum_transforms.engines.table import AUTO, ENGINES, NATIVE, EngineEntry
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.verdicts.observation import Observation


class ChosenEngine:
    """The first engine of the table that can run a circuit, backed by those that follow it.

    `choice` is the value of `--engine`. Raises `CannotSimulateError` if none can run it.
    """

    def __init__(self, tested: RowCircuit, choice: str, *, only_exact: bool = False) -> None:
        """With `only_exact`, no framework stands in unless it is the choice, and a mutant that no
        engine takes is left at an unknown distance. That is for inputs of our own choosing."""
        self.tested, self._only_exact = tested, only_exact
        self._waiting = [entry for entry in ENGINES if choice in (AUTO, entry.choice)]
        if only_exact and choice == AUTO:
            self._waiting = [entry for entry in self._waiting if entry.choice != NATIVE]
        self._ready: list[Engine] = []
        self._refusal = "it is too large"
        if not self._add_next():
            raise CannotSimulateError(_refused(choice, self._refusal))
        self.first, self._choice = self._ready[0], choice

    def compare(self, changes: Sequence[Change]) -> Observation:
        seen, later = self.first.compare(changes), self._later()
        while len(left := np.flatnonzero(seen.engines == b"")):
            if engine := next(later, None):
                seen.put(left, engine.compare([changes[index] for index in left.tolist()]))
            elif self._only_exact:
                break
            else:
                raise CannotSimulateError(_refused(self._choice, "this mutant is beyond it"))
        return seen

    def distributions(self, changes: Sequence[Change]) -> list[Simulated | None]:
        found, later = self.first.distributions(changes), self._later()
        while None in found and (engine := next(later, None)):
            left = [index for index, each in enumerate(found) if each is None]
            more = engine.distributions([changes[index] for index in left])
            for index, each in zip(left, more, strict=True):
                found[index] = each
        return found

    def _later(self) -> Iterator[Engine]:
        """Each is made only when a mutant is left for it."""
        index = 1
        while index < len(self._ready) or self._add_next():
            yield self._ready[index]
            index += 1

    def _add_next(self) -> bool:
        """Says whether there was another that can run the control."""
        while self._waiting:
            entry = self._waiting.pop(0)
            try:
                _check_width(entry, self.tested.circuit, self.tested.preparation)
                self._ready.append(entry.load()(self.tested))
            except CannotSimulateError as error:
                self._refusal = str(error)
            else:
                return True
        return False


def _refused(choice: str, why: str) -> str:
    advice = "" if choice == AUTO else f" Try --engine {AUTO}."
    return f"--engine {choice} cannot run it: {why}.{advice}"


def _check_width(entry: EngineEntry, circuit: Circuit, preparation: Sequence[Gate] = ()) -> None:
    # Counting takes a pass over the gates, which a narrow register is spared.
    if circuit.num_qubits > entry.most_qubits:
        used = len(touched_qubits((*preparation, *circuit.gates)))
        if used > entry.most_qubits:
            raise CannotSimulateError(f"{used} qubits, where {entry.most_qubits} fit")


def exact_distribution_of(circuit: Circuit) -> Histogram:
    """A whole circuit's outcomes, listed, from the first engine that can give them.

    This is the reference that frameworks are held against. Raises `CannotSimulateError`.
    """
    refusal = CannotSimulateError("too many outcomes to list")
    for entry in ENGINES:
        if issubclass(engine := entry.load(), CircuitEngine):
            try:
                _check_width(entry, circuit)
                if listed := engine.simulate(circuit).listed():
                    return listed
            except CannotSimulateError as error:
                refusal = error
    raise refusal


def load_engines() -> None:
    """Compiles every kernel, or loads it from the cache."""
    for entry in ENGINES:
        entry.load().warm_up()
