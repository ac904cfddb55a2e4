"""Under `Judge`: judges a case's controls and config mutants, and slices its gate mutants."""

import json
from collections.abc import Iterator, Mapping, Sequence

from quantum_transforms.branches.answers import Answer
from quantum_transforms.engines.audit import Check
from quantum_transforms.records.batch import Batch, in_pieces
from quantum_transforms.records.tally import Counted
from quantum_transforms.scoring.case_records import case_batch
from quantum_transforms.scoring.judging import Replies, judge_variants
from quantum_transforms.scoring.planning import (
    audit_controls,
    audit_mutants,
    auditor_of,
    of_controls,
    plan_slices,
)
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.scoring.slices import Slice, SlicePlan, slices_of
from quantum_transforms.stages.branching import batches_of, missing_answer, with_outcomes
from quantum_transforms.stages.dispatch import WITH_ENGINES, Dispatch
from quantum_transforms.stages.mutant_files import with_files_read
from quantum_transforms.verdicts.status import VerdictKind
from quantum_transforms.verdicts.verdict import Verdict, error_verdict
from quantum_transforms.workers.process import TaskError

# Judging may take fresh samples, which are several times as large as the first.
_CASES_PER_ANSWER = 8


def judge_case(
    prepared: PreparedCase, joined: Mapping[str, Sequence[Answer | None] | None], dispatch: Dispatch
) -> Iterator[Batch | Slice]:
    """The records of the controls and config mutants, and then the slices of the gate mutants."""
    settings = dispatch.settings
    stored = dispatch.restore(prepared.case.content()) if prepared.is_judged else None
    if stored:
        stored_verdicts, stored_plan = json.loads(stored)
        verdicts = list(map(Verdict.from_json, stored_verdicts))
        plan = SlicePlan.from_json(stored_plan)
    else:
        replies = {name: _by_variant(prepared, name, joined.get(name)) for name in settings.specs}
        verdicts = _judge(prepared, replies, dispatch)
        plan = _plan(prepared, verdicts, replies, dispatch)
        # An error may not happen again, so it is never kept.
        if plan.is_sound and all(each.kind is not VerdictKind.ERROR for each in verdicts):
            dispatch.keep(prepared.case.content(), json.dumps([verdicts, plan]).encode())
    batch = case_batch(prepared, verdicts, plan.audited, settings)
    yield from in_pieces(batch.counting(Counted.REUSED_CASES, stored is not None))
    yield from slices_of(prepared, verdicts, plan, settings)


def _by_variant(
    prepared: PreparedCase, name: str, reply: Sequence[Answer | None] | None
) -> dict[int, Answer]:
    due = (index for index, variant in enumerate(prepared.variants) if not variant.problem)
    return {index: (reply and reply[index]) or missing_answer(name) for index in due}


def _judge(prepared: PreparedCase, replies: Replies, dispatch: Dispatch) -> list[Verdict]:
    """All at once, unless the answers are too large for that."""
    variants = prepared.variants
    is_large = any(each.spilled_as for reply in replies.values() for each in reply.values())
    verdicts: list[Verdict] = []
    for batch in batches_of(prepared) if is_large else [range(len(variants))]:
        needed = sorted({*batch, *(variants[index].base for index in batch)})
        whole = {
            name: with_outcomes(prepared, name, {i: of[i] for i in needed if i in of}, dispatch)
            for name, of in replies.items()
        }
        try:
            verdicts += _judge_batch(prepared, batch, whole, verdicts, dispatch)
        except TaskError as error:
            problem = f"The branches' answers could not be judged. {error}"
            return [error_verdict(problem)] * len(variants)
    return verdicts


def _judge_batch(
    prepared: PreparedCase,
    batch: range,
    replies: Replies,
    earlier: Sequence[Verdict],
    dispatch: Dispatch,
) -> list[Verdict]:
    answers = [answer for reply in replies.values() for answer in reply.values()]
    # A branch that could only sample may be asked for more.
    samplers = {answer.name for answer in answers if answer.counts and not answer.probabilities}
    setups = [dispatch.framework(name) for name in sorted(samplers)]
    if samplers or any(prepared.variants[index].mutant for index in batch):
        setups.append(WITH_ENGINES)
    failed, allowed = prepared.failed_control(earlier), _CASES_PER_ANSWER * len(batch)
    return dispatch.call(setups, judge_variants, prepared, batch, replies, failed, cases=allowed)


def _plan(
    prepared: PreparedCase, verdicts: Sequence[Verdict], replies: Replies, dispatch: Dispatch
) -> SlicePlan:
    settings = dispatch.settings
    if not prepared.selection.size or prepared.failed_control(verdicts):
        return SlicePlan.unscored(prepared, settings)
    auditor = auditor_of(prepared, replies, settings)
    answers = of_controls(prepared, replies[auditor])
    setups = [WITH_ENGINES, dispatch.framework(auditor)]
    try:
        allowed = _CASES_PER_ANSWER * len(answers)
        plan, keys = dispatch.call(setups, plan_slices, prepared, auditor, answers, cases=allowed)
        for batch in () if plan.problem else batches_of(prepared):
            left = {i: answers[i] for i in batch if i < len(answers) and answers[i].spilled_as}
            if whole := with_outcomes(prepared, auditor, left, dispatch):
                arguments = prepared, auditor, whole
                if mismatch := dispatch.call(setups, audit_controls, *arguments, cases=allowed):
                    return SlicePlan.unscored(prepared, settings, mismatch)
    except TaskError as error:
        return SlicePlan.unscored(prepared, settings, f"Its mutants could not be prepared. {error}")
    target, unreadable = with_files_read(prepared.target(settings), keys, dispatch)
    keys = [key for key in keys if key not in unreadable]
    checks = dispatch.call_for_each(setups, audit_mutants, keys, target, auditor)
    return _after_audit(plan, dict(zip(keys, checks, strict=True)))


def _after_audit(plan: SlicePlan, checks: Mapping[int, Check | TaskError]) -> SlicePlan:
    failures = [(key, str(check)) for key, check in checks.items() if isinstance(check, TaskError)]
    made = [check for check in checks.values() if isinstance(check, Check) and check.made]
    problem = plan.problem or next((check.mismatch for check in made if check.mismatch), None)
    if failures and not made:
        problem = f"The audit could not run any of its mutants. {failures[0][1]}"
    return plan._replace(audited=len(made), problem=problem, failures=failures)
