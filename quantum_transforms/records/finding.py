"""A fault of a framework, as the differential pipeline records it."""

from enum import StrEnum
from typing import TypedDict


class FaultKind(StrEnum):
    """The worst first."""

    WRONG_RESULT = "wrong_result"
    CRASH = "crash"
    TIMEOUT = "timeout"
    REFUSED = "refused"


class FindingName(TypedDict):
    """What a baseline keeps of a finding."""

    id: str
    branch: str
    route: str
    kind: str
    features: list[str]


class Finding(FindingName):
    """As in `schemas/finding.avsc`, which documents each field."""

    programs: list[str]
    gates: int
    expected: dict[str, float]
    observed: str | dict[str, float]
    version: str
    qasm: str
    python: str
