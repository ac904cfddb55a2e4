"""Under `Examine`: from what the routes made of a program to its record, and its raw findings."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from quantum_transforms.branches.answers import KEPT_OF_CONTROL, Answer, BranchStatus
from quantum_transforms.branches.compilers.protocol import Ending
from quantum_transforms.branches.routes import TRANSLATED, RouteKind
from quantum_transforms.differential.features import circuit_features, language_features
from quantum_transforms.differential.probing import (
    KEPT_OF_ROUTE,
    Outcome,
    StandaloneProgram,
    as_recorded,
    probe_of,
    reference_of,
)
from quantum_transforms.differential.routing import WITH_REFERENCE, program_of
from quantum_transforms.differential.sources import is_generated, themes_of
from quantum_transforms.differential.trial_findings import KIND_OF_ENDING
from quantum_transforms.errors import listing
from quantum_transforms.records.batch import Batch, batch_of
from quantum_transforms.records.finding import FaultKind, Finding
from quantum_transforms.records.record import Record
from quantum_transforms.records.tally import Counted, Dimension, Group, Kind, Tallies
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.settings import Settings
from quantum_transforms.stages.branching import missing_answer
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.verdicts.status import Status, VerdictKind
from quantum_transforms.verdicts.verdict import Verdict, error_verdict
from quantum_transforms.workers.process import TaskError


class Fault(NamedTuple):
    """One route of one branch going wrong."""

    branch: str
    route: str
    route_kind: RouteKind
    kind: FaultKind
    message: str

    @property
    def may_pass(self) -> bool:
        """Whether a busy machine could be the cause. Such a fault is never kept."""
        return self.kind in (FaultKind.TIMEOUT, FaultKind.CRASH) or "MemoryError" in self.message

    @property
    def name(self) -> tuple[str, str, str]:
        """In plain strings, since the ids of findings are hashes of their `repr`."""
        return self.branch, self.route, self.kind.value


class RawFinding(NamedTuple):
    """A fault before it is shrunk."""

    fault: Fault
    program: StandaloneProgram
    shown_by: tuple[str, ...]
    """The paths or ids of the programs that are known to show it."""
    finding: Finding | None = None
    """Given where the route has shrunk its fault already."""


class _Examined(NamedTuple):
    verdict: Verdict
    faults: Sequence[Fault] = ()
    features: Sequence[tuple[str, str, str]] = ()
    """For each route and each feature of the program: the two, and how the route ended."""
    is_complete: bool = False
    """Whether every branch could be tried."""
    findings: Sequence[Finding] = ()
    endings: Sequence[tuple[str, str, Mapping[str, int]]] = ()
    """For each branch and route, how often it had each `Ending`."""

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "_Examined":
        verdict, faults, *rest = fields
        typed = [
            Fault(branch, route, RouteKind(route_kind), FaultKind(kind), message)
            for branch, route, route_kind, kind, message in faults
        ]
        return cls(Verdict.from_json(verdict), typed, *rest)


def examine(
    prepared: PreparedCase, replies: Mapping[str, Sequence[Outcome] | None], dispatch: Dispatch
) -> Iterator[Batch | RawFinding]:
    """The program's record, and then a raw finding for each route that got it wrong."""
    case, row = prepared.case, prepared.case.rows[0]
    stored = dispatch.restore(case.content()) if prepared.is_judged else None
    if stored:
        examined = _Examined.from_json(json.loads(stored))
    else:
        examined = _examine(prepared, replies, dispatch)
        may_change = dispatch.settings.passes or any(fault.may_pass for fault in examined.faults)
        if examined.is_complete and not may_change:
            dispatch.keep(case.content(), json.dumps(examined).encode())
    record = Record.of_row(row, examined.verdict, dispatch.settings)
    if is_generated(row):
        # A generated program is in no file.
        record = record._replace(test=record.test._replace(program=None))
    features: Tallies = {
        Group(Dimension.FEATURE, route, feature): {ending: 1}
        for route, feature, ending in examined.features
    }
    features |= {Group(Dimension.ROUTE, b, route): dict(n) for b, route, n in examined.endings}
    batch = batch_of(record, 1, Kind.CONTROL, [row]).with_tallies(features)
    batch = batch.counting(Counted.UNEXAMINED, not examined.is_complete)
    yield batch.counting(Counted.REUSED_CASES, stored is not None)
    for fault in examined.faults:
        yield RawFinding(fault, program_of(case), (row.path or "",))
    for each in examined.findings:
        fault = Fault(each["branch"], each["route"], RouteKind.OTHER, FaultKind(each["kind"]), "")
        yield RawFinding(fault, program_of(case), (row.path or "",), each)


def _examine(
    prepared: PreparedCase, replies: Mapping[str, Sequence[Outcome] | None], dispatch: Dispatch
) -> _Examined:
    if problem := prepared.variants[0].problem:
        return _Examined(error_verdict(problem))
    try:
        reference, features = dispatch.call(WITH_REFERENCE, _describe, program_of(prepared.case))
    except TaskError as error:
        return _Examined(error_verdict(str(error)))
    faults: list[Fault] = []
    outcomes: list[Outcome] = []
    endings: list[tuple[str, str, str]] = []
    for name in dispatch.settings.specs:
        # A checkpoint that was there when the branches passed the program over may be gone.
        if (reply := replies.get(name)) is None or prepared.is_judged:
            reply = [Outcome(missing_answer(name))]
        outcomes += reply
        for outcome in reply:
            route = outcome.answer.route or TRANSLATED
            # An optimiser is not blamed for what the simulator gets wrong without it.
            is_inherited = outcome.route_kind is RouteKind.OPTIMISER and reply[0].fault
            if outcome.fault and not (is_inherited or outcome.findings):
                faults.append(
                    Fault(name, route, outcome.route_kind, outcome.fault, outcome.message)
                )
            ending = "failed" if outcome.fault else outcome.status
            if outcome.endings is None or not themes_of(prepared.case.rows[0]):
                endings += [(f"{name}/{route}", feature, ending) for feature in features]
    is_complete = all(outcome.answer.route for outcome in outcomes)
    return _Examined(
        verdict=_verdict(reference, outcomes),
        faults=faults,
        features=endings,
        is_complete=is_complete,
        findings=[finding for each in outcomes for finding in each.findings],
        endings=[(*_name(each), _endings(each)) for each in outcomes if each.answer.route],
    )


def _name(outcome: Outcome) -> tuple[str, str]:
    return outcome.answer.name, outcome.answer.route or ""


def _endings(outcome: Outcome) -> Mapping[str, int]:
    if outcome.endings is not None:
        return outcome.endings
    by_kind = {kind: ending for ending, kind in KIND_OF_ENDING.items()}
    fine = Ending.RIGHT if outcome.status is BranchStatus.OK else Ending.ABSTAINED
    return {(by_kind[outcome.fault] if outcome.fault else fine).value: 1}


def _describe(program: StandaloneProgram, settings: Settings) -> tuple[Answer, list[str]]:
    """Runs in a worker."""
    probe = probe_of(program, settings)
    circuit = probe.circuit
    features = {gate.name for gate in circuit.gates} | circuit_features(circuit)
    features |= set(language_features(program.text))
    return as_recorded(reference_of(probe), program, KEPT_OF_CONTROL, settings), sorted(features)


def _verdict(reference: Answer, outcomes: list[Outcome]) -> Verdict:
    def named(chosen: list[Answer]) -> str:
        return listing([f"{each.name} ({each.route or 'every route'})" for each in chosen])

    wrong = [each.answer for each in outcomes if each.fault is FaultKind.WRONG_RESULT]
    failed = [each.answer for each in outcomes if each.status.is_failure]
    ran = sum(each.status is BranchStatus.OK for each in outcomes)
    sentences = [f"A wrong result from {named(wrong)}."] if wrong else []
    by_error: dict[str, list[Answer]] = defaultdict(list)
    for answer in failed:
        by_error[answer.message.rstrip(".")].append(answer)
    sentences += [f"No result from {named(each)}: {error}." for error, each in by_error.items()]
    if wrong:
        kind, status = VerdictKind.DISAGREE, Status.CONTROL_DISSENT
    elif failed or not ran:
        kind, status = VerdictKind.ERROR, Status.ERROR
        sentences = sentences or ["No branch could run it."]
    else:
        kind, status = VerdictKind.PASS, Status.CONTROL
        sentences = [f"It was right on each route that ran it: {ran} of the {len(outcomes)} tried."]
    routes = [each.answer.summary(KEPT_OF_ROUTE) for each in outcomes]
    return Verdict(
        kind=kind,
        status=status,
        message=" ".join(sentences).strip(),
        majority=reference.histogram.top(),
        dissenters=tuple(dict.fromkeys(answer.name for answer in wrong)),
        branches=[reference.summary(KEPT_OF_CONTROL), *routes],
    )
