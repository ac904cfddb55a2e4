"""Under `ExpandMutants`: reads a case, and chooses its mutants."""

from quantum_transforms.cases.case import Case
from quantum_transforms.scoring.appraisal import appraise, with_cost_if_small
from quantum_transforms.scoring.preparation import prepare
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.scoring.selection import gate_operators_for
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import UNTIMED, WITH_PARSERS, Dispatch
from quantum_transforms.workers.process import TaskError


def expand_case(case: Case, dispatch: Dispatch) -> list[PreparedCase]:
    """Ready to be run: with its cost, or with the reason why no engine can run it."""
    return [
        _appraised(each, dispatch)._replace(is_judged=dispatch.has_kept(each.case.content()))
        for each in prepare_case(case, dispatch)
    ]


def _appraised(prepared: PreparedCase, dispatch: Dispatch) -> PreparedCase:
    if prepared.cost or not prepared.programs:
        return prepared
    try:
        # An engine sets its own limits, and may have to be compiled.
        return dispatch.call([], appraise, prepared, cases=UNTIMED)
    except TaskError as error:
        return PreparedCase.invalid(prepared.case, f"No engine could be chosen for it. {error}")


def prepare_case(case: Case, dispatch: Dispatch) -> list[PreparedCase]:
    settings = dispatch.settings
    setups = [WITH_PARSERS] if case.source else []
    if not case.source and gate_operators_for(case.rows[0], settings):
        setups.append(dispatch.framework(settings.mutated))
    try:
        return dispatch.call(setups, _prepare, case)
    except TaskError as error:
        where = case.source.path if case.source else f"The search, built by {settings.mutated}"
        named = str(error).startswith((where, *(source.path for _, source in case.substitutes)))
        return [PreparedCase.invalid(case, str(error) if named else f"{where}: {error}")]


def _prepare(case: Case, settings: Settings) -> list[PreparedCase]:
    return [with_cost_if_small(each, settings) for each in prepare(case, settings)]
