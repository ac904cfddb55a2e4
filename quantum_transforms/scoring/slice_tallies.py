"""What other shots, or other parts of a suite, would have killed of a slice."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.cases.row import Row
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.records.avro import column
from quantum_transforms.records.suite import Candidate, SuiteKills
from quantum_transforms.records.tally import (
    Counted,
    Dimension,
    Group,
    Kind,
    Tallies,
    Tally,
    expected_kills_at,
)
from quantum_transforms.scoring.scores import Scores
from quantum_transforms.settings import Settings
from quantum_transforms.stats.comparisons import FAILS_ON_SHOTS, POWER_STRIDE, is_sampled_for_powers
from quantum_transforms.verdicts.oracles.table import ORACLES
from quantum_transforms.verdicts.status import Status

# Whole numbers are added, so that the order of the slices changes nothing.
_THOUSANDTHS = 1000


def shots_curve(keys: Array, scores: Scores) -> Tally:
    """Sums from which the summary has the expected score at each number of shots.

    Killed mutants are weighed in by a sample.
    """
    missed = scores.flags & FAILS_ON_SHOTS == 0
    weights = np.where(missed, 1, POWER_STRIDE * is_sampled_for_powers(keys))
    counted = (weights > 0) & ~scores.equivalent & ~np.isnan(scores.powers[:, 0])
    sums = np.rint(_THOUSANDTHS * weights[counted] @ scores.powers[counted].astype(float))
    curve = {expected_kills_at(2**level): total for level, total in enumerate(sums.tolist())}
    return curve | {Counted.CURVE_TOTAL: float(_THOUSANDTHS * weights[counted].sum())}


def skipped_counters(scores: Scores, settings: Settings) -> tuple[Counted, ...]:
    """A column with the counters by which the summary leaves out what needs every row."""
    counters = [Counted.ROWS_SKIPPED]
    if not ORACLES[settings.oracle].needs_expected:
        counters.append(Counted.ASSERTIONS_SKIPPED)
    ran_all = np.asarray(scores.ran.all(axis=1)).tolist()
    return column([() if each else tuple(counters) for each in ran_all])


def partition_tallies(rows: Sequence[Row], scores: Scores) -> Tallies:
    """Where a suite has several partitions, each is scored as if its rows were the whole suite."""
    partitions = [row.partition for row in rows]
    if len(set(partitions)) == 1:
        return {}
    tallies: Tallies = {}
    equivalent, untried = int(scores.equivalent.sum()), int(scores.untried.sum())
    for partition in filter(None, set(partitions)):
        own_kills = scores.kills[:, [each == partition for each in partitions]]
        killed = int(own_kills.any(axis=1).sum())
        tallies[Group(Dimension.PARTITION, Kind.GATE, partition)] = {
            Status.KILLED: killed,
            Status.EQUIVALENT: equivalent,
            Status.SURVIVED: len(scores.kills) - killed - equivalent - untried,
        } | ({Status.ERROR: untried} if untried else {})
    return tallies


def suite_kills(target: MutationTarget, scores: Scores) -> SuiteKills:
    found, killed = scores.diagnosis, scores.killed
    survived = scores.survived
    has_usual_remedy = survived & found.candidates.any(axis=1)
    others = survived & ~has_usual_remedy
    inputs = found.best_input[others].astype(str).tolist()
    candidates = map(Candidate, inputs, found.best_binding[others].tolist())
    return SuiteKills(
        target=target._replace(case=target.case._replace(folder=None), loaded={}),
        killers=_masks(scores.kills[killed]),
        remedies=_masks(found.candidates[has_usual_remedy]),
        special=Counter(zip(candidates, found.best_shots[others].tolist(), strict=True)),
        ran_all=bool(scores.ran.all()),
    )


def _masks(table: Array) -> Counter[int]:
    """How often each line of a table of truth values comes up, read as a mask of bits."""
    packed = np.packbits(table, axis=1, bitorder="little")
    rows = Counter(packed.view(f"V{packed.shape[1]}").ravel().tolist())
    return Counter({int.from_bytes(row, "little"): count for row, count in rows.items()})
