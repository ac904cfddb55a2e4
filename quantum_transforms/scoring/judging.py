"""Judges a case's controls and config mutants, from the answers of all branches."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from quantum_transforms.branches.answers import Answer, voters
from quantum_transforms.branches.running import resample
from quantum_transforms.cases.row import Row
from quantum_transforms.engines.audit import checked_distribution, matches
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.selection import distribution_of
from quantum_transforms.scoring.jobs import job_for, options_for
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.settings import Settings
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.verdicts.config_mutants import judge_config_mutant
from quantum_transforms.verdicts.controls import RowResults, judge_control
from quantum_transforms.verdicts.verdict import Verdict, error_verdict, excluded_by

Replies = Mapping[str, Sequence[Answer | None]]
"""By branch, an answer for each variant of a case; None for those that have a problem."""


def judge_variants(prepared: PreparedCase, replies: Replies, settings: Settings) -> list[Verdict]:
    results = [_results(prepared, i, replies, settings) for i in range(len(prepared.variants))]
    verdicts = []
    num_controls = len(prepared.case.rows)
    for variant, own in zip(prepared.variants[:num_controls], results, strict=False):
        exact = partial(_exact, variant.row, prepared, settings)
        if variant.problem:
            verdicts.append(error_verdict(variant.problem))
        else:
            verdicts.append(judge_control(_held_to_engine(own, prepared, settings), exact))
    failed = prepared.failed_control(verdicts)
    for variant, own in zip(prepared.variants[num_controls:], results[num_controls:], strict=True):
        if failed:
            verdicts.append(excluded_by(failed))
        elif variant.problem:
            verdicts.append(error_verdict(variant.problem))
        else:
            options = options_for(variant.row, 1, settings, variant.row.content())
            verdicts.append(
                judge_config_mutant(own, results[variant.base], options, settings.oracle)
            )
    return verdicts


def _held_to_engine(results: RowResults, prepared: PreparedCase, settings: Settings) -> RowResults:
    """A wide circuit often has one voter and few shots, which an exact reference makes up for."""
    if not prepared.is_wide:
        return results
    exact_of = cache(partial(distribution_of, dense_qubits=settings.limits.dense_qubits))
    exact, misfits = None, []
    for answer in voters(results.answers):
        job = job_for(answer.name, results.row, prepared.programs.get(answer.name), settings)
        # An override gives a branch another circuit, which the vote among the branches will show.
        with suppress(CannotSimulateError):
            if not matches(own := exact_of(job.circuit), answer, job, settings.specs[answer.name]):
                misfits.append(answer.name)
            exact = exact or own
    return results._replace(exact=exact, misfits=misfits)


def _exact(
    row: Row, prepared: PreparedCase, settings: Settings, answer: Answer
) -> Histogram | None:
    job = job_for(answer.name, row, prepared.programs.get(answer.name), settings)
    return checked_distribution(job, answer, settings.specs[answer.name])


def _results(
    prepared: PreparedCase, index: int, replies: Replies, settings: Settings
) -> RowResults:
    row = prepared.variants[index].row

    @cache
    def fresh_sample(name: str, round_number: int) -> Histogram:
        job = job_for(name, row, prepared.programs.get(name), settings)
        return resample(job, settings.specs[name], round_number)

    answers = [answer for name in settings.specs if (answer := replies[name][index])]
    return RowResults(
        row, settings.shots_of(row), answers, lambda each, n: fresh_sample(each.name, n)
    )
