"""A fault of a framework, as the differential pipeline records it."""

from enum import StrEnum
from typing import TypedDict

from quantum_transforms.seeds import digest

KEPT_OUTCOMES = 64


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
    aliases: list[str]


class Finding(FindingName):
    """As in `schemas/finding.avsc`, which documents each field."""

    routes: list[str]
    programs: list[str]
    gates: int
    expected: dict[str, float]
    observed: str | dict[str, float]
    version: str
    qasm: str
    python: str


def finding_id(name: tuple[str, str, str], cause: object) -> str:
    """`name` has the branch, the route and the kind. An id is also the name of a file."""
    return f"{name[0]}-{name[1].replace(':', '-')}-{digest(*name, cause)[:8]}"
