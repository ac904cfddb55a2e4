"""Why a survivor lives, and what other shots or other parts of a suite would have killed."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.bindings import Bindings
from quantum_transforms.circuit.histogram import SAME
from quantum_transforms.engine.results import (
    DIFFERS,
    POWER_STRIDE,
    TOO_CLOSE_TO_CALL,
    Array,
    is_sampled_for_powers,
)
from quantum_transforms.limits import MAX_SHOTS
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.oracles import ORACLES
from quantum_transforms.verdicts.tally import CURVE, GATE, Group, Tally
from quantum_transforms.work.diagnosis import NO_SHOTS, examined_bindings
from quantum_transforms.work.scoring import Scores

_TOO_WEAK = "The assertion is too weak: test the whole distribution."


def why_it_lives(
    scores: Scores, index: int, jury: bool, bindings: Bindings, settings: Settings
) -> tuple[str, int | None, str]:
    """The reason, the shots that would do, and the sentence."""
    distance, needed = float(scores.distances[index]), int(scores.shots_needed[index])
    spared = ORACLES[settings.oracle].spared.format(standard="jury" if jury else "control")
    if isnan(distance):
        reason, why = _why_at_unknown_distance(int(scores.flags[index]), needed, spared)
        return reason, None, f"Survived at an unknown distance: {why}"
    if distance < SAME:
        letters = scores.diagnosis.best_input[index].decode()
        binding = examined_bindings(bindings)[scores.diagnosis.best_binding[index]]
        parts = [f"the input {letters}"] * bool(letters) + [f"the parameters {binding}"] * bool(
            binding
        )
        other = " with ".join(parts) or "another input"
        return (
            names.NOT_REACHED,
            None,
            f"Survived: no test reaches it, though {other} would show it.",
        )
    opening = f"Survived at distance {distance:.3g} from its control: {spared}."
    if needed < 0:
        return (
            names.WEAK_ASSERTION,
            None,
            f"{opening} {_TOO_WEAK}",
        )
    if needed == NO_SHOTS:
        return names.TOO_FEW_SHOTS, None, f"{opening} Even {MAX_SHOTS:,} shots may be too few."
    return names.TOO_FEW_SHOTS, needed, f"{opening} There are too few shots: {needed:,} would do."


def _why_at_unknown_distance(flags: int, needed: int, spared: str) -> tuple[str, str]:
    if not flags & DIFFERS:
        return names.UNKNOWN, f"{spared}. It may be equivalent."
    if flags & TOO_CLOSE_TO_CALL:
        return names.TOO_FEW_SHOTS, (
            "it differs from its control, but its most likely outcomes are too close for its "
            "shots to say which leads."
        )
    if needed < 0:
        return names.WEAK_ASSERTION, f"{spared}, though it differs. {_TOO_WEAK}"
    return names.TOO_FEW_SHOTS, f"{spared}, though it differs. More shots may kill it."


def curve_terms(keys: Array, scores: Scores, settings: Settings) -> Tally:
    """Sums from which the summary has the expected score at each number of shots.

    Killed mutants are weighed in by a sample. A run that stops early, or samples, has no curve.
    """
    if settings.stop_at_first_kill or settings.mutants_per_row is not None:
        return {}
    missed = scores.flags & ORACLES["distribution"].flags == 0
    weights = np.where(missed, 1, POWER_STRIDE * is_sampled_for_powers(keys))
    counted = (weights > 0) & ~scores.equivalent & ~np.isnan(scores.powers[:, 0])
    # Whole numbers, so that the order in which slices are added changes nothing.
    sums = np.rint(1000 * weights[counted] @ scores.powers[counted].astype(float)).tolist()
    return {f"{CURVE}{2**level}": total for level, total in enumerate(sums)} | {
        CURVE: 1000.0 * weights[counted].sum()
    }


def partition_tallies(rows: Sequence[Row], scores: Scores) -> dict[str, Tally]:
    """Where a suite has several partitions, each is scored as if its rows were the whole suite."""
    partitions = [row.partition for row in rows]
    tallies: dict[str, Tally] = {}
    for partition in set(partitions) - {None} if len(set(partitions)) > 1 else ():
        killed = int(scores.kills[:, [each == partition for each in partitions]].any(axis=1).sum())
        equivalent = int(scores.equivalent.sum())
        counts = {names.KILLED: killed, names.EQUIVALENT: equivalent}
        tallies[Group("partition", GATE, str(partition)).key] = {
            **counts,
            names.SURVIVED: len(scores.kills) - killed - equivalent,
        }
    return tallies
