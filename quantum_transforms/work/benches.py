"""The three ways to try gate mutants on one row: the sweep, the exact simulator, or a framework."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial
from typing import Any

from quantum_transforms.branches.protocol import Job
from quantum_transforms.cases.inputs import preparation, prepared
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.edit import Change, Edit
from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.circuit.model import Circuit, Gate, touched_qubits
from quantum_transforms.circuit.noise import Noise
from quantum_transforms.engine.exact import TooLargeError, exact_distribution
from quantum_transforms.engine.standard import Terms
from quantum_transforms.engine.sweep import Sweep
from quantum_transforms.errors import ProgramError
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.names import OK
from quantum_transforms.verdicts.observation import (
    Observation,
    observe_exact,
    observe_samples,
    observe_shots,
)
from quantum_transforms.verdicts.oracles import ORACLES
from quantum_transforms.work.branching import answer_jobs, checked_distribution, resample

SWEEP, EXACT = "sweep", "exact"

_MOST_AMPLITUDES_IN_A_BATCH = 2**22
# Enough for the widest gate that a mutant adds.
_MOST_IDLE_QUBITS_IN_A_SWEEP = 3


class NativeBench:
    """Runs each mutant on the mutated branch's own simulator."""

    is_isolated = False
    """Whether no framework runs, so that nothing can crash or hang."""

    def __init__(
        self, circuit: Circuit, row: Row, gates: tuple[Gate, ...], terms: Terms, settings: Settings
    ) -> None:
        """`row` gives the noise, and `gates` prepare the input."""
        self.circuit, self.row, self.gates = circuit, row, gates
        self.terms, self.settings = terms, settings

    @cached_property
    def num_qubits(self) -> int:
        """Those that are simulated."""
        return len(touched_qubits((*self.gates, *self.circuit.gates)))

    def seconds_per_mutant(self) -> float:
        """A rough guess, for slicing. It must not depend on the machine."""
        size = 2 ** min(self.num_qubits * (1 + (self.row.noise.model != "none")), 24)
        return 1e-3 + len(self.circuit.operations) * (2e-5 + 1e-9 * size)

    def seconds_to_start(self) -> float:
        return self.seconds_per_mutant()

    def job(self, edit: Change | None) -> Job:
        circuit = prepared(
            self.row.noise.apply(edit.apply(self.circuit) if edit else self.circuit), self.gates
        )
        return Job(circuit, self.terms.shots, derive_seed(self.terms.seed, edit and edit.key))

    def answers(self, edits: Sequence[Change | None]) -> list[Answer]:
        return answer_jobs(list(map(self.job, edits)), self.settings.mutated, self.settings)

    @cached_property
    def _control_answer(self) -> Answer:
        """The branch's, with the exact distribution in it if there is one."""
        answer = self.answers([None])[0]
        exact = self._checked(None, answer) if answer.status == OK else None
        return answer._replace(probabilities=exact, double_precision=True)

    @property
    def control(self) -> Histogram | None:
        return self._control_answer.probabilities

    def _checked(self, edit: Change | None, answer: Answer) -> Histogram | None:
        return checked_distribution(self.job(edit), answer, self.settings)

    def observe(self, edits: Sequence[Change]) -> Observation:
        seen = Observation.blank(len(edits), self.circuit.width)
        step = max(1, _MOST_AMPLITUDES_IN_A_BATCH >> self.num_qubits)
        for start in range(0, len(edits), step):
            for index, answer in enumerate(self.answers(edits[start : start + step]), start):
                if refusal := next(
                    (a for a in (answer, self._control_answer) if a.status != OK), None
                ):
                    # On an input of our own choosing, this only leaves the distance unknown.
                    if self.terms.exhaustive:
                        continue
                    raise ProgramError(f"No branch could run it. {refusal.name}: {refusal.message}")
                seen.put([index], self._observe_one(edits[index], answer))
        return seen

    def _observe_one(self, edit: Change, answer: Answer) -> Observation:
        control = self._control_answer.probabilities
        if control and (mutant := self._checked(edit, answer)):
            if mutant is answer.probabilities:
                return observe_exact(control, mutant, self.terms, edit.key, answer.engine)
            return observe_shots(control, mutant, answer, self.terms)
        sampled = answer._replace(probabilities=None)
        own_samples = cache(partial(resample, self.job(edit), answer.name, self.settings))

        def fresh(old: Answer, round_number: int) -> Histogram:
            return (own_samples if old is sampled else self._control_samples)(round_number)

        deciding = ORACLES[self.settings.oracle].flags
        return observe_samples(self._control_answer, sampled, self.terms, fresh, deciding)

    @cached_property
    def _control_samples(self) -> Callable[[int], Histogram]:
        return cache(partial(resample, self.job(None), self.settings.mutated, self.settings))


class ExactBench(NativeBench):
    """Simulates each mutant from the start: for circuits that measure too often for the sweep."""

    def exact(self, edit: Change | None) -> Histogram | None:
        try:
            return exact_distribution(self.job(edit).circuit)
        except TooLargeError:
            return None

    @cached_property
    def control(self) -> Histogram | None:
        return self.exact(None)

    def distributions(self, edits: Sequence[Change]) -> list[tuple[float, Histogram] | None]:
        """Each mutant's distance and distribution, as `observe` computes them."""
        assert self.control is not None
        found = map(self.exact, edits)
        return [(mutant.distance(self.control), mutant) if mutant else None for mutant in found]

    def observe(self, edits: Sequence[Change]) -> Observation:
        assert self.control is not None
        seen = Observation.blank(len(edits), self.circuit.width)
        for index, edit in enumerate(edits):
            if mutant := self.exact(edit):
                seen.put([index], observe_exact(self.control, mutant, self.terms, edit.key, EXACT))
            elif not self.terms.exhaustive:
                seen.put([index], super().observe([edit]))
        return seen


class SweepBench(ExactBench):
    """Shares the work between all mutants."""

    is_isolated = True

    @cached_property
    def sweep(self) -> Sweep:
        return sweep_of(self.circuit, self.row.noise, self.gates)

    def seconds_per_mutant(self) -> float:
        size = 2 ** max(self.sweep.num_wires, 6) * (4 if self.sweep.mixed else 1)
        return 2e-5 + 4e-9 * self.terms.shots + size * (5e-10 + 4e-11 * self.sweep.num_passes)

    def seconds_to_start(self) -> float:
        size = 2**self.sweep.num_wires
        return len(self.circuit.operations) * (3e-5 + 3e-10 * size) + 1e-7 * size

    @cached_property
    def control(self) -> Histogram:
        return self.sweep.control()

    def _shared_out(self, edits: Sequence[Change]) -> Iterator[tuple[Sweep | None, list[int]]]:
        """Each sweep with the indices of its edits, and None with those that no sweep takes.

        An edit on idle qubits goes to a sweep that has those few, so that the others cost nothing.
        """
        simulated = self.sweep.qubits
        has_all = len(simulated) == self.circuit.num_qubits
        plain, others = [], []
        wider: list[tuple[set[int], list[int]]] = []
        for index, edit in enumerate(edits):
            if not isinstance(edit, Edit):
                others.append(index)
            elif has_all or not edit.gate or not (idle := set(edit.gate.qubits) - simulated):
                plain.append(index)
            else:
                fitting = (g for g in wider if len(g[0] | idle) <= _MOST_IDLE_QUBITS_IN_A_SWEEP)
                if (group := next(fitting, None)) is None:
                    wider.append(group := (set(), []))
                group[0].update(idle)
                group[1].append(index)
        yield self.sweep, plain
        for idle, indices in wider:
            try:
                yield Sweep(self.circuit, self.row.noise, self.gates, idle), indices
            except TooLargeError:
                others += indices
        yield None, others

    def distributions(self, edits: Sequence[Change]) -> list[tuple[float, Histogram] | None]:
        found: dict[int, tuple[float, Histogram] | None] = {}
        for sweep, indices in self._shared_out(edits):
            chosen: list[Any] = [edits[index] for index in indices]
            if sweep is None:
                found.update(zip(indices, super().distributions(chosen), strict=True))
            else:
                trials, histograms = sweep.distributions(chosen, self.terms)
                pairs = zip(trials.distances.tolist(), histograms, strict=True)
                found.update(zip(indices, pairs, strict=True))
        return [found[index] for index in range(len(edits))]

    def observe(self, edits: Sequence[Change]) -> Observation:
        parts = []
        for sweep, indices in self._shared_out(edits):
            chosen: list[Any] = [edits[index] for index in indices]
            if sweep and chosen:
                trials = sweep.run(chosen, self.terms)
                parts.append(
                    (indices, Observation.named(trials, sweep.codes, self.circuit.width, SWEEP))
                )
            elif chosen:
                parts.append((indices, super().observe(chosen)))
        if len(parts) == 1 and parts[0][0] == sorted(parts[0][0]):
            return parts[0][1]
        seen = Observation.blank(len(edits), self.circuit.width)
        for indices, part in parts:
            seen.put(indices, part)
        return seen


@lru_cache(maxsize=1)
def sweep_of(circuit: Circuit, noise: Noise, gates: tuple[Gate, ...]) -> Sweep:
    """A worker usually gets several slices of one program in a row."""
    return Sweep(circuit, noise, gates)


def engine_bench(
    circuit: Circuit, row: Row, gates: tuple[Gate, ...], terms: Terms, settings: Settings
) -> ExactBench:
    """The fastest of our own that can be exact. Raises `TooLargeError` if neither can."""
    with suppress(TooLargeError):
        if (bench := SweepBench(circuit, row, gates, terms, settings)).sweep:
            return bench
    if (slower := ExactBench(circuit, row, gates, terms, settings)).control:
        return slower
    raise TooLargeError("it has no exact distribution")


def probing_bench(
    circuit: Circuit, row: Row, gates: tuple[Gate, ...], terms: Terms, settings: Settings
) -> NativeBench:
    """For inputs of our own choosing. Under `--engine native` the branch runs these too."""
    if settings.engine == "native":
        return NativeBench(circuit, row, gates, terms, settings)
    return engine_bench(circuit, row, gates, terms, settings)


def bench_for(circuit: Circuit, row: Row, terms: Terms, settings: Settings) -> NativeBench:
    gates = preparation(row.inputs, row.input)
    if settings.engine == "auto":
        with suppress(TooLargeError):
            return engine_bench(circuit, row, gates, terms, settings)
    return NativeBench(circuit, row, gates, terms, settings)


def load_engine() -> None:
    """Compiles every kernel, or loads it from the cache."""
    terms = Terms(shots=1, alpha=0.5, seed=0)
    for size in (1, 12):
        circuit = Circuit.build(size, 0, [Gate("h", (qubit,)) for qubit in range(size)])
        Sweep(circuit).run([Edit(0, 0, True, None)], terms)
    one = Histogram.of({"0": 1})
    observe_shots(one, Histogram.of({"1": 1}), Answer("", OK, counts=one), terms)
