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
from quantum_transforms.verdicts.status import VerdictKind
from quantum_transforms.verdicts.verdict import Verdict, error_verdict, excluded_by

Replies = Mapping[str, Mapping[int, Answer]]
"""By branch and by variant, the answers to those of a case's variants that have no problem."""


def judge_variants(
    prepared: PreparedCase,
    indices: Sequence[int],
    replies: Replies,
    failed: Verdict | None,
    settings: Settings,
) -> list[Verdict]:
    """`failed` is the first control before these variants that did not pass."""
    results = cache(lambda index: _results(prepared, index, replies, settings))
    verdicts = []
    for index in indices:
        variant, is_control = prepared.variants[index], index < len(prepared.case.rows)
        if failed and not is_control:
            verdict = excluded_by(failed)
        elif variant.problem:
            verdict = error_verdict(variant.problem)
        elif is_control:
            exact = partial(_exact, variant.row, prepared, settings)
            verdict = judge_control(_held_to_engine(results(index), prepared, settings), exact)
        else:
            options = options_for(variant.row, 1, settings, variant.row.content())
            own, base = results(index), results(variant.base)
            verdict = judge_config_mutant(own, base, options, settings.oracle)
        if is_control and verdict.kind is not VerdictKind.PASS:
            failed = failed or verdict
        verdicts.append(verdict)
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

    answers = [answer for name in settings.specs if (answer := replies[name].get(index))]
    return RowResults(
        row, settings.shots_of(row), answers, lambda each, n: fresh_sample(each.name, n)
    )
