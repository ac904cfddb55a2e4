"""What each route of a differential run was tried on, and what came of it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from quantum_transforms.branches.compilers.protocol import Ending
from quantum_transforms.circuit.gates import GATES
from quantum_transforms.records.finding import Finding
from quantum_transforms.records.record import Record
from quantum_transforms.records.summary import Summary
from quantum_transforms.report.controls import State, route_name, state_of

_Causes = Counter[tuple[State, str]]


@dataclass
class RouteResults:
    """Its counts are of programs."""

    name: str
    counts: Counter[State] = field(default_factory=Counter)
    causes: _Causes = field(default_factory=Counter)
    """Of those that failed or abstained."""

    @property
    def branch(self) -> str:
        return self.name.partition("/")[0]

    @property
    def ran(self) -> int:
        """It took them, whatever came of that."""
        return self.counts.total() - self.counts[State.ABSTAINED]


def route_results(programs: Sequence[Record]) -> list[RouteResults]:
    """Those with wrong results first, then those that failed, and those that ran nothing."""
    found: dict[str, RouteResults] = {}
    for record in programs:
        for answer in record.verdict.branches[1:]:
            name, state = route_name(answer), state_of(answer, record)
            results = found.get(name) or found.setdefault(name, RouteResults(name))
            results.counts[state] += 1
            if state in (State.FAILED, State.ABSTAINED):
                results.causes[state, answer.message] += 1

    def order(each: RouteResults) -> tuple[int, int, bool, str]:
        return -each.counts[State.WRONG], -each.counts[State.FAILED], each.ran > 0, each.name

    return sorted(found.values(), key=order)


def routes_that_ran(record: Record) -> int:
    answers = record.verdict.branches[1:]
    return sum(state_of(each, record) is not State.ABSTAINED for each in answers)


def idle_branches(summary: Summary, routes: Sequence[RouteResults]) -> dict[str, str]:
    """The frameworks that were asked for and ran no program, each with its commonest reason."""
    causes: dict[str, _Causes] = defaultdict(Counter)
    for each in routes:
        causes[each.branch].update(each.causes)
    busy = {each.branch for each in routes if each.ran}
    asked = list(causes) if "routes" in summary["options"] else summary["options"]["branches"]
    return {
        name: next((why for (_, why), _ in causes[name].most_common(1)), "It was given none.")
        for name in asked
        if name not in busy
    }


def trials_that_test(trials: Mapping[str, int]) -> int:
    """Of a route's trials by their `Ending`. A pass is tested only by circuits that it changes."""
    idle = (Ending.ABSTAINED, Ending.UNCHANGED)
    return sum(count for ending, count in trials.items() if ending not in idle)


class FeatureCell(NamedTuple):
    """Of the programs that use one gate or feature, on one route."""

    right: int
    faulty: int
    abstained: int
    finding: Finding | None
    """One that needs this gate or feature."""


class FeatureTable(NamedTuple):
    branch: str
    routes: list[str]
    rows: dict[str, list[FeatureCell]]


def feature_tables(
    summary: Summary, routes: Sequence[RouteResults], findings: Sequence[Finding]
) -> list[FeatureTable]:
    """One for each framework. Every gate has a row, whether or not a program used it."""
    blamed: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        for feature in finding["features"]:
            blamed.setdefault((feature, f"{finding['branch']}/{finding['route']}"), finding)
    tried = summary["by_feature"]
    counted = {route for by_route in tried.values() for route in by_route}
    features = {*GATES, *tried, *(feature for feature, route in blamed if route in counted)}

    def cell(feature: str, route: str) -> FeatureCell:
        counts = tried.get(feature, {}).get(route, {})
        right, abstained = counts.get("ok", 0), counts.get("unsupported", 0)
        faulty = sum(counts.values()) - right - abstained
        return FeatureCell(right, faulty, abstained, blamed.get((feature, route)))

    tables = []
    for branch in summary["options"]["branches"]:
        names = [each.name for each in routes if each.branch == branch and each.name in counted]
        rows = {
            feature: [cell(feature, route) for route in names]
            for feature in sorted(features, key=lambda name: (name not in GATES, name))
        }
        tables += [FeatureTable(branch, names, rows)] if names else []
    return tables
