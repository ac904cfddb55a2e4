"""The verdict on a config mutant, which every branch has run."""

from math import nan

import numpy as np

from quantum_transforms.branches.answers import Answer, Resample, most_precise, refreshed, voters
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    FAILS_ASSERTION,
    KEPT,
    MISFITS,
    OTHER_TOP,
    TOO_CLOSE_TO_CALL,
    ComparisonOptions,
    Comparisons,
)
from quantum_transforms.stats.histogram import SAME, Histogram
from quantum_transforms.stats.reference import counts_fit
from quantum_transforms.verdicts.consensus import distributions_differ
from quantum_transforms.verdicts.controls import RowResults, judge_consensus
from quantum_transforms.verdicts.expectation import (
    Expectation,
    describe_miss,
    describe_top,
)
from quantum_transforms.verdicts.kept_outcomes import differences_of
from quantum_transforms.verdicts.observation import Observation, observe_exact, observe_samples
from quantum_transforms.verdicts.oracles.protocol import Oracle
from quantum_transforms.verdicts.oracles.table import (
    EXPECTED,
    ORACLES,
    killing_oracles,
    oracle_names,
)
from quantum_transforms.verdicts.status import Reason, Status, VerdictKind, survival_reason
from quantum_transforms.verdicts.top_outcome import tops_differ
from quantum_transforms.verdicts.verdict import Verdict


def judge_config_mutant(
    mutant: RowResults, control: RowResults, options: ComparisonOptions, oracle_name: str
) -> Verdict:
    """`control` has passed. A row that has a `test.expected` is judged by that alone."""
    verdict, leader = judge_consensus(mutant, KEPT)
    if verdict.kind is VerdictKind.DISAGREE:
        by_jury = tuple(name for name, oracle in ORACLES.items() if not oracle.needs_expected)
        return verdict._replace(status=Status.KILLED, oracles=by_jury)
    if not leader:
        return verdict
    reference = most_precise(voters(control.answers))
    if leader.probabilities and reference.probabilities:
        distance = round(leader.probabilities.distance(reference.probabilities), 9)
        verdict = verdict._replace(distance=distance)
        if mutant.shots == control.shots and distance < SAME:
            return _with_no_difference(verdict, mutant, control)
    name = oracle_name if options.expected is None else EXPECTED
    options = options._replace(deciding_checks=ORACLES[name].checks)
    who = mutant.who_gives()
    if mutant.shots == control.shots:
        found = _compare(mutant, leader, control, reference, options)
    else:
        leader = voters(mutant.answers)[0]._replace(probabilities=None)
        who = f"The {mutant.shots} shots of {leader.name} give"
        flags = _check_shots(leader, reference, options, control.resample)
        found = _flags_alone(flags, verdict.distance)
    oracles = oracle_names(int(killing_oracles(found)[0]))
    (differences,) = differences_of(found, np.array([name in oracles]))
    verdict = verdict._replace(oracles=oracles, differences=dict(differences))
    if name in verdict.oracles:
        verdict = _killed(verdict, ORACLES[name], who, leader, options.expected)
    else:
        is_close = bool(found.flags[0] & TOO_CLOSE_TO_CALL)
        more_shots_may_kill = is_close or ORACLES[name].uses_shots(mutant.row)
        verdict = _survived(verdict, ORACLES[name], who, leader, more_shots_may_kill)
    return verdict._replace(message=verdict.message + mutant.abstentions())


def _with_no_difference(verdict: Verdict, mutant: RowResults, control: RowResults) -> Verdict:
    if (mutant.row.inputs or mutant.row.parameters) and mutant.row.noise != control.row.noise:
        message = "Survived: this row's input does not show it. Another input may."
        return verdict._replace(status=Status.SURVIVED, message=message, reason=Reason.UNKNOWN)
    message = "Equivalent: it has the control's distribution and shots." + mutant.abstentions()
    return verdict._replace(status=Status.EQUIVALENT, message=message)


def _killed(
    verdict: Verdict, oracle: Oracle, who: str, leader: Answer, expected: Expectation | None
) -> Verdict:
    if expected is None:
        message = f"Killed at {_apart(verdict)}: {oracle.killed.format(reference='control')}."
    else:
        message = f"{who} {describe_miss(expected, leader.histogram)}."
    return verdict._replace(kind=VerdictKind.FAIL, status=Status.KILLED, message=message)


def _survived(
    verdict: Verdict, oracle: Oracle, who: str, leader: Answer, more_shots_may_kill: bool
) -> Verdict:
    spared, top = oracle.spared.format(reference="control"), describe_top(leader.histogram)
    is_known_to_differ = verdict.distance is not None or bool(verdict.oracles)
    return verdict._replace(
        status=Status.SURVIVED,
        message=f"Survived at {_apart(verdict)} from its control: {spared}. {who} {top}.",
        reason=survival_reason(True if is_known_to_differ else None, more_shots_may_kill),
    )


def _apart(verdict: Verdict) -> str:
    return "an unknown distance" if verdict.distance is None else f"distance {verdict.distance:.3g}"


def _compare(
    mutant: RowResults,
    leader: Answer,
    control: RowResults,
    reference: Answer,
    options: ComparisonOptions,
) -> Comparisons:
    if leader.histogram.width != reference.histogram.width:
        flags = DIFFERS | MISFITS | OTHER_TOP
        return _flags_alone(flags if options.expected is None else flags | FAILS_ASSERTION, 1.0)
    if leader.probabilities and reference.probabilities:
        seen = observe_exact(reference.probabilities, leader.probabilities, options, 0, "")
        return seen.comparisons

    def resample(answer: Answer, round_number: int) -> Histogram:
        return (mutant if answer is leader else control).resample(answer, round_number)

    return observe_samples(reference, leader, options, resample).comparisons


def _check_shots(
    shots: Answer, reference: Answer, options: ComparisonOptions, resample: Resample
) -> int:
    """The flags of a mutant that differs only in its shots, and is judged on them."""
    counts, expected, flags = shots.histogram, options.expected, 0
    # The control's first sample has the mutant's seed, and so its very shots.
    if distributions_differ(refreshed(reference, resample), shots, options.alpha):
        flags |= MISFITS
    if tops_differ(reference, shots._replace(probabilities=counts), options.alpha, resample):
        flags |= OTHER_TOP
    if isinstance(expected, str):
        fails = not counts.leads(expected)
    else:
        fails = bool(
            expected and flags & MISFITS and not counts_fit(expected, counts, options.alpha)
        )
    return flags | FAILS_ASSERTION if fails else flags


def _flags_alone(flags: int, distance: float | None) -> Comparisons:
    found = Observation.blank(1, width=1).comparisons
    found.flags[0], found.distances[0] = flags, nan if distance is None else distance
    return found
