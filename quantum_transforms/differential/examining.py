"""A program's way through all routes to its verdict. These functions run in Beam's process."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from quantum_transforms.branches.routes import TRANSLATED
from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.model import Condition
from quantum_transforms.circuit.source import with_includes_inlined
from quantum_transforms.differential import probing
from quantum_transforms.differential.features import circuit_features, language_features
from quantum_transforms.differential.probing import Outcome, Specimen
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.names import listing
from quantum_transforms.verdicts.rulings import KEPT_OF_CONTROL, Ruling, error_ruling
from quantum_transforms.verdicts.tally import CONTROLS, RUN, Group, Tally
from quantum_transforms.work.batches import Batch, batch_of, merged, template
from quantum_transforms.work.benches import load_engine
from quantum_transforms.work.case_stages import Docket, failure_answer
from quantum_transforms.work.dispatch import Dispatch
from quantum_transforms.work.experiment import load_parsers
from quantum_transforms.work.workers import Need, TaskError

FEATURE = "feature"
OUR_SIDE: list[Need] = [(load_parsers,), (load_engine,)]

_KEPT_OF_ROUTE = 64
_Outputs = tuple[Condition, ...] | None


class Suspect(NamedTuple):
    """A fault before it is shrunk, with the programs that are known to show it."""

    branch: str
    route: str
    kind: str
    message: str
    specimen: Specimen
    programs: tuple[str, ...]


def specimen_of(case: Case) -> Specimen:
    assert case.source is not None
    return Specimen(with_includes_inlined(case.source), case.rows[0].noise)


def try_routes(
    routes: Sequence[str], branch: str, specimen: Specimen, dispatch: Dispatch
) -> list[Outcome]:
    """A crash or a hang is an outcome too. Raises `TaskError` if the fault is the program's."""
    needs = [*OUR_SIDE, dispatch.framework(branch)]
    outcomes = dispatch.call_for_each(needs, probing.try_routes, routes, branch, specimen)
    return [_as_outcome(each, branch, route) for route, each in zip(routes, outcomes, strict=True)]


def _as_outcome(result: Outcome | TaskError, branch: str, route: str) -> Outcome:
    if not isinstance(result, TaskError):
        return result
    if not (result.crashed or result.timed_out):
        raise result
    answer = failure_answer(branch, result)._replace(route=route)
    return Outcome(answer, probing.TIMEOUT if result.timed_out else probing.CRASH)


def run_routes(docket: Docket, branch: str, dispatch: Dispatch) -> list[Outcome]:
    if docket.checkpoint or docket.experiment.variants[0].problem:
        return []
    try:
        routes = dispatch.call([dispatch.framework(branch)], probing.route_names, branch)
        return try_routes(routes, branch, specimen_of(docket.experiment.case), dispatch)
    except TaskError as error:
        return [Outcome(failure_answer(branch, error))]


def may_pass(kind: str, message: str) -> bool:
    """Whether a busy machine could be the cause. Such a fault is tried again, and never kept."""
    return kind in (probing.TIMEOUT, probing.CRASH) or "MemoryError" in message


def is_inherited(route: str, outcome: Outcome, translated: Outcome) -> bool:
    """An optimiser is not blamed for what the simulator gets wrong without it."""
    return route.startswith("optimised") and bool(outcome.fault and translated.fault)


def examine(
    docket: Docket, replies: Mapping[str, Sequence[Outcome] | None], dispatch: Dispatch
) -> Iterator[Batch | Suspect]:
    """The program's record, and then a suspect for each route that got it wrong."""
    case, settings = docket.experiment.case, dispatch.settings
    if docket.checkpoint:
        fields, faults, tallies = json.loads(docket.checkpoint)
        ruling = Ruling(*fields)
    else:
        ruling, faults, tallies, is_sound = _rule(docket, replies, dispatch)
        if is_sound and not any(may_pass(kind, message) for _, _, kind, message in faults):
            dispatch.keep(case.content(), json.dumps([ruling, faults, tallies]).encode())
        tallies[Group("all", RUN).key] = {"unexamined": not is_sound}
    row = case.rows[0]
    record = template(row, ruling, settings)
    record["test"]["program"] = None if "family" in row.meta else row.path
    batch = merged([batch_of(record, 1, CONTROLS, [row], settings), Batch({}, tallies)])
    yield batch.counting("reused_cases", docket.checkpoint is not None)
    for branch, route, kind, message in faults:
        yield Suspect(branch, route, kind, message, specimen_of(case), (row.path or "",))


def _rule(
    docket: Docket, replies: Mapping[str, Sequence[Outcome] | None], dispatch: Dispatch
) -> tuple[Ruling, list[Any], dict[str, Tally], bool]:
    """The ruling, the faults, the tallies of features, and whether every branch could be tried."""
    if problem := docket.experiment.variants[0].problem:
        return error_ruling(problem), [], {}, False
    try:
        reference, features, outputs = dispatch.call(
            OUR_SIDE, _describe, specimen_of(docket.experiment.case)
        )
    except TaskError as error:
        return error_ruling(str(error)), [], {}, False
    faults, tallies = [], dict[str, Tally]()
    outcomes: list[Outcome] = []
    for name in dispatch.settings.specs:
        reply = replies.get(name) or [Outcome(Answer(name, names.FAILED, "It gave no answer."))]
        outcomes += reply
        for outcome in reply:
            route = outcome.answer.route or TRANSLATED
            if outcome.fault and not is_inherited(route, outcome, reply[0]):
                faults.append((name, route, outcome.fault, outcome.message))
            state = "failed" if outcome.fault else outcome.status
            tallies |= {
                Group(FEATURE, f"{name}/{route}", each).key: {state: 1} for each in features
            }
    is_sound = all(outcome.answer.route for outcome in outcomes)
    return _ruling(reference, outcomes, outputs), faults, tallies, is_sound


def _describe(specimen: Specimen, settings: Settings) -> tuple[Answer, list[str], _Outputs]:
    circuit = probing.probe_of(specimen, settings).circuit
    features = {gate.name for gate in circuit.gates} | circuit_features(circuit)
    features |= set(language_features(specimen.text))
    outputs = probing.parsed(specimen.text, settings.limits).circuit.outputs
    return probing.reference_of(circuit), sorted(features), outputs


def _as_outcomes(answer: Answer, outputs: _Outputs) -> Answer:
    """Routes are compared on all the classical bits, and a record shows the program's outcomes."""
    return answer._replace(
        counts=answer.counts and answer.counts.through(outputs),
        probabilities=answer.probabilities and answer.probabilities.through(outputs),
    )


def _ruling(reference: Answer, outcomes: list[Outcome], outputs: _Outputs) -> Ruling:
    def named(chosen: list[Answer]) -> str:
        return listing([f"{each.name} ({each.route or 'every route'})" for each in chosen])

    wrong = [each.answer for each in outcomes if each.fault == probing.WRONG_RESULT]
    failed = [each.answer for each in outcomes if each.status in (names.FAILED, names.TIMED_OUT)]
    ran = sum(each.status == names.OK for each in outcomes)
    message = f"A wrong result from {named(wrong)}. " * bool(wrong)
    message += f"No result from {named(failed)}: {failed[0].message}" if failed else ""
    verdict, status = names.PASS, names.CONTROL
    if wrong:
        verdict, status = names.DISAGREE, names.CONTROL_DISSENT
    elif failed or not ran:
        verdict, status = names.ERROR, names.ERRED
    agreed = (
        f"All {ran} routes that ran it agree with the exact reference."
        if ran
        else "No branch could run it."
    )
    reference = _as_outcomes(reference, outputs)
    records = [
        reference.as_record(KEPT_OF_CONTROL),
        *(_as_outcomes(o.answer, outputs).as_record(_KEPT_OF_ROUTE) for o in outcomes),
    ]
    dissenters = list(dict.fromkeys(answer.name for answer in wrong))
    return Ruling(
        verdict, status, message.strip() or agreed, reference.histogram.top(), dissenters, records
    )
