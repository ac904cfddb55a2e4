"""Gives one mutant to the tests that reach it, and makes sure of what they say."""

import time
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from quantum_transforms.engines.difference import Difference
from quantum_transforms.pytest_plugin.baseline import Baseline
from quantum_transforms.pytest_plugin.conversation import Reply
from quantum_transforms.pytest_plugin.flakiness import Flakiness
from quantum_transforms.pytest_plugin.messages import (
    Findings,
    Isolation,
    Job,
    Mutant,
    Outcome,
    Result,
    Test,
    Turn,
)
from quantum_transforms.pytest_plugin.pool import Worker

_LEAST_TIMEOUT, _TIMEOUT_FACTOR = 5, 10
_MOST_DRAWS, _SECONDS_OF_DRAWS = 10, 20
_SHORTEST_SECONDS = 0.05
"""Quicker tests count as equally quick, and so keep their order."""


class Judgement(NamedTuple):
    """What the tests made of a mutant. It can be JSON."""

    result: Result
    test: str = ""
    """The one that failed."""
    message: str = ""
    repeats: int = 0
    """How often the failure had to come again."""
    unsteady_test: str = ""
    """One that failed, and was not believed."""
    difference: Difference = Difference(None)
    seen_by: str = ""
    """The test whose circuit differed."""


class _Failure(NamedTuple):
    """One turn of a job that did not pass."""

    job: Job
    reply: Reply
    number: int

    @property
    def turn(self) -> Turn:
        return self.job.turns[self.number]

    @property
    def outcome(self) -> Outcome:
        return self.reply.outcomes[self.number]


class _SpoiltError(Exception):
    """The test fails on the user's own code too when it is run this way."""


class Judge:
    def __init__(self, baseline: Baseline) -> None:
        self.baseline, self.profiles = baseline, baseline.profiles
        self.flakiness = Flakiness(baseline)
        self.seconds_in_tests = 0.0
        self._tries, self._kills = Counter[object](), Counter[object]()
        self._passes: set[tuple[Test, Isolation]] = set()
        self._examined: set[Test] = set()

    def tests_for(self, mutant: Mutant) -> list[Test]:
        return self.baseline.tests_of.get((mutant.path, mutant.edit.statement), [])

    def still_holds(self, judgement: Judgement) -> bool:
        """A test may have turned out to be flaky since its failure was believed."""
        if not judgement.result.is_failure:
            return True
        is_enough = judgement.repeats >= self.flakiness.repeats_for(judgement.test)
        return is_enough and judgement.test not in self.flakiness.fails_unmutated

    def judge(self, worker: Worker, mutant: Mutant) -> Judgement:
        tests = [test for test in self.tests_for(mutant) if not self.profiles[test].failure]
        if not tests:
            return Judgement(Result.NOT_REACHED)
        tests.sort(key=lambda t: (self.profiles[t].isolation, self._cost_of_a_kill(mutant, t)))
        try:
            judgement = self._try(worker, mutant, tests, Isolation.FORK)
            # A library may hold on to the code as it was, which a new process rules out.
            if judgement.result is not Result.NOT_REACHED:
                return judgement
        except _SpoiltError:
            pass
        return self._try(worker, mutant, tests, Isolation.NEW_PROCESS)

    def _records(self, mutant: Mutant, test: Test) -> tuple[object, object]:
        edit = mutant.edit
        return (test, mutant.path, edit.statement), (test, mutant.path, edit.function)

    def _cost_of_a_kill(self, mutant: Mutant, test: Test) -> float:
        """Its time over its chance, going by this statement's mutants and this function's."""
        here, around = self._records(mutant, test)
        chance = (self._kills[around] + 0.5) / (self._tries[around] + 1)
        chance = (self._kills[here] + chance) / (self._tries[here] + 1)
        return max(self.profiles[test].seconds, _SHORTEST_SECONDS) / chance

    def _run(self, worker: Worker, job: Job) -> Reply:
        reply = worker.run(job, self._limit)
        self.seconds_in_tests += sum(outcome.seconds for outcome in reply.outcomes)
        return reply

    def _limit(self, test: Test) -> float:
        profile = self.profiles.get(test)
        return _LEAST_TIMEOUT + _TIMEOUT_FACTOR * (profile.seconds if profile else 0)

    def _job(self, tests: Sequence[Test], mutant: Mutant | None, least: Isolation) -> Job:
        isolation = max(least, *(self.profiles[test].isolation for test in tests))
        return Job(tuple(map(self.flakiness.turn_of, tests)), mutant, isolation)

    def _try(
        self, worker: Worker, mutant: Mutant, tests: Sequence[Test], least: Isolation
    ) -> Judgement:
        failures, replies = list[_Failure](), list[Reply]()
        while tests:
            # A test that needs a costly kind of process does not take the others with it.
            _, alike = next(groupby(tests, lambda test: max(least, self.profiles[test].isolation)))
            job = self._job(list(alike), mutant, least)
            replies.append(reply := self._run(worker, job))
            for number, (test, outcome) in enumerate(zip(tests, reply.outcomes, strict=False)):
                self._tries.update(self._records(mutant, test))
                if outcome.result.is_failure:
                    failures.append(_Failure(job, reply, number))
                if outcome.result.is_kill and (kill := self._confirmed(worker, failures[-1])):
                    self._kills.update(self._records(mutant, test))
                    return kill
            tests = tests[len(reply.outcomes) :]
        # A crash matters only now that no test has failed a check.
        for failure in failures:
            is_crash = failure.outcome.result is Result.CRASHED
            if is_crash and (crash := self._confirmed(worker, failure)):
                return crash
        return self._survivor(mutant, failures, [reply.findings for reply in replies])

    def _survivor(
        self, mutant: Mutant, failures: Sequence[_Failure], seen: Sequence[Findings]
    ) -> Judgement:
        place = mutant.path, mutant.edit.statement
        if all(each.is_complete and place not in each.reached for each in seen):
            return Judgement(Result.NOT_REACHED)
        findings = max(seen, key=lambda each: each.difference.weight)
        doubted = self.flakiness.unsteady | self.flakiness.fails_unmutated
        failed = (failure.turn.test.nodeid for failure in failures)
        unsteady = next((test for test in failed if test in doubted), "")
        return Judgement(
            Result.PASSED,
            unsteady_test=unsteady,
            difference=findings.difference,
            seen_by=findings.seen_by,
        )

    def _confirmed(self, worker: Worker, failure: _Failure) -> Judgement | None:
        """It counts if the test fails on its own and again, and passes unmutated that way."""
        test, flakiness = failure.turn.test, self.flakiness
        repeats = flakiness.repeats_for(test.nodeid)
        if failure.number and self._is_believed(test, failure.outcome):
            # The tests before it ran in another order than the user's, and may be the cause.
            failure = self._alone(worker, failure, draw=0)
        first = failure.outcome
        if self._is_believed(test, first) and not first.was_repeated:
            again = (self._alone(worker, failure, draw).outcome for draw in range(1, repeats + 1))
            first = first._replace(is_steady=all(each.result.is_failure for each in again))
        elif failure.turn.repeats:
            repeats = failure.turn.repeats
        flakiness.note(test, first)
        if test.nodeid in flakiness.unsteady:
            self.examine(worker, test)
        if not (self._is_believed(test, first) and self._passes_unmutated(worker, failure)):
            return None
        return Judgement(first.result, test.nodeid, first.message, repeats)

    def _alone(self, worker: Worker, failure: _Failure, draw: int) -> _Failure:
        job = self._job([failure.turn.test], failure.job.mutant, failure.job.isolation)
        return _Failure(job, self._run(worker, job._replace(draw=draw)), 0)

    def _is_believed(self, test: Test, outcome: Outcome) -> bool:
        is_flaky = test.nodeid in self.flakiness.fails_unmutated
        return outcome.result.is_failure and outcome.is_steady and not is_flaky

    def examine(self, worker: Worker, test: Test) -> None:
        """Finds out whether a test that is in doubt fails on the user's own code too."""
        if test in self._examined:
            return
        self._examined.add(test)
        job, end = self._job([test], None, Isolation.FORK), time.monotonic() + _SECONDS_OF_DRAWS
        for draw in range(1, _MOST_DRAWS + 1):
            if test.nodeid in self.flakiness.fails_unmutated or time.monotonic() > end:
                return
            (outcome,) = self._run(worker, job._replace(draw=draw)).outcomes
            if outcome.result.is_failure:
                self.flakiness.fails_unmutated.add(test.nodeid)

    def _passes_unmutated(self, worker: Worker, failure: _Failure) -> bool:
        """In the same kind of process. One that is used again may have been left in a mess."""
        test, isolation = failure.turn.test, failure.reply.isolation
        is_known = isolation is self.profiles[test].isolation or (test, isolation) in self._passes
        if is_known and isolation is not Isolation.IN_PLACE:
            return True
        (outcome,) = self._run(worker, self._job([test], None, isolation)).outcomes
        if not outcome.result.is_failure:
            self._passes.add((test, isolation))
        elif isolation is Isolation.NEW_PROCESS:
            self.flakiness.fails_unmutated.add(test.nodeid)
        else:
            worker.discard_used_process()
            raise _SpoiltError
        return not outcome.result.is_failure
