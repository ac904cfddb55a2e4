"""Runs each test alone on the user's own code, to see which lines it depends on.

Alone, a test fills every cache and sets up every fixture for itself. So it is seen to reach a line
even if, in a whole run, it would only get what that line built for an earlier test.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from quantum_transforms.marking import Mark
from quantum_transforms.pytest_plugin.conversation import Reply
from quantum_transforms.pytest_plugin.messages import (
    Findings,
    Isolation,
    Job,
    Place,
    Result,
    Test,
    Turn,
)
from quantum_transforms.pytest_plugin.pool import Pool, Worker

_LEAST_SECONDS, _TIME_FACTOR = 60, 20
_OTHER_DRAWS = 2


class Profile(NamedTuple):
    """How one test has to be run, and what it takes."""

    turn: Turn
    isolation: Isolation
    seconds: float
    can_repeat: bool = True
    """False if it failed when it was run again in one process."""
    is_flaky: bool = False
    failure: str = ""
    """Why it cannot be made to pass, though it did in the user's session."""


@dataclass
class Baseline:
    profiles: dict[Test, Profile] = field(default_factory=dict)
    tests_of: dict[Place, list[Test]] = field(default_factory=lambda: defaultdict(list))
    """By statement, those that reach it, in the order of the user's session."""
    marks: set[Mark] = field(default_factory=set)
    project_files: set[str] = field(default_factory=set)

    @cached_property
    def broken(self) -> list[Profile]:
        """These may have failed before they got to the lines that they depend on."""
        return [profile for profile in self.profiles.values() if profile.failure]

    def note(self, findings: Findings) -> None:
        self.marks |= findings.marks
        self.project_files |= findings.project_files


class BaselineRun:
    """`seconds` has what each test took in the user's session, by its id."""

    def __init__(self, pool: Pool, tests: Sequence[Test], seconds: Mapping[str, float]) -> None:
        self.pool, self.tests, self.seconds = pool, tests, seconds
        self._slowest = max(seconds.values(), default=0)

    def run(self, tick: Callable[[], None]) -> Baseline:
        baseline = Baseline()
        ((_, collection),) = self.pool.map(self._run, [Job((), is_baseline=True)])
        baseline.note(collection.findings)
        found = {}
        for test, (profile, findings) in self.pool.map(self._profile, self.tests):
            found[test] = profile, findings.reached
            baseline.note(findings)
            known = set(self.pool.libraries)
            self.pool.libraries += (each for each in findings.new_libraries if each not in known)
            tick()
        for test in self.tests:
            profile, reached = found[test]
            if profile:
                baseline.profiles[test] = profile
                for place in reached:
                    baseline.tests_of[place].append(test)
        return baseline

    def _run(self, worker: Worker, job: Job) -> Reply:
        return worker.run(job, self._limit)

    def _limit(self, test: Test) -> float:
        # Alone, a test may have to do the work that the slowest did for all.
        return _LEAST_SECONDS + _TIME_FACTOR * (self.seconds.get(test.nodeid, 0) + self._slowest)

    def _profile(self, worker: Worker, test: Test) -> tuple[Profile | None, Findings]:
        """No profile for a test that is skipped."""
        first: Reply | None = None
        for job, shows_flakiness in self._attempts(test):
            reply = self._run(worker, job)
            (outcome,), first = reply.outcomes, first or reply
            if outcome.result is Result.SKIPPED:
                return None, reply.findings
            if outcome.result is Result.PASSED:
                profile = Profile(job.turns[0], reply.isolation, outcome.seconds, outcome.is_steady)
                return profile._replace(is_flaky=shows_flakiness), reply.findings
        assert first is not None
        (outcome,) = first.outcomes
        return Profile(Turn(test), first.isolation, 0, failure=outcome.message), reply.findings

    def _attempts(self, test: Test) -> Iterator[tuple[Job, bool]]:
        """Ways to make it pass, each with whether passing only that way shows it to be flaky."""
        alone = Job((Turn(test),), is_baseline=True)
        yield alone, False
        for draw in range(1, _OTHER_DRAWS + 1):
            yield alone._replace(draw=draw), True
        earlier = self.tests[: self.tests.index(test)]
        of_its_file = [each for each in earlier if each.path == test.path]
        for tests in dict.fromkeys(map(tuple, filter(None, (of_its_file, earlier)))):
            yield alone._replace(turns=(Turn(test, tests),)), False
        for isolation in (Isolation.IN_PLACE, Isolation.NEW_PROCESS):
            yield alone._replace(isolation=isolation), False
