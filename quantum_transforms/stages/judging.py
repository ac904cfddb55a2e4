"""Under `Judge`: judges a case's controls and config mutants, and slices its gate mutants."""

import json
from collections.abc import Iterator, Mapping, Sequence

from quantum_transforms.branches.answers import Answer
from quantum_transforms.engines.audit import Check
from quantum_transforms.records.batch import Batch
from quantum_transforms.records.tally import Counted
from quantum_transforms.scoring.case_records import case_batch
from quantum_transforms.scoring.judging import Replies, judge_variants
from quantum_transforms.scoring.planning import audit_mutants, auditor_of, plan_slices
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.scoring.slices import Slice, SlicePlan, slices_of
from quantum_transforms.stages.branching import missing_answer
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
    if prepared.checkpoint:
        stored_verdicts, stored_plan = json.loads(prepared.checkpoint)
        verdicts = list(map(Verdict.from_json, stored_verdicts))
        plan = SlicePlan.from_json(stored_plan)
    else:
        size = len(prepared.variants)
        replies = {
            name: joined.get(name) or [missing_answer(name)] * size for name in settings.specs
        }
        verdicts = _judge(prepared, replies, dispatch)
        plan = _plan(prepared, verdicts, replies, dispatch)
        # An error may not happen again, so it is never kept.
        if plan.is_sound and all(each.kind is not VerdictKind.ERROR for each in verdicts):
            dispatch.keep(prepared.case.content(), json.dumps([verdicts, plan]).encode())
    batch = case_batch(prepared, verdicts, plan.audited, settings)
    yield batch.counting(Counted.REUSED_CASES, prepared.checkpoint is not None)
    yield from slices_of(prepared, verdicts, plan, settings)


def _judge(prepared: PreparedCase, replies: Replies, dispatch: Dispatch) -> list[Verdict]:
    variants = prepared.variants
    answers = [answer for reply in replies.values() for answer in reply if answer]
    # A branch that could only sample may be asked for more.
    samplers = {answer.name for answer in answers if answer.counts and not answer.probabilities}
    setups = [dispatch.framework(name) for name in sorted(samplers)]
    if samplers or any(variant.mutant for variant in variants):
        setups.append(WITH_ENGINES)
    try:
        allowed = _CASES_PER_ANSWER * len(variants)
        return dispatch.call(setups, judge_variants, prepared, replies, cases=allowed)
    except TaskError as error:
        return [error_verdict(f"The branches' answers could not be judged. {error}")] * len(
            variants
        )


def _plan(
    prepared: PreparedCase, verdicts: Sequence[Verdict], replies: Replies, dispatch: Dispatch
) -> SlicePlan:
    settings = dispatch.settings
    if not prepared.selection.size or prepared.failed_control(verdicts):
        return SlicePlan.unscored(prepared, settings)
    auditor = auditor_of(prepared, replies, settings)
    answers = [answer for answer in replies[auditor][: len(prepared.case.rows)] if answer]
    setups = [WITH_ENGINES, dispatch.framework(auditor)]
    try:
        allowed = _CASES_PER_ANSWER * len(answers)
        plan, keys = dispatch.call(setups, plan_slices, prepared, auditor, answers, cases=allowed)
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
