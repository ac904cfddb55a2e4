"""What the report shows of one unmutated program: who got it wrong, and how."""

import json
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from quantum_transforms.branches.answers import KEPT_OF_CONTROL, AnswerSummary, BranchStatus
from quantum_transforms.records.finding import KEPT_OUTCOMES
from quantum_transforms.records.record import Record
from quantum_transforms.report.comparison import Comparison, Side, likeliest, most_different
from quantum_transforms.verdicts.status import VerdictKind


class State(StrEnum):
    """How one framework, or one of its routes, ended on one program. The worst come first."""

    WRONG = "wrong"
    FAILED = "failed"
    ABSTAINED = "abstained"
    RIGHT = "right"


def state_of(answer: AnswerSummary, record: Record) -> State:
    if answer.status is BranchStatus.UNSUPPORTED:
        return State.ABSTAINED
    if answer.status.is_failure:
        return State.FAILED
    # Of a dissenting branch's routes, only those that went wrong have a message.
    is_wrong = answer.name in record.verdict.dissenters and (not answer.route or answer.message)
    return State.WRONG if is_wrong else State.RIGHT


def route_name(answer: AnswerSummary) -> str:
    return f"{answer.name}/{answer.route}" if answer.route else answer.name


class Group(NamedTuple):
    """The frameworks or routes that ended alike."""

    state: State
    names: list[str]
    message: str
    comparison: Comparison | None = None


class Card(NamedTuple):
    record: Record
    groups: list[Group]
    comparison: Comparison | None


def control_card(record: Record) -> Card:
    """Of a mutation run. Its frameworks stand side by side, dissenters first."""
    answers = sorted(record.verdict.branches, key=lambda each: _rank(state_of(each, record)))
    sides = [
        Side.of_answer(each.name, each, record.test.shots, KEPT_OF_CONTROL)
        for each in answers
        if _has_outcomes(each)
    ]
    comparison, expected = None, record.test.expected or ""
    if sides and record.verdict.kind is VerdictKind.FAIL and expected.startswith("{"):
        comparison = most_different([Side.of_likeliest("expected", json.loads(expected)), sides[0]])
    elif sides and record.verdict.dissenters:
        comparison = most_different(sides)
    elif sides:
        comparison = likeliest(sides)
    return Card(record, [group for group, _ in _groups(record, answers)], comparison)


def program_card(record: Record) -> Card:
    """Of a differential run. Each wrong result stands beside the reference, which comes first."""
    if not record.verdict.branches:
        return Card(record, [], None)
    reference, *answers = record.verdict.branches
    expected = Side.of_answer("expected", reference, record.test.shots, KEPT_OF_CONTROL)
    groups = []
    for group, answer in _groups(record, answers):
        # Two samples of countless outcomes differ everywhere, which shows nothing.
        if group.state is State.WRONG and _has_outcomes(answer) and reference.probabilities:
            observed = Side.of_answer("observed", answer, record.test.shots, KEPT_OUTCOMES)
            groups.append(group._replace(comparison=most_different([observed, expected])))
        else:
            groups.append(group)
    return Card(record, groups, None)


def _groups(record: Record, answers: Iterable[AnswerSummary]) -> list[tuple[Group, AnswerSummary]]:
    """Each with the first of its answers."""
    alike: dict[tuple[State, str, tuple[str, ...]], list[AnswerSummary]] = defaultdict(list)
    for answer in answers:
        state = state_of(answer, record)
        outcomes = sorted(answer.probabilities or answer.counts) if state is State.WRONG else ()
        alike[state, answer.message, tuple(outcomes)].append(answer)
    return [
        (Group(state, list(map(route_name, each)), message), each[0])
        for (state, message, _), each in sorted(alike.items(), key=lambda item: _rank(item[0][0]))
    ]


def _rank(state: State) -> int:
    return list(State).index(state)


def _has_outcomes(answer: AnswerSummary) -> bool:
    return bool(answer.probabilities or answer.counts)
