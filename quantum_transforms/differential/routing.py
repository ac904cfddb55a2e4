"""Under `RunRoutes`: sends a program through the chosen routes of one branch."""

from collections.abc import Callable, Mapping

from quantum_transforms.branches.routes import TRANSLATED, RouteKind
from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.source import with_includes_inlined
from quantum_transforms.differential.catalogue import routes_of
from quantum_transforms.differential.compiling import Search, search_compiler
from quantum_transforms.differential.probing import (
    Outcome,
    StandaloneProgram,
    try_routes,
    try_routes_for_record,
)
from quantum_transforms.differential.sources import is_generated, seconds_of, themes_of
from quantum_transforms.records.finding import FaultKind
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.stages.branching import failure_answer
from quantum_transforms.stages.dispatch import WITH_ENGINES, WITH_PARSERS, Dispatch
from quantum_transforms.workers.process import TaskError

WITH_REFERENCE = [WITH_PARSERS, WITH_ENGINES]


def program_of(case: Case) -> StandaloneProgram:
    assert case.source is not None
    return StandaloneProgram(with_includes_inlined(case.source), case.rows[0].noise)


def run_routes(prepared: PreparedCase, branch: str, dispatch: Dispatch) -> list[Outcome]:
    if prepared.is_judged or prepared.variants[0].problem:
        return []
    program, row = program_of(prepared.case), prepared.case.rows[0]
    try:
        every = dispatch.call([dispatch.framework(branch)], routes_of, branch)
        routes = every.chosen(branch, dispatch.settings.routes)
        outcomes = outcomes_of(routes.whole, branch, program, dispatch, try_routes_for_record)
        is_blamed = any(each.fault and each.route_kind is RouteKind.OPTIMISER for each in outcomes)
        if is_blamed and TRANSLATED not in routes.whole:
            # The simulator that runs an optimiser's result may be the one at fault.
            simulator = {TRANSLATED: RouteKind.SIMULATOR}
            outcomes[:0] = outcomes_of(simulator, branch, program, dispatch, try_routes_for_record)
        search = Search(
            branch, [*routes.compiling], program, is_generated(row), themes_of(row), seconds_of(row)
        )
        if routes.compiling and (search.themes or program.noise.model == "none"):
            outcomes += search_compiler(search, dispatch)
    except TaskError as error:
        return [Outcome(failure_answer(branch, error))]
    return outcomes


def outcomes_of(
    routes: Mapping[str, RouteKind],
    branch: str,
    program: StandaloneProgram,
    dispatch: Dispatch,
    function: Callable[..., list[Outcome]] = try_routes,
) -> list[Outcome]:
    """A crash or a hang is an outcome too. Raises `TaskError` if the fault is the program's."""
    setups = [*WITH_REFERENCE, dispatch.framework(branch)]
    results = dispatch.call_for_each(setups, function, list(routes), branch, program)
    outcomes = []
    for (route, kind), result in zip(routes.items(), results, strict=True):
        if not isinstance(result, TaskError):
            outcomes.append(result)
        elif result.crashed or result.timed_out:
            answer = failure_answer(branch, result)._replace(route=route)
            fault = FaultKind.TIMEOUT if result.timed_out else FaultKind.CRASH
            outcomes.append(Outcome(answer, kind, fault))
        else:
            raise result
    return outcomes
