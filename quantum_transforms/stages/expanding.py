"""Under `ExpandMutants`: reads a case, and chooses its mutants."""

from quantum_transforms.cases.case import Case
from quantum_transforms.scoring.preparation import prepare
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.scoring.selection import gate_operators_for
from quantum_transforms.stages.dispatch import WITH_PARSERS, Dispatch
from quantum_transforms.workers.process import TaskError


def expand_case(case: Case, dispatch: Dispatch) -> list[PreparedCase]:
    settings = dispatch.settings
    setups = [WITH_PARSERS] if case.source else []
    if not case.source and gate_operators_for(case.rows[0], settings):
        setups.append(dispatch.framework(settings.mutated))
    try:
        prepared_cases = dispatch.call(setups, prepare, case)
    except TaskError as error:
        where = case.source.path if case.source else f"The search, built by {settings.mutated}"
        named = str(error).startswith((where, *(source.path for _, source in case.substitutes)))
        return [PreparedCase.invalid(case, str(error) if named else f"{where}: {error}")]
    return [
        each._replace(checkpoint=dispatch.restore(each.case.content())) for each in prepared_cases
    ]
