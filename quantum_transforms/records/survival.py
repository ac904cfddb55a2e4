"""The survival record: what became of the mutants of one operator."""

from collections.abc import Iterator
from typing import TypedDict

from quantum_transforms.records.rates import totals
from quantum_transforms.records.tally import Dimension, Group, Tally


class Survival(TypedDict):
    """As in `schemas/survival.avsc`, which documents each field."""

    operator: str
    kind: str
    mutants: int
    killed: int
    survived: int
    equivalent: int
    unviable: int
    excluded: int
    errors: int
    survival_rate: float | None
    adjusted_score: float | None
    estimated_survival_rate: float | None
    ci_low: float | None
    ci_high: float | None


def survival_records(group: Group, tally: Tally) -> Iterator[Survival]:
    """One, if the group is an operator's."""
    if group.dimension is not Dimension.OPERATOR:
        return
    total = totals(tally)
    interval = total.get("estimated_survival_rate_interval")
    yield {
        "operator": group.value,
        "kind": str(group.kind),
        "mutants": total["mutants"],
        "killed": total["killed"],
        "survived": total["survived"],
        "equivalent": total["equivalent"],
        "unviable": total["unviable"],
        "excluded": total["excluded"],
        "errors": total["errors"],
        "survival_rate": total["survival_rate"],
        "adjusted_score": total["adjusted_score"],
        "estimated_survival_rate": total.get("estimated_survival_rate"),
        "ci_low": interval[0] if interval else None,
        "ci_high": interval[1] if interval else None,
    }
