"""From the scores of a slice's gate mutants to their verdicts, a column at a time."""

from collections.abc import Iterator, Sequence
from math import isnan

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.branches.answers import AnswerSummary, BranchStatus
from quantum_transforms.records.avro import column, map_column
from quantum_transforms.scoring.scores import Scores
from quantum_transforms.scoring.slices import Slice
from quantum_transforms.scoring.survivors import Explanation, explain_survivor
from quantum_transforms.settings import Settings
from quantum_transforms.stats.comparisons import ONLY_BOUNDED, SHOWS_RULED_OUT
from quantum_transforms.stats.histogram import IMPOSSIBLE, SAME
from quantum_transforms.verdicts.kept_outcomes import differences_of, pairs_of
from quantum_transforms.verdicts.oracles.table import ORACLES, oracle_names
from quantum_transforms.verdicts.status import Status, VerdictKind
from quantum_transforms.verdicts.verdict import Verdict

_STATUSES = (Status.KILLED, Status.EQUIVALENT, Status.ERROR, Status.SURVIVED)


def by_row[Value](values: Sequence[Value], shown_rows: Sequence[int]) -> Value:
    """For each mutant, the value of the row that its record shows."""
    return values[0] if len(set(values)) == 1 else column(map(values.__getitem__, shown_rows))


def verdict_columns(slice_: Slice, scores: Scores, settings: Settings) -> Verdict:
    oracle, has_jury = ORACLES[settings.oracle], _has_jury(slice_, settings)
    reference = "jury" if has_jury else "control"
    killed = scores.killed.tolist()
    states = np.select([scores.killed, scores.equivalent, scores.untried], [0, 1, 2], 3)
    statuses = [_STATUSES[state] for state in states.tolist()]
    spared, bindings = oracle.spared.format(reference=reference), slice_.target.program.bindings
    explanations = [
        explain_survivor(scores, index, spared, bindings) if status is Status.SURVIVED else None
        for index, status in enumerate(statuses)
    ]
    kind_of_kill = VerdictKind.DISAGREE if has_jury else VerdictKind.FAIL
    kinds = (kind_of_kill, VerdictKind.PASS, VerdictKind.ERROR, VerdictKind.PASS)
    is_bound = (scores.flags & ONLY_BOUNDED > 0) & (scores.distances < SAME)
    dissenters = (settings.mutated,) if has_jury else ()
    masks = scores.oracles.tolist()
    names_of = {mask: oracle_names(mask) for mask in set(masks)}
    return Verdict(
        kind=column([kinds[state] for state in states.tolist()]),
        status=column(statuses),
        message=column(_messages(scores, statuses, explanations, has_jury, settings)),
        majority=by_row([each.majority for each in slice_.controls], scores.shown_row.tolist()),
        dissenters=column([dissenters if each else () for each in killed]),
        branches=[
            _own_branch(scores, settings) if branch.name == settings.mutated else branch
            for branch in slice_.controls[0].branches
        ],
        distance=distance_column(np.where(is_bound, np.nan, scores.distances)),
        oracles=column(map(names_of.__getitem__, masks)),
        reason=column([each.reason if each else None for each in explanations]),
        shots_needed=column([each.shots_needed if each else None for each in explanations]),
        differences=map_column(differences_of(scores.shown.comparisons, scores.killed)),
        suggested_test=column([each.suggested_test if each else None for each in explanations]),
    )


def distance_column(distances: Array) -> float | None:
    return column([None if isnan(each) else each for each in np.round(distances, 9).tolist()])


def _has_jury(slice_: Slice, settings: Settings) -> bool:
    """Whether mutants are held against other branches, and not only against their own control."""
    if ORACLES[settings.oracle].needs_expected or slice_.target.rows[0].is_noisy_search:
        return False
    others = (branch for branch in slice_.controls[0].branches if branch.name != settings.mutated)
    return any(branch.status is BranchStatus.OK for branch in others)


def _messages(
    scores: Scores,
    statuses: Sequence[Status],
    explanations: Sequence[Explanation | None],
    has_jury: bool,
    settings: Settings,
) -> Iterator[str]:
    oracle, reference = ORACLES[settings.oracle], "jury" if has_jury else "control"
    alone = ""
    if not (has_jury or oracle.needs_expected):
        alone = f" This rests on a single voter, {settings.mutated}."
    usual = {
        Status.KILLED: f"Killed: {oracle.killed.format(reference=reference)}.",
        Status.EQUIVALENT: f"Equivalent: no test could tell it from its control.{alone}",
        Status.ERROR: f"It could not be run: it is beyond what --engine {settings.engine} can do.",
    }
    shown = scores.shown.comparisons
    has_witness = scores.killed & (shown.flags & oracle.checks & SHOWS_RULED_OUT > 0)
    witnesses = np.where(has_witness, shown.witnesses, b"").astype(str).tolist()
    for explanation, witness, status in zip(explanations, witnesses, statuses, strict=True):
        if witness:
            yield f"Killed: its shots show {witness}, which the {reference} rules out."
        elif explanation:
            yield explanation.sentence + alone
        else:
            yield usual[status]


def _own_branch(scores: Scores, settings: Settings) -> AnswerSummary:
    shown = scores.shown.comparisons
    chances = np.round(shown.probabilities, 12)
    probabilities = pairs_of(shown.likeliest, chances.ravel().tolist(), chances >= IMPOSSIBLE)
    counts = shown.counts.astype(np.int64)
    return AnswerSummary(
        name=settings.mutated,
        route=None,
        engine=column(scores.shown.engines.astype(str).tolist()),
        status=BranchStatus.OK,
        message="",
        counts=map_column(pairs_of(shown.commonest, counts.ravel().tolist(), counts > 0)),
        probabilities=map_column(pairs or None for pairs in probabilities),
    )
