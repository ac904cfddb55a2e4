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

_KILLS = (Result.FAILED, Result.TIMED_OUT)


class Judgement(NamedTuple):
    """What the tests made of a mutant. It can be JSON."""

    result: str
    """The value of a `Result`. It is `SKIPPED` if no test ran the line."""
    test: str = ""
    """The one that failed; or, if none did, the one whose circuit differed."""
    message: str = ""
    repeats: int = 0
    """How often the failure had to come again."""
    unsteady_test: str = ""
    """One that failed, and was not believed."""
    difference: Difference = Difference(None)

    @property
    def is_kill(self) -> bool:
        return Result(self.result) in _KILLS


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
        self._passes_reimported: set[Test] = set()
        self._examined: set[Test] = set()

    def tests_for(self, mutant: Mutant) -> list[Test]:
        return self.baseline.tests_of.get((mutant.path, mutant.edit.statement), [])

    def still_holds(self, judgement: Judgement) -> bool:
        """A test may have turned out to be flaky since its failure was believed."""
        if Result(judgement.result) in (Result.PASSED, Result.SKIPPED):
            return True
        is_enough = judgement.repeats >= self.flakiness.repeats_for(judgement.test)
        return is_enough and judgement.test not in self.flakiness.fails_unmutated

    def judge(self, worker: Worker, mutant: Mutant) -> Judgement:
        tests = [test for test in self.tests_for(mutant) if not self.profiles[test].failure]
        if not tests:
            return Judgement(Result.SKIPPED.value)
        tests.sort(key=lambda t: (self.profiles[t].isolation, self._cost_of_a_kill(mutant, t)))
        try:
            judgement = self._try(worker, mutant, tests, Isolation.FORK)
            # A library may hold on to the code as it was, which a new process rules out.
            if Result(judgement.result) is not Result.SKIPPED:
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
                if outcome.result in _KILLS or outcome.result is Result.CRASHED:
                    failures.append(_Failure(job, reply, number))
                if outcome.result in _KILLS and (kill := self._confirmed(worker, failures[-1])):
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
        if all(each.reached is not None and place not in each.reached for each in seen):
            return Judgement(Result.SKIPPED.value)
        findings = max(seen, key=lambda each: each.difference.weight)
        doubted = self.flakiness.unsteady | self.flakiness.fails_unmutated
        failed = (failure.turn.test.nodeid for failure in failures)
        unsteady = next((test for test in failed if test in doubted), "")
        return Judgement(
            Result.PASSED.value, findings.seen_by, "", 0, unsteady, findings.difference
        )

    def _confirmed(self, worker: Worker, failure: _Failure) -> Judgement | None:
        """It counts if the test fails on its own and again, and passes unmutated that way."""
        test = failure.turn.test
        if failure.number and self._is_believed(test, failure.outcome):
            # The tests before it ran in another order than the user's, and may be the cause.
            job = self._job([test], failure.job.mutant, failure.job.isolation)
            failure = _Failure(job, self._run(worker, job), 0)
        outcome = failure.outcome
        self.flakiness.note(test, outcome)
        if test.nodeid in self.flakiness.unsteady:
            self._examine(worker, test)
        if not self._is_believed(test, outcome):
            return None
        if failure.reply.isolation in (Isolation.REIMPORT, Isolation.IN_PLACE):
            self._check_reimport(worker, test, failure.reply.isolation)
        return Judgement(outcome.result.value, test.nodeid, outcome.message, failure.turn.repeats)

    def _is_believed(self, test: Test, outcome: Outcome) -> bool:
        has_failed = outcome.result not in (Result.PASSED, Result.SKIPPED)
        return (
            has_failed and outcome.is_steady and test.nodeid not in self.flakiness.fails_unmutated
        )

    def _examine(self, worker: Worker, test: Test) -> None:
        """Whether an unsteady test fails on the user's own code too."""
        if test in self._examined:
            return
        self._examined.add(test)
        job, end = self._job([test], None, Isolation.FORK), time.monotonic() + _SECONDS_OF_DRAWS
        for draw in range(1, _MOST_DRAWS + 1):
            if test.nodeid in self.flakiness.fails_unmutated or time.monotonic() > end:
                return
            (outcome,) = self._run(worker, job._replace(draw=draw)).outcomes
            if outcome.result not in (Result.PASSED, Result.SKIPPED):
                self.flakiness.fails_unmutated.add(test.nodeid)

    def examine_unsteady_tests(self, worker: Worker) -> None:
        for test, profile in self.profiles.items():
            if not profile.is_steady:
                self._examine(worker, test)

    def _check_reimport(self, worker: Worker, test: Test, isolation: Isolation) -> None:
        """Not every project can be imported twice, and an earlier mutant may have left a mess."""
        if test in self._passes_reimported and isolation is Isolation.REIMPORT:
            return
        (outcome,) = self._run(worker, self._job([test], None, isolation)).outcomes
        if outcome.result is not Result.PASSED:
            worker.discard_used_process()
            raise _SpoiltError
        self._passes_reimported.add(test)
