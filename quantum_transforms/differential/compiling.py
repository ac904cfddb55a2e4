"""Under `RunRoutes`: one program's share of the search through a branch's compiler.

The search runs in one worker. If that dies, it runs again from Beam's process, with each trial in
a worker, so that only the trial at fault is lost.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from quantum_transforms.branches.answers import Answer, BranchStatus
from quantum_transforms.branches.compilers.oracle import PHASE
from quantum_transforms.branches.compilers.protocol import Attempt, Catalogue, Ending, Trial
from quantum_transforms.branches.compilers.time_limit import FATAL_SIGNAL
from quantum_transforms.branches.registry import load_tester
from quantum_transforms.circuit.restructuring import structured
from quantum_transforms.circuit.structured import StructuredProgram
from quantum_transforms.differential.catalogue import catalogue_of
from quantum_transforms.differential.features import error_pattern
from quantum_transforms.differential.probing import Outcome, StandaloneProgram, parsed
from quantum_transforms.differential.trial_findings import KIND_OF_ENDING, describe_trial
from quantum_transforms.differential.trial_shrinking import TrialShrinker
from quantum_transforms.differential.trials import Trials, Tried
from quantum_transforms.records.finding import FaultKind, Finding
from quantum_transforms.seeds import derive_seed, digest
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import WITH_PARSERS, Dispatch
from quantum_transforms.workers.process import TaskError

_MOST_TELLING_FIRST = [*KIND_OF_ENDING, Ending.RIGHT, Ending.UNCHANGED, Ending.ABSTAINED]
_STATUS_OF_ENDING = {
    Ending.ABSTAINED: BranchStatus.UNSUPPORTED,
    Ending.TIMED_OUT: BranchStatus.TIMED_OUT,
    Ending.CRASHED: BranchStatus.FAILED,
    Ending.RAISED: BranchStatus.FAILED,
}


class Search(NamedTuple):
    branch: str
    routes: Sequence[str]
    program: StandaloneProgram
    is_generated: bool = False
    themes: float = 0
    """If any, the program is only their seed."""
    seconds: float = 0


class _Result(NamedTuple):
    """Of one route, in values that JSON keeps."""

    route: str
    ending: Ending
    message: str
    endings: dict[str, int]
    findings: list[Finding]


class _Framework:
    """One branch's compiler. With a `dispatch`, each call goes to a worker, and may crash that."""

    def __init__(self, branch: str, settings: Settings, dispatch: Dispatch | None = None) -> None:
        self.branch, self.settings, self.dispatch = branch, settings, dispatch

    def call[Value](self, function: Callable[..., Value], *args: Any) -> Value:
        if self.dispatch is None:
            return function(*args, self.settings)
        setups = [WITH_PARSERS, self.dispatch.framework(self.branch)]
        return self.dispatch.call(setups, function, *args)

    def attempt(self, trial: Trial) -> Attempt:
        try:
            return self.call(_attempt, self.branch, trial)
        except TaskError as error:
            if not (error.crashed or error.timed_out):
                raise
            # Which stage it was is not known, and shrinking drops those that can go.
            last = len(trial.stages) - 1
            if error.timed_out or FATAL_SIGNAL.name in str(error):
                return Attempt(Ending.TIMED_OUT, "It gave no result in time.", trial.route, last)
            return Attempt(Ending.CRASHED, str(error), trial.route, last)


def _catalogue(branch: str, settings: Settings) -> Catalogue | None:
    return catalogue_of(settings.specs[branch], settings.passes)[0]


def _structured(program: StandaloneProgram, settings: Settings) -> StructuredProgram:
    return structured(parsed(program.text, settings.limits))


def _attempt(branch: str, trial: Trial, settings: Settings) -> Attempt:
    # A new worker learns from the catalogue which passes are the user's.
    _catalogue(branch, settings)
    tester = load_tester(settings.specs[branch])
    assert tester is not None
    return tester.attempt(trial)


def search_compiler(search: Search, dispatch: Dispatch) -> list[Outcome]:
    """An outcome for each route that was drawn. Raises `TaskError` if the program is at fault.

    It is kept at once, since on one machine no case is finished until all have been searched.
    """
    name = digest(search)
    if stored := dispatch.restore(name):
        return [_outcome(search.branch, *each) for each in json.loads(stored)]
    setups = [WITH_PARSERS, dispatch.framework(search.branch)]
    try:
        cases = 1 + search.seconds / dispatch.settings.timeout
        results = dispatch.call(setups, _search_here, search, cases=cases)
    except TaskError as error:
        if not (error.crashed or error.timed_out):
            raise
        results = _search(search, _Framework(search.branch, dispatch.settings, dispatch))
    # A user's pass may have changed by the next run, and nothing here would show that.
    if not dispatch.settings.passes:
        dispatch.keep(name, json.dumps(results).encode())
    return [_outcome(search.branch, *each) for each in results]


def _search_here(search: Search, settings: Settings) -> list[_Result]:
    return _search(search, _Framework(search.branch, settings))


def explained(
    branch: str, route: str, program: StandaloneProgram, dispatch: Dispatch
) -> Finding | None:
    """The fault of a pass that makes a whole optimiser wrong on the program, if there is one."""
    behind = dispatch.call([dispatch.framework(branch)], _behind, branch, route)
    outcomes = search_compiler(Search(branch, behind, program), dispatch) if behind else []
    findings = (finding for each in outcomes for finding in each.findings)
    wrong = [each for each in findings if each["kind"] == FaultKind.WRONG_RESULT]
    return next((each for each in wrong if PHASE not in each["features"]), None)


def _behind(branch: str, route: str, settings: Settings) -> list[str]:
    if (catalogue := _catalogue(branch, settings)) is None:
        return []
    return [name for name in catalogue.behind.get(route, ()) if name in catalogue.routes]


def _search(search: Search, where: _Framework) -> list[_Result]:
    catalogue = where.call(_catalogue, search.branch)
    assert catalogue is not None
    seed = derive_seed(where.settings.seed, search.program.text)
    trials = Trials(catalogue, search.routes, where.attempt, seed)
    if search.themes:
        tried = (
            trials.for_a_time(search.seconds) if search.seconds else trials.of_themes(search.themes)
        )
    else:
        program = where.call(_structured, search.program)
        tried = (trials.of_generated if search.is_generated else trials.of_given)(program)
    attempts: dict[str, list[Attempt]] = defaultdict(list)
    findings: dict[str, list[Finding]] = defaultdict(list)
    for trial, made, finding in _with_findings(tried, catalogue, where):
        attempts[trial.route].append(made)
        findings[trial.route] += [finding | {"routes": [trial.route]}] if finding else []
    return [_result(name, each, findings[name]) for name, each in attempts.items()]


def _with_findings(
    tried: Iterable[Tried], catalogue: Catalogue, where: _Framework
) -> Iterator[tuple[Trial, Attempt, Finding | None]]:
    """One program's faults that look alike are shrunk once, since they mostly are one."""
    found: dict[Any, Finding | None] = {}
    shrunk: list[StructuredProgram] = []
    for trial, made in tried:
        if not made.ending.is_fault:
            yield trial, made, None
            continue
        words = error_pattern(made.message) if made.ending is Ending.RAISED else ""
        key = made.culprit, made.ending, made.symptom == PHASE, words
        if key not in found:
            shrinker = TrialShrinker(trial, made, catalogue.routes, where.attempt)
            shrinker.shrink(reversed(shrunk))
            shrunk.append(shrinker.trial.program)
            found[key] = None
            if shrinker.confirm():
                found[key] = where.call(describe_trial, where.branch, shrinker.trial, shrinker.made)
        slow = Attempt(Ending.ABSTAINED, "It was too slow, or did not fail again.")
        yield trial, made if found[key] else slow, found[key]


def _result(route: str, attempts: Sequence[Attempt], findings: list[Finding]) -> _Result:
    telling = min(attempts, key=lambda each: _MOST_TELLING_FIRST.index(each.ending))
    endings = dict(Counter(each.ending.value for each in attempts))
    distinct = {each["id"]: each for each in findings}
    return _Result(route, telling.ending, telling.message, endings, list(distinct.values()))


def _outcome(branch: str, *fields: Any) -> Outcome:
    route, ending, message, endings, findings = _Result(*fields)
    answer = Answer(branch, _STATUS_OF_ENDING.get(ending, BranchStatus.OK), message, route=route)
    return Outcome(answer, fault=KIND_OF_ENDING.get(ending), endings=endings, findings=(*findings,))
