"""The engine of last resort, and of `--engine native`: the mutated branch's own simulator."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial

from quantum_transforms.branches.answers import Answer, BranchStatus
from quantum_transforms.branches.protocol import Job
from quantum_transforms.branches.running import answer_jobs, resample
from quantum_transforms.circuit.edit import Change
from quantum_transforms.engines.audit import checked_distribution
from quantum_transforms.engines.cost import Cost
from quantum_transforms.engines.protocol import Engine, Simulated, cost_of_dense_runs
from quantum_transforms.engines.structure import with_structure
from quantum_transforms.errors import ProgramError
from quantum_transforms.stats.comparisons import ComparisonOptions
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.verdicts.observation import (
    Observation,
    observe_exact,
    observe_samples,
    observe_shots,
)

_MOST_AMPLITUDES_IN_A_BATCH = 2**22


class FrameworkEngine(Engine):
    is_audited = False

    @classmethod
    def warm_up(cls) -> None:
        zero, one = Histogram.of({"0": 1}), Histogram.of({"1": 1})
        options = ComparisonOptions(shots=1, alpha=0.5, seed=0)
        observe_shots(zero, one, Answer("", BranchStatus.OK, counts=zero), options)

    def cost(self) -> Cost:
        return cost_of_dense_runs(self.tested)

    def control(self) -> Histogram | None:
        return self._control_answer.probabilities

    def compare(self, changes: Sequence[Change]) -> Observation:
        seen = Observation.blank(len(changes), self.tested.circuit.width)
        step = max(1, _MOST_AMPLITUDES_IN_A_BATCH >> self.tested.num_qubits)
        for start in range(0, len(changes), step):
            jobs = list(map(self._job, changes[start : start + step]))
            answers = answer_jobs(jobs, self.tested.branch)
            for index, (job, answer) in enumerate(zip(jobs, answers, strict=True), start):
                refusal = self._control_answer if answer.status is BranchStatus.OK else answer
                if refusal.status is BranchStatus.OK:
                    seen.put([index], self._compare_one(changes[index].key, job, answer))
                # On an input of our own choosing, a refusal only leaves the distance unknown.
                elif not self.tested.options.exhaustive:
                    raise ProgramError(f"No branch could run it. {refusal.name}: {refusal.message}")
        return seen

    def distributions(self, changes: Sequence[Change]) -> list[Simulated | None]:
        return [None] * len(changes)

    def _job(self, change: Change | None) -> Job:
        """An oracle goes by the row's shots, so no fewer will do."""
        job = self.tested.job(change)
        return with_structure(job)._replace(fewest_shots=None) if self.tested.is_wide else job

    @cached_property
    def _control_answer(self) -> Answer:
        """The branch's, with the exact distribution in it if there is one."""
        job, branch = self._job(None), self.tested.branch
        (answer,) = answer_jobs([job], branch)
        if answer.status is not BranchStatus.OK:
            return answer
        exact = checked_distribution(job, answer, branch)
        return answer._replace(probabilities=exact, double_precision=True)

    @cached_property
    def _control_samples(self) -> Callable[[int], Histogram]:
        return cache(partial(resample, self._job(None), self.tested.branch))

    def _compare_one(self, key: int, job: Job, answer: Answer) -> Observation:
        options, branch, control = self.tested.options, self.tested.branch, self.control()
        answer = answer._replace(engine=answer.engine or answer.name)
        if control and (mutant := checked_distribution(job, answer, branch)):
            if mutant is answer.probabilities:
                return observe_exact(control, mutant, options, key, answer.engine)
            return observe_shots(control, mutant, answer, options)
        sampled = answer._replace(probabilities=None)
        own_samples = cache(partial(resample, job, branch))

        def fresh(old: Answer, round_number: int) -> Histogram:
            return (own_samples if old is sampled else self._control_samples)(round_number)

        return observe_samples(self._control_answer, sampled, options, fresh)
