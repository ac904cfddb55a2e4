"""The numbers of the report's charts and cards."""

from itertools import islice, takewhile
from typing import Any, NamedTuple

from quantum_transforms.report.stored import Record, likeliest_of
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.estimates import wilson_interval

MOST_BARS = 40
_CARD_OUTCOMES = 6


class Bar(NamedTuple):
    """Survival, as its two parts, with the 95% interval of their sum."""

    label: str
    total: dict[str, Any]
    rate: float
    survived: float
    low: float
    high: float


def bars(breakdown: dict[str, dict[str, Any]]) -> list[Bar]:
    """In their own order if they are few, and otherwise those with the most survivors."""
    found = []
    for label, total in breakdown.items():
        if scored := total["killed"] + total["survived"] + total["equivalent"]:
            rate = total.get("estimated_survival_rate") or total["survival_rate"]
            interval = total.get("estimated_survival_rate_interval") or wilson_interval(
                rate, scored
            )
            share = total["survived"] / max(1, total["survived"] + total["equivalent"])
            found.append(Bar(label, total, rate, rate * share, *interval))
    if len(found) > MOST_BARS:
        found.sort(key=lambda bar: -bar.total["survived"])
    return found[:MOST_BARS]


def without_common_folder(by_path: dict[str, Any]) -> dict[str, Any]:
    folders = zip(*(path.split("/")[:-1] for path in by_path), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return {path.split("/", shared)[-1]: value for path, value in by_path.items()}


class Card(NamedTuple):
    """A control with its branches side by side: for each outcome, each branch's probability."""

    record: Record
    columns: list[dict[str, Any]]
    outcomes: list[str]


def card(record: Record) -> Card:
    columns = []
    for branch in record["branches"]:
        chances = likeliest_of(branch)
        state = {names.OK: "agrees", names.UNSUPPORTED: "abstains"}.get(
            branch["status"], branch["status"]
        )
        if branch["status"] == names.OK and branch["name"] in record["consensus"]["dissenters"]:
            state = "dissents" if not branch["route"] or branch["message"] else state
        columns.append(branch | {"state": state, "chances": chances})
    each = max(2, _CARD_OUTCOMES // max(1, len(record["consensus"]["dissenters"]) + 1))
    groups = [column for column in columns if column["state"] == "dissents"]
    groups += [column for column in columns if column["state"] == "agrees"][:1]
    outcomes = dict.fromkeys(bits for column in groups for bits in islice(column["chances"], each))
    return Card(record, columns, sorted(islice(outcomes, 2 * _CARD_OUTCOMES)))
