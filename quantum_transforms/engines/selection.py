"""Chooses the engine for a circuit by its cost, and passes on the mutants that it leaves."""

from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.model import Circuit, touched_qubits
from quantum_transforms.engines.protocol import (
    CannotSimulateError,
    CircuitEngine,
    Engine,
    RowCircuit,
    Simulated,
)
from quantum_transforms.engines.table import AUTO, ENGINES, NATIVE, EngineEntry
from quantum_transforms.limits import DENSE_QUBITS, MAX_DENSE_QUBITS
from quantum_transforms.stats.distribution import Distribution
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.verdicts.observation import Observation

FEW_QUBITS = 10
"""On so few, a dense simulator is quick whatever the circuit does."""

# Engines first get only so long, or a slow one would hold up a quick one that comes after it.
_FIRST_TRY_SECONDS = 0.02


class ChosenEngine:
    """The cheapest engine that can run a circuit, backed by the others in the order of the table.

    `choice` is the value of `--engine`. Raises `CannotSimulateError` if none can run it.
    """

    def __init__(self, tested: RowCircuit, choice: str, *, only_exact: bool = False) -> None:
        """With `only_exact`, no framework stands in unless it is the choice. That is for inputs of
        our own choosing."""
        self.tested, self._refusals = tested, dict[str, str]()
        entries = [entry for entry in ENGINES if choice in (AUTO, entry.choice)]
        if only_exact and choice == AUTO:
            entries = [entry for entry in entries if entry.choice != NATIVE]
        if tested.is_wide and choice != NATIVE:
            too_wide = f"it has {tested.num_active} qubits, and {tested.dense_qubits} fit"
            self._refusals = {
                e.choice: too_wide for e in entries if e.is_dense and e.choice != NATIVE
            }
            entries = [entry for entry in entries if not entry.is_dense]
        self._entries, self._made = entries, dict[EngineEntry, Engine]()
        self._refusing: set[EngineEntry] = set()
        rivals = [entry for entry in entries if entry is entries[0] or entry.least_seconds < inf]
        first = self._cheapest(rivals, _FIRST_TRY_SECONDS) or self._cheapest(entries, inf)
        if first is None:
            raise CannotSimulateError(self._describe_refusals(choice))
        self.first = first

    @property
    def may_need_framework(self) -> bool:
        """Whether an edit may be left to the mutated branch."""
        is_covered = any(engine.takes_every_edit for engine in self._made.values())
        return not is_covered and any(entry.choice == NATIVE for entry in self._entries)

    def compare(self, changes: Sequence[Change]) -> Observation:
        """The row of a mutant that no engine takes stays blank."""
        seen, later = self.first.compare(changes), self._later()
        while len(left := np.flatnonzero(seen.engines == b"")) and (engine := next(later, None)):
            seen.put(left, engine.compare([changes[index] for index in left.tolist()]))
        return seen

    def distributions(self, changes: Sequence[Change]) -> list[Simulated | None]:
        found, later = self.first.distributions(changes), self._later()
        while None in found and (engine := next(later, None)):
            left = [index for index, each in enumerate(found) if each is None]
            more = engine.distributions([changes[index] for index in left])
            for index, each in zip(left, more, strict=True):
                found[index] = each
        return found

    def _cheapest(self, entries: Sequence[EngineEntry], seconds: float) -> Engine | None:
        best = None
        for entry in entries:
            if best is None or entry.least_seconds < seconds:
                engine = self._make(entry, seconds)
                if engine and (best is None or _simulating(engine) < seconds):
                    best, seconds = engine, _simulating(engine)
        return best

    def _later(self) -> Iterator[Engine]:
        """Each is made only when a mutant is left for it."""
        made = (self._make(entry, inf) for entry in self._entries)
        return (engine for engine in made if engine and engine is not self.first)

    def _make(self, entry: EngineEntry, seconds_to_beat: float) -> Engine | None:
        if entry not in self._made and entry not in self._refusing:
            try:
                tested = self.tested._replace(seconds_to_beat=seconds_to_beat)
                self._made[entry] = entry.load()(tested)
            except CannotSimulateError as error:
                self._refusals[entry.choice] = str(error)
                if seconds_to_beat == inf:
                    self._refusing.add(entry)
        return self._made.get(entry)

    def _describe_refusals(self, choice: str) -> str:
        if choice != AUTO:
            return (
                f"--engine {choice} cannot run it: {self._refusals[choice]}. Try --engine {AUTO}."
            )
        reasons = " ".join(f"{name}: {why}." for name, why in self._refusals.items())
        advice = "Use fewer qubits, or fewer layers of gates."
        if self.tested.dense_qubits < self.tested.num_active <= MAX_DENSE_QUBITS:
            advice = f"With enough memory, --max_qubits {self.tested.num_active} runs it whole."
        return f"No engine can simulate it exactly. {reasons} {advice}"


def _simulating(engine: Engine) -> float:
    return engine.cost().seconds_per_mutant - engine.tested.cost_of_a_verdict


def distribution_of(circuit: Circuit, dense_qubits: int = DENSE_QUBITS) -> Distribution:
    """A whole circuit's, from the first engine that can give it.

    This is the reference that frameworks are held against. Raises `CannotSimulateError`.
    """
    used = len(touched_qubits(circuit.gates))
    entries = [entry for entry in ENGINES if used <= dense_qubits or not entry.is_dense]
    if used <= FEW_QUBITS or not circuit.is_dynamic:
        entries.sort(key=lambda entry: not entry.is_dense)
    refusals = []
    for entry in entries:
        if issubclass(engine := entry.load(), CircuitEngine):
            try:
                return engine.simulate(circuit)
            except CannotSimulateError as error:
                refusals.append(error)
    raise refusals[0]


def exact_distribution_of(circuit: Circuit, dense_qubits: int = MAX_DENSE_QUBITS) -> Histogram:
    """With its outcomes listed. Raises `CannotSimulateError`."""
    if listed := distribution_of(circuit, dense_qubits).listed():
        return listed
    raise CannotSimulateError("too many outcomes to list")


def load_engines() -> None:
    """Compiles the kernels that every run needs, or loads them from the cache."""
    for entry in ENGINES:
        if entry.is_dense:
            entry.load().warm_up()
