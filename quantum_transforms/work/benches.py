"""The three ways to try gate mutants on one row: the sweep, the exact simulator, or a framework."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np

from quantum_transforms.branches.protocol import Job
from quantum_transforms.cases.inputs import preparation, prepared
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.edit import Change, Edit
from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.circuit.model import Circuit, Gate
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
from quantum_transforms.work.branching import answer_jobs, resample

SWEEP, EXACT = "sweep", "exact"

_MOST_AMPLITUDES_IN_A_BATCH = 2**22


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

    def seconds_per_mutant(self) -> float:
        """A rough guess, for slicing. It must not depend on the machine."""
        size = 2 ** min(self.circuit.num_qubits * (1 + (self.row.noise.model != "none")), 24)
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

    def exact(self, edit: Change | None) -> Histogram | None:
        try:
            return exact_distribution(self.job(edit).circuit)
        except TooLargeError:
            return None

    @cached_property
    def _control(self) -> Answer:
        """From the branch if it is exact and in double precision; else from our simulator."""
        answer = self.answers([None])[0]
        if answer.probabilities and answer.double_precision:
            return answer
        return answer._replace(probabilities=self.exact(None), double_precision=True)

    def observe(self, edits: Sequence[Change]) -> Observation:
        seen = Observation.blank(len(edits), self.circuit.num_clbits)
        step = max(1, _MOST_AMPLITUDES_IN_A_BATCH >> self.circuit.num_qubits)
        for start in range(0, len(edits), step):
            for index, answer in enumerate(self.answers(edits[start : start + step]), start):
                seen.put([index], self._observe_one(edits[index], answer))
        return seen

    def _observe_one(self, edit: Change, answer: Answer) -> Observation:
        if answer.status != OK:
            raise ProgramError(f"No branch could run it. {answer.name}: {answer.message}")
        control = self._control.probabilities
        if control and answer.probabilities and answer.double_precision:
            return observe_exact(control, answer.probabilities, self.terms, edit.key, answer.engine)
        if control and (mutant := self.exact(edit)):
            return observe_shots(control, mutant, answer, self.terms)

        sampled = answer._replace(probabilities=None)

        def fresh(old: Answer) -> Histogram:
            job = self.job(edit if old is sampled else None)
            return resample(job, answer.name, self.settings, edit.key)

        return observe_samples(self._control, sampled, self.terms, fresh)


class ExactBench(NativeBench):
    """Simulates each mutant from the start: for circuits that measure too often for the sweep."""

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
        seen = Observation.blank(len(edits), self.circuit.num_clbits)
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

    def distributions(self, edits: Sequence[Change]) -> list[tuple[float, Histogram] | None]:
        single = [edit for edit in edits if isinstance(edit, Edit)]
        trials, found = self.sweep.distributions(single, self.terms)
        swept = dict(zip(single, zip(trials.distances.tolist(), found, strict=True), strict=True))
        return [
            swept[e] if isinstance(e, Edit) else ExactBench.distributions(self, [e])[0]
            for e in edits
        ]

    def observe(self, edits: Sequence[Change]) -> Observation:
        single = [edit for edit in edits if isinstance(edit, Edit)]
        trials = self.sweep.run(single, self.terms)
        swept = Observation.named(trials, self.sweep.codes, self.circuit.num_clbits, SWEEP)
        if len(single) == len(edits):
            return swept
        seen, is_single = (
            Observation.blank(len(edits), self.circuit.num_clbits),
            np.array([isinstance(e, Edit) for e in edits]),
        )
        seen.put(is_single, swept)
        seen.put(
            ~is_single, super().observe([edit for edit in edits if not isinstance(edit, Edit)])
        )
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
