"""Why a gate mutant survives, in a word and in a sentence."""

import json
from functools import lru_cache
from math import isnan
from typing import NamedTuple

import numpy as np

from quantum_transforms.circuit.bindings import Bindings
from quantum_transforms.limits import MAX_SHOTS
from quantum_transforms.scoring.input_search import Diagnosis
from quantum_transforms.scoring.scores import SHOTS_ARE_NO_HELP, Scores
from quantum_transforms.scoring.trials import examined_bindings
from quantum_transforms.stats.comparisons import DIFFERS, NO_SHOTS, TOO_CLOSE_TO_CALL, UNDECIDED
from quantum_transforms.stats.histogram import SAME
from quantum_transforms.verdicts.status import Reason, survival_reason

_TOO_WEAK = "The assertion is too weak: test the whole distribution."
_FAR = 0.05
_SPREAD = (
    "among so many outcomes, the test sees only what shows in one or two bits. Measure in another "
    "basis, or undo the circuit before measuring."
)


class Explanation(NamedTuple):
    reason: Reason
    sentence: str
    shots_needed: int | None = None
    suggested_test: str | None = None


def explain_survivor(scores: Scores, index: int, spared: str, bindings: Bindings) -> Explanation:
    """`spared` is the oracle's phrase for a mutant that it does not kill."""
    explanation, found = _why(scores, index, spared, bindings), scores.diagnosis
    if (shots := int(found.best_shots[index])) == NO_SHOTS:
        return explanation
    letters, parameters = _best_test(found, index, bindings)
    return explanation._replace(suggested_test=_columns(letters, parameters, shots))


def _best_test(diagnosis: Diagnosis, index: int, bindings: Bindings) -> tuple[str, str]:
    """Its input and its parameters. Each is empty if the program has none."""
    parameters = examined_bindings(bindings)[diagnosis.best_binding[index]]
    return diagnosis.best_input[index].decode(), parameters


@lru_cache(maxsize=1024)
def _columns(letters: str, parameters: str, shots: int) -> str | None:
    columns = {"test.input": letters, "circuit.parameters": parameters and json.loads(parameters)}
    given = {name: value for name, value in columns.items() if value}
    return json.dumps(given | {"grover.shots": shots}) if given else None


def _why(scores: Scores, index: int, spared: str, bindings: Bindings) -> Explanation:
    distance, needed = float(scores.distances[index]), int(scores.shots_needed[index])
    flags = int(scores.flags[index])
    if flags & UNDECIDED:
        why = "its outcomes are too many to list, so the oracle could not be decided"
        fact = "It does differ from its control." if flags & DIFFERS else "It may be equivalent."
        return Explanation(Reason.UNKNOWN, f"Survived: {why}. {fact}")
    is_too_close = isnan(distance) and bool(flags & TOO_CLOSE_TO_CALL)
    differs: bool | None = distance >= SAME
    if isnan(distance):
        differs = True if flags & DIFFERS else None
    reason = survival_reason(differs, is_too_close or needed != SHOTS_ARE_NO_HELP)
    # An engine that could estimate the shots has not just sampled.
    if isnan(distance) and (differs is None or np.isnan(scores.powers[index, 0])):
        why = _why_at_unknown_distance(reason, is_too_close, spared)
        return Explanation(reason, f"Survived at an unknown distance: {why}")
    if reason is Reason.NOT_REACHED:
        other = _other_test(*_best_test(scores.diagnosis, index, bindings))
        return Explanation(reason, f"Survived: no test reaches it, though {other} would show it.")
    apart = "an unknown distance" if isnan(distance) else f"distance {distance:.3g}"
    opening = f"Survived at {apart} from its control: {spared}."
    if reason is Reason.WEAK_ASSERTION:
        return Explanation(reason, f"{opening} {_TOO_WEAK}")
    if needed == NO_SHOTS and distance > _FAR:
        return Explanation(reason, f"{opening} Even {MAX_SHOTS:,} shots may be too few: {_SPREAD}")
    if needed == NO_SHOTS:
        return Explanation(reason, f"{opening} Even {MAX_SHOTS:,} shots may be too few.")
    return Explanation(reason, f"{opening} There are too few shots: {needed:,} would do.", needed)


def _other_test(letters: str, parameters: str) -> str:
    parts = [f"the input {letters}"] if letters else []
    parts += [f"the parameters {parameters}"] if parameters else []
    return " with ".join(parts) or "another input"


def _why_at_unknown_distance(reason: Reason, is_too_close: bool, spared: str) -> str:
    if reason is Reason.UNKNOWN:
        return f"{spared}. It may be equivalent."
    if reason is Reason.WEAK_ASSERTION:
        return f"{spared}, though it differs. {_TOO_WEAK}"
    if is_too_close:
        return (
            "it differs from its control, but its most likely outcomes are too close for its "
            "shots to say which leads."
        )
    return f"{spared}, though it differs. More shots may kill it."
