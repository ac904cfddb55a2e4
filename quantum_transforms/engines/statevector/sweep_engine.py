"""The sweep as an engine: it shares the work among all the mutants of a circuit."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from quantum_transforms.circuit.edit import Change, Edit
from quantum_transforms.circuit.model import Circuit, Gate
from quantum_transforms.circuit.noise import Noise
from quantum_transforms.engines.cost import MUTANTS_PER_RUN, Cost
from quantum_transforms.engines.protocol import (
    WIDEST_ADDED_GATE,
    CannotSimulateError,
    Engine,
    RowCircuit,
    Simulated,
)
from quantum_transforms.engines.statevector.sweep import Sweep
from quantum_transforms.stats.comparisons import ComparisonOptions
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.verdicts.observation import Observation

_NAME = "sweep"


class SweepEngine(Engine):
    takes_every_edit = True

    def __init__(self, tested: RowCircuit) -> None:
        super().__init__(tested)
        self._sweep = _sweep_of(tested.circuit, tested.noise, tested.preparation)

    @classmethod
    def warm_up(cls) -> None:
        # A small circuit takes the kernels of double precision, and a larger one those of single.
        options = ComparisonOptions(shots=1, alpha=0.5, seed=0)
        for size in (1, 12):
            circuit = Circuit.build(size, 0, [Gate("h", (qubit,)) for qubit in range(size)])
            Sweep(circuit).run([Edit(0, 0, True, None)], options)

    def cost(self) -> Cost:
        sweep, operations = self._sweep, len(self.tested.circuit.operations)
        amplitudes = 2**sweep.num_wires
        to_start = operations * (3e-5 + 3e-10 * amplitudes) + 1e-7 * amplitudes
        work = 2 ** max(sweep.num_wires, 6) * (4 if sweep.mixed else 1)
        simulating = work * (5e-10 + 4e-11 * sweep.num_passes)
        return Cost(to_start, self.tested.cost_of_a_verdict + simulating, MUTANTS_PER_RUN)

    def control(self) -> Histogram:
        return self._control

    @cached_property
    def _control(self) -> Histogram:
        return self._sweep.control()

    def compare(self, changes: Sequence[Change]) -> Observation:
        width = self.tested.circuit.width
        parts = []
        for sweep, edits in self._shared_out(changes):
            found = sweep.run(list(edits.values()), self.tested.options)
            parts.append((list(edits), Observation.named(found, sweep.codes, width, _NAME)))
        if len(parts) == 1 and len(parts[0][0]) == len(changes):
            return parts[0][1]
        seen = Observation.blank(len(changes), width)
        for indices, part in parts:
            seen.put(indices, part)
        return seen

    def distributions(self, changes: Sequence[Change]) -> list[Simulated | None]:
        simulated: list[Simulated | None] = [None] * len(changes)
        for sweep, edits in self._shared_out(changes):
            found, histograms = sweep.distributions(list(edits.values()), self.tested.options)
            for index, histogram, distance in zip(edits, histograms, found.distances, strict=True):
                simulated[index] = Simulated(histogram, float(distance))
        return simulated

    def _shared_out(self, changes: Sequence[Change]) -> Iterator[tuple[Sweep, dict[int, Edit]]]:
        """Each sweep with its edits, by their index among the changes.

        An edit on idle qubits goes to a sweep that has those few, so that the others cost nothing.
        """
        tested, simulated = self.tested, self._sweep.qubits
        has_all = len(simulated) == tested.circuit.num_qubits
        plain: dict[int, Edit] = {}
        wider: list[tuple[set[int], dict[int, Edit]]] = []
        for index, edit in enumerate(changes):
            if not isinstance(edit, Edit):
                continue
            if has_all or not edit.gate or not (idle := set(edit.gate.qubits) - simulated):
                plain[index] = edit
                continue
            fitting = (g for g in wider if len(g[0] | idle) <= WIDEST_ADDED_GATE)
            if (group := next(fitting, None)) is None:
                wider.append(group := (set(), {}))
            group[0].update(idle)
            group[1][index] = edit
        if plain:
            yield self._sweep, plain
        for idle, edits in wider:
            with suppress(CannotSimulateError):
                yield Sweep(tested.circuit, tested.noise, tested.preparation, idle), edits


@lru_cache(maxsize=1)
def _sweep_of(circuit: Circuit, noise: Noise, preparation: tuple[Gate, ...]) -> Sweep:
    """A worker usually gets several slices of one program in a row."""
    return Sweep(circuit, noise, preparation)
