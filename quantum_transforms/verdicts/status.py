"""The words with which a record says what became of a case or a mutant."""

from enum import StrEnum


class VerdictKind(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    DISAGREE = "DISAGREE"
    ERROR = "ERROR"


class Status(StrEnum):
    CONTROL = "control"
    CONTROL_DISSENT = "control_dissent"
    KILLED = "killed"
    SURVIVED = "survived"
    EQUIVALENT = "equivalent"
    UNVIABLE = "unviable"
    EXCLUDED = "excluded"
    ERROR = "error"


class Reason(StrEnum):
    """Why a survivor lives."""

    NOT_REACHED = "not_reached"
    WEAK_ASSERTION = "weak_assertion"
    TOO_FEW_SHOTS = "too_few_shots"
    UNKNOWN = "unknown"


def survival_reason(differs: bool | None, more_shots_may_kill: bool) -> Reason:
    """`differs` is whether the tests' own inputs show the mutant, or None if that is not known."""
    if differs is None:
        return Reason.UNKNOWN
    if not differs:
        return Reason.NOT_REACHED
    return Reason.TOO_FEW_SHOTS if more_shots_may_kill else Reason.WEAK_ASSERTION
