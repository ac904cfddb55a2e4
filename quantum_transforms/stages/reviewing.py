"""Under `ReviewSuites`: what all the kills of a suite say about its rows."""

from quantum_transforms.engines.table import NATIVE
from quantum_transforms.records.suite import SuiteKills, SuiteReview
from quantum_transforms.scoring.suites import review_suite
from quantum_transforms.stages.dispatch import UNTIMED, WITH_ENGINES, Dispatch


def review(kills: SuiteKills, dispatch: Dispatch) -> SuiteReview:
    settings, setups = dispatch.settings, [WITH_ENGINES]
    if settings.engine == NATIVE:
        setups.append(dispatch.framework(settings.mutated))
    return dispatch.call(setups, review_suite, kills, cases=UNTIMED)
