"""The content of `summary.json`, and what is asked of it."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, cast

from quantum_transforms.records.finding import FindingName
from quantum_transforms.records.rates import OracleTotals, Totals, totals
from quantum_transforms.records.suite import SuiteFigures
from quantum_transforms.records.tally import Kind, Tallies, total_of
from quantum_transforms.verdicts.oracles.table import DEFAULT_ORACLE
from quantum_transforms.verdicts.status import Status

Options = Mapping[str, Any]
"""By the name of each flag that decides the results, its value as JSON."""


class Headline(Totals):
    """The scores of the gate mutants, or else of the config ones. `errors` counts the whole run."""

    controls: int
    controls_passed: int
    controls_dissenting: int
    kind: str
    oracle: NotRequired[str]
    oracle_measures: NotRequired[str]
    shots: NotRequired[list[int]]


class Breakdowns(TypedDict, total=False):
    by_operator: dict[str, Totals]
    by_gate: dict[str, Totals]
    by_position_interval: dict[str, Totals]
    by_program: dict[str, Totals]
    by_partition: dict[str, Totals]


class KindTotals(Totals, Breakdowns):
    """The kind of the headline has its breakdowns at the top of the summary."""


class SuiteSummary(SuiteFigures):
    suggested_rows: int
    tests_without_own_kills: list[str]


class DifferentialTotals(TypedDict):
    programs: int
    programs_passed: int
    programs_unexamined: int
    findings: int
    by_kind: dict[str, int]
    new: list[str]
    gone: list[FindingName]


class PytestFacts(TypedDict):
    flaky_tests: list[str]
    seconds: float
    seconds_in_tests: float


class Summary(Breakdowns):
    format_version: int
    run_id: str
    mutation: Headline
    reused: dict[str, int]
    options: Options
    versions: dict[str, str]
    workers: NotRequired[list[dict[str, Any]]]
    """Those that ran elsewhere, with the versions that each found."""
    # A run of the mutation pipeline, or of pytest, has these.
    by_kind: NotRequired[dict[str, KindTotals]]
    by_oracle: NotRequired[dict[str, OracleTotals]]
    by_shots: NotRequired[dict[str, float]]
    survivors_by_reason: NotRequired[dict[str, int]]
    audited_mutants: NotRequired[int]
    export_errors: NotRequired[list[str]]
    notes: NotRequired[list[str]]
    suites: NotRequired[list[SuiteSummary]]
    pytest: NotRequired[PytestFacts]
    # A run of the differential pipeline has these.
    differential: NotRequired[DifferentialTotals]
    by_feature: NotRequired[dict[str, dict[str, dict[str, int]]]]
    by_route: NotRequired[dict[str, dict[str, int]]]


def headline(tallies: Tallies) -> Headline:
    gate, config = (totals(total_of(tallies, kind)) for kind in (Kind.GATE, Kind.CONFIG))
    is_config = config["mutants"] and not gate["mutants"]
    controls = total_of(tallies, Kind.CONTROL)
    passed, dissenting, erred = (
        int(controls.get(status, 0))
        for status in (Status.CONTROL, Status.CONTROL_DISSENT, Status.ERROR)
    )
    fields = {
        "controls": passed + dissenting + erred,
        "controls_passed": passed,
        "controls_dissenting": dissenting,
        "kind": Kind.CONFIG.value if is_config else Kind.GATE.value,
        **(config if is_config else gate),
        "errors": erred + gate["errors"] + config["errors"],
    }
    return cast(Headline, fields)


def score_of(total: Totals | OracleTotals) -> float | None:
    """The adjusted score; of a sample, its estimate for all mutants where there is one."""
    return total.get("estimated_adjusted_score", total["adjusted_score"])


def headline_score(summary: Summary) -> float | None:
    """What `--fail_under` is held against."""
    return score_of(summary["mutation"])


def estimates_by_shots(summary: Summary) -> dict[str, float]:
    """`by_shots`, held to what was measured: more shots kill no fewer, and fewer shots no more.

    The estimate alone may say otherwise, since it errs low and weighs the killed by a sample.
    """
    held, shots = {}, summary["mutation"]["shots"]
    for level, score in summary["by_shots"].items():
        measured = summary["by_oracle"][DEFAULT_ORACLE]["adjusted_score"] or 0
        at_least = max(score, measured) if int(level) >= max(shots) else score
        held[level] = min(at_least, measured) if int(level) <= min(shots) else at_least
    return held


def is_of_source(summary: Summary) -> bool:
    """Whether its mutants are edits of Python source."""
    return "source" in summary["options"]


def is_under(summary: Summary, percent: float | None) -> bool:
    """A null score is under any threshold."""
    score = headline_score(summary)
    return percent is not None and (score is None or round(100 * score, 9) < percent)


def is_trustworthy(summary: Summary) -> bool:
    """Whether every control passed, those without a record too, and nothing ended in ERROR."""
    top = summary["mutation"]
    excluded = any(total["excluded"] for total in summary["by_kind"].values())
    return not (top["controls_dissenting"] or top["errors"] or excluded)
