"""Rules on an experiment's controls and config mutants, from the answers of all branches."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.engine.standard import Terms
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.expectation import expectation
from quantum_transforms.verdicts.rulings import (
    Hearing,
    Ruling,
    error_ruling,
    rule_config_mutant,
    rule_control,
)
from quantum_transforms.work.branching import checked_distribution, job_for, resample
from quantum_transforms.work.experiment import Experiment

Replies = Mapping[str, Sequence[Answer | None]]
"""By branch, an answer for each variant of an experiment; None for those that have a problem."""


def terms_for(row: Row, suite_size: int, settings: Settings, *identity: object) -> Terms:
    """`identity` is what, beside the run's seed, decides the shots."""
    return Terms(
        shots=settings.shots_of(row),
        # Any row may kill a mutant by luck, so the rows share the chance.
        alpha=settings.alpha / suite_size,
        seed=derive_seed(settings.seed, *identity),
        expected=expectation(row.expected),
    )


def rule_variants(experiment: Experiment, replies: Replies, settings: Settings) -> list[Ruling]:
    hearings = [_hearing(experiment, i, replies, settings) for i in range(len(experiment.variants))]
    rulings: list[Ruling] = []
    for variant, hearing in zip(experiment.variants, hearings, strict=True):
        if variant.mutant and (failed := failed_control(experiment, rulings)):
            rulings.append(excluded_by(failed))
        elif variant.problem:
            rulings.append(error_ruling(variant.problem))
        elif variant.mutant:
            terms = terms_for(variant.row, 1, settings, variant.row.content())
            rulings.append(
                rule_config_mutant(hearing, hearings[variant.base], terms, settings.oracle)
            )
        else:
            rulings.append(
                rule_control(hearing, partial(_exact, variant.row, experiment, settings))
            )
    return rulings


def _exact(
    row: Row, experiment: Experiment, settings: Settings, answer: Answer
) -> Histogram | None:
    job = job_for(answer.name, row, experiment.programs.get(answer.name), settings)
    return checked_distribution(job, answer, settings)


def failed_control(experiment: Experiment, rulings: Sequence[Ruling]) -> Ruling | None:
    controls = rulings[: len(experiment.case.rows)]
    return next((ruling for ruling in controls if ruling.verdict != names.PASS), None)


def excluded_by(control: Ruling) -> Ruling:
    """A mutant whose control did not pass has that control's verdict, and no score."""
    message = f"Not scored, since its control did not pass. {control.message}"
    return Ruling(control.verdict, names.EXCLUDED, message, control.majority, control.dissenters)


def _hearing(experiment: Experiment, index: int, replies: Replies, settings: Settings) -> Hearing:
    row = experiment.variants[index].row

    @cache
    def fresh_sample(name: str, round_number: int) -> Histogram:
        job = job_for(name, row, experiment.programs.get(name), settings)
        return resample(job, name, settings, round_number)

    answers = [answer for name in settings.specs if (answer := replies[name][index])]
    return Hearing(row, settings.shots_of(row), answers, lambda each, n: fresh_sample(each.name, n))
