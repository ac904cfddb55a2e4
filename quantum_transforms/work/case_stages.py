"""What happens to a case up to its verdict. These functions run in Beam's process, one element at
a time, and leave all that can crash, hang or take long to the workers."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from quantum_transforms.cases.case import Case
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.rulings import Ruling, error_ruling
from quantum_transforms.work.batches import Batch
from quantum_transforms.work.benches import load_engine
from quantum_transforms.work.branching import answer_rows
from quantum_transforms.work.case_records import case_batch
from quantum_transforms.work.dispatch import Dispatch
from quantum_transforms.work.experiment import (
    Experiment,
    gate_operators,
    invalid_experiment,
    load_parsers,
    prepare,
)
from quantum_transforms.work.judging import Replies, rule_variants
from quantum_transforms.work.planning import Plan, plan_mutants, slices_of
from quantum_transforms.work.slices import Slice
from quantum_transforms.work.workers import Need, TaskError

_MOST_VARIANTS_IN_A_BATCH = 32


class Docket(NamedTuple):
    """An experiment on its way to the judge; with its checkpoint, if it was judged before."""

    experiment: Experiment
    checkpoint: bytes | None = None


def expand_case(case: Case, dispatch: Dispatch) -> list[Docket]:
    settings = dispatch.settings
    needs: list[Need] = [(load_parsers,)] if case.source else []
    if not case.source and gate_operators(case.rows[0], settings):
        needs.append(dispatch.framework(settings.mutated))
    try:
        experiments = dispatch.call(needs, prepare, case)
    except TaskError as error:
        where = case.source.path if case.source else f"The search, built by {settings.mutated}"
        named = str(error).startswith((where, *(source.path for _, source in case.substitutes)))
        return [Docket(invalid_experiment(case, str(error) if named else f"{where}: {error}"))]
    return [Docket(each, dispatch.restore(each.case.content())) for each in experiments]


def run_branch(docket: Docket, name: str, dispatch: Dispatch) -> list[Answer | None]:
    """An answer or a typed failure for each variant that is to be run, and None for the others."""
    variants, program = docket.experiment.variants, docket.experiment.programs.get(name)
    due = [i for i, variant in enumerate(variants) if not (variant.problem or docket.checkpoint)]
    answers: list[Answer | None] = [None] * len(variants)
    for start in range(0, len(due), _MOST_VARIANTS_IN_A_BATCH):
        batch = due[start : start + _MOST_VARIANTS_IN_A_BATCH]
        rows = [variants[index].row for index in batch]
        results = dispatch.call_for_each(
            [dispatch.framework(name)], answer_rows, rows, name, program
        )
        for index, result in zip(batch, results, strict=True):
            answers[index] = (
                failure_answer(name, result) if isinstance(result, TaskError) else result
            )
    return answers


def failure_answer(name: str, error: TaskError) -> Answer:
    return Answer(name, names.TIMED_OUT if error.timed_out else names.FAILED, str(error))


def judge_case(
    docket: Docket, joined: Mapping[str, Sequence[Answer | None] | None], dispatch: Dispatch
) -> Iterator[Batch | Slice]:
    """The records of the controls and config mutants, and then the slices of the gate mutants."""
    experiment = docket.experiment
    replies = {
        name: joined.get(name)
        or [Answer(name, names.FAILED, "It gave no answer.")] * len(experiment.variants)
        for name in dispatch.settings.specs
    }
    if docket.checkpoint:
        stored, fields = json.loads(docket.checkpoint)
        rulings, plan = [Ruling(*ruling) for ruling in stored], Plan.from_json(fields)
    else:
        rulings = _rule(experiment, replies, dispatch)
        plan = plan_mutants(experiment, rulings, replies, dispatch)
        # An error may not happen again, so it is never kept.
        if plan.is_sound and all(ruling.verdict != names.ERROR for ruling in rulings):
            dispatch.keep(experiment.case.content(), json.dumps([rulings, plan]).encode())
    batch = case_batch(experiment, rulings, plan.audited, dispatch.settings)
    yield batch.counting("reused_cases", docket.checkpoint is not None)
    yield from slices_of(experiment, rulings, plan, dispatch.settings)


def _rule(experiment: Experiment, replies: Replies, dispatch: Dispatch) -> list[Ruling]:
    variants = experiment.variants
    answers = [answer for reply in replies.values() for answer in reply if answer]
    # A branch that could only sample may be asked for more.
    samplers = {answer.name for answer in answers if answer.counts and not answer.probabilities}
    needs = [dispatch.framework(name) for name in sorted(samplers)]
    if samplers or any(variant.mutant for variant in variants):
        needs.append((load_engine,))
    try:
        return dispatch.call(needs, rule_variants, experiment, replies, cases=8 * len(variants))
    except TaskError as error:
        return [error_ruling(f"The branches' answers could not be judged. {error}")] * len(variants)
