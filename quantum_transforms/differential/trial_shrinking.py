"""Shrinks a trial that shows a fault, and follows the fault to the plainest route that has it."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from quantum_transforms.branches.compilers.oracle import PHASE
from quantum_transforms.branches.compilers.protocol import (
    METHOD,
    Attempt,
    CompilerRoute,
    Ending,
    Takes,
    Trial,
)
from quantum_transforms.circuit.structured import StructuredProgram
from quantum_transforms.differential.features import error_pattern
from quantum_transforms.differential.structured_simplifications import (
    plainer_programs,
    smaller_programs,
)

# A crash costs a new process and a hang costs a timeout, so these get fewer tries that succeed.
_MOST_STEPS = {Ending.CRASHED: 4, Ending.TIMED_OUT: 4}
_MOST_TRIES = {Ending.WRONG: 600}
_FEW_TRIES, _MOST_VARIANTS, _PLAIN_SIZE, _SLOW = 80, 12, 0.05, 25


class TrialShrinker:
    def __init__(
        self,
        trial: Trial,
        made: Attempt,
        routes: Mapping[str, CompilerRoute],
        attempt: Callable[[Trial], Attempt],
    ) -> None:
        self.trial, self.made, self.routes, self.attempt = trial, made, routes, attempt
        # Left alone, shrinking would end where the fault can only just be seen.
        self._least_size = min(_PLAIN_SIZE, made.size / 2)
        self._tried, self._steps = {trial}, 0

    def shrink(self, known: Iterable[StructuredProgram] = ()) -> None:
        """`known` are shrunk programs that show faults, and may show this one."""
        self._take_first(self._with(known))
        while self._take_first(self._direct()) or self._take_first(self._fewer_stages()):
            pass
        while (
            self._take_first(self._with(smaller_programs(self.trial.program)))
            or self._take_first(self._direct())
            or self._take_first(self._fewer_stages())
            or self._take_first(self._underlying(), blames_another=True)
            or self._take_first(self._with(plainer_programs(self.trial.program)))
        ):
            pass

    def confirm(self) -> bool:
        """Whether a crash or a hang comes again. A route that is slow anyway is given no blame."""
        ending, route = self.made.ending, self.routes.get(self.made.culprit)
        if ending not in _MOST_STEPS:
            return True
        if ending is Ending.TIMED_OUT and route and route.cost >= _SLOW:
            return False
        self.made = self.attempt(self.trial._replace(seconds=2 * self.trial.seconds))
        return self.made.ending is ending

    def _with(self, programs: Iterable[StructuredProgram]) -> Iterator[Trial]:
        """A route that keeps only outcomes, or only samples, needs a measurement."""
        route = self.routes.get(self.trial.route)
        must_measure = route is not None and route.takes in (Takes.MEASURED, Takes.SAMPLED)
        for program in programs:
            if program.statements and (program.is_measured or not must_measure):
                yield self.trial._replace(program=program)

    def _by(self, name: str, most: int = _MOST_VARIANTS) -> Iterator[Trial]:
        route, program = self.routes.get(name), self.trial.program
        if route and route.takes in (Takes.MEASURED, Takes.SAMPLED):
            program = program.measured()
        for variant in route.variants[:most] if route else ():
            yield Trial(program, name, variant, self.trial.seconds)

    def _direct(self) -> Iterator[Trial]:
        """The culprit alone, and with its usual options."""
        is_direct = self.trial.route == self.made.culprit
        return self._by(self.made.culprit, 1 if is_direct else _MOST_VARIANTS)

    def _fewer_stages(self) -> Iterator[Trial]:
        """A stage stays if the next one may need it."""
        stages = self.trial.stages
        if self.made.ending is Ending.WRONG:
            yield self.trial._replace(stages=stages[: self.made.stage + 1])
        for index in range(min(self.made.stage, len(stages) - 1)):
            after = stages[index + 1]
            route = self.routes.get(after.route)
            if route and (after,) in route.variants:
                yield self.trial._replace(stages=(*stages[:index], *stages[index + 1 :]))

    def _underlying(self) -> Iterator[Trial]:
        route = self.routes.get(self.made.culprit) or self.routes.get(self.trial.route)
        for name in route.rests_on if route else ():
            if name != self.made.culprit:
                yield from self._by(name, 3 if name.startswith(METHOD) else 1)

    def _take_first(self, trials: Iterable[Trial], blames_another: bool = False) -> bool:
        ending = self.made.ending
        for trial in trials:
            is_spent = len(self._tried) > _MOST_TRIES.get(ending, _FEW_TRIES)
            if is_spent or self._steps >= _MOST_STEPS.get(ending, len(self._tried)):
                break
            if trial in self._tried:
                continue
            self._tried.add(trial)
            is_hang = ending is Ending.TIMED_OUT
            made = self.attempt(trial._replace(seconds=trial.seconds / 8) if is_hang else trial)
            if self._is_the_same(made) and (blames_another or made.culprit == self.made.culprit):
                self.trial, self.made = trial, made
                self._steps += 1
                return True
        return False

    def _is_the_same(self, made: Attempt) -> bool:
        if made.ending != self.made.ending or made.size < self._least_size:
            return False
        if made.ending is Ending.RAISED:
            return error_pattern(made.message) == error_pattern(self.made.message)
        return (made.symptom == PHASE) == (self.made.symptom == PHASE)
