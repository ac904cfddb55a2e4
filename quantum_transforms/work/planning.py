"""Once a case's controls are judged: audits the engine on it, and slices its gate mutants."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from quantum_transforms.settings import Settings
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.rulings import Ruling, error_ruling
from quantum_transforms.work import audit
from quantum_transforms.work.benches import ExactBench, load_engine
from quantum_transforms.work.dispatch import Dispatch
from quantum_transforms.work.experiment import Experiment, Selection
from quantum_transforms.work.judging import Replies, excluded_by, failed_control
from quantum_transforms.work.ready_files import with_files_read
from quantum_transforms.work.slices import MOST_MUTANTS, Part, Slice, Subject, cut, slice_size
from quantum_transforms.work.workers import TaskError


class Plan(NamedTuple):
    """It holds only JSON values."""

    parts: Sequence[Part] = ()
    swept: bool = False
    audited: int = 0
    problem: str | None = None
    """Why none of the mutants can be scored."""
    failures: Sequence[tuple[int, str]] = ()
    """The keys of mutants on which the branch failed in the audit, with the cause."""

    @property
    def is_sound(self) -> bool:
        return not (self.problem or self.failures)

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Plan":
        return cls([Part(*part) for part in fields[0]], *fields[1:])


def subject_of(experiment: Experiment, settings: Settings) -> Subject:
    program = experiment.programs[settings.mutated]
    return Subject(
        program, experiment.case.rows, experiment.selection.operators, experiment.case.folder
    )


def plan_mutants(
    experiment: Experiment, rulings: Sequence[Ruling], replies: Replies, dispatch: Dispatch
) -> Plan:
    selection, settings = experiment.selection, dispatch.settings
    if not selection.size:
        return Plan()
    subject, problem = subject_of(experiment, settings), None
    if not failed_control(experiment, rulings):
        answers = [answer for answer in replies[settings.mutated][: len(subject.rows)] if answer]
        try:
            return _plan_run(subject, selection, answers, dispatch)
        except TaskError as error:
            problem = f"Its mutants could not be prepared. {error}"
    return Plan(list(cut(subject.mutants(settings), selection, MOST_MUTANTS)), problem=problem)


def _plan_run(
    subject: Subject, selection: Selection, answers: list[Answer], dispatch: Dispatch
) -> Plan:
    needs = [(load_engine,), dispatch.framework(dispatch.settings.mutated)]
    plan, keys = dispatch.call(needs, _survey, subject, selection, answers, cases=8 * len(answers))
    subject, unreadable = with_files_read(subject, keys, dispatch)
    keys = [key for key in keys if key not in unreadable]
    checks = dispatch.call_for_each(needs, audit.check_mutants, keys, subject)
    failures = [(k, str(c)) for k, c in zip(keys, checks, strict=True) if isinstance(c, TaskError)]
    made = [check for check in checks if isinstance(check, audit.Check) and check.made]
    problem = plan.problem or next((check.mismatch for check in made if check.mismatch), None)
    if failures and not made:
        problem = f"The audit could not run any of its mutants. {failures[0][1]}"
    return plan._replace(audited=len(made), problem=problem, failures=failures)


def _survey(
    subject: Subject, selection: Selection, answers: list[Answer], settings: Settings
) -> tuple[Plan, list[int]]:
    """The plan before the audit of mutants, and the keys of those to audit."""
    mutants = subject.mutants(settings)
    problem: str | None
    if refusal := next((answer for answer in answers if answer.status != names.OK), None):
        problem = (
            f"No branch could run it: gate mutants run on {refusal.name}, which abstains. "
            f"{refusal.message} Choose another --mutated_branch."
        )
        return Plan(list(cut(mutants, selection, MOST_MUTANTS)), problem=problem), []
    problem = audit.control_mismatch(subject, answers, settings)
    bench = subject.bench(subject.rows[-1], settings)
    parts = list(cut(mutants, selection, slice_size(bench, len(subject.rows))))
    due = isinstance(bench, ExactBench) and not problem
    keys = audit.audited_keys(mutants, selection, settings.seed) if due else []
    return Plan(parts, bench.is_isolated and not subject.folder, problem=problem), keys


def slices_of(
    experiment: Experiment, rulings: Sequence[Ruling], plan: Plan, settings: Settings
) -> Iterator[Slice]:
    if not plan.parts:
        return
    subject, content = subject_of(experiment, settings), experiment.case.content()
    controls = tuple(map(_without_outcomes, rulings[: len(subject.rows)]))
    ruling = error_ruling(plan.problem) if plan.problem else None
    if failed := failed_control(experiment, rulings):
        ruling = excluded_by(failed)
    failures = dict(plan.failures)
    for index, part in enumerate(plan.parts):
        yield Slice(
            f"{content}-{index}", index, subject, part, controls, plan.swept, ruling, failures
        )


def _without_outcomes(control: Ruling) -> Ruling:
    branches: list[dict[str, Any]] = [
        branch | {"counts": {}, "probabilities": None if branch["probabilities"] is None else {}}
        for branch in control.branches
    ]
    return control._replace(branches=branches)
