"""What the report shows of each finding, and of the programs that show it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from quantum_transforms.records.finding import Finding
from quantum_transforms.records.record import Record
from quantum_transforms.report.comparison import Comparison, Side, likeliest, most_different
from quantum_transforms.stats.histogram import SAME

MOST_FINDINGS, MOST_PROGRAMS = 300, 300

_SCRIPT_BYTES = 5_000_000


class FindingCard(NamedTuple):
    finding: Finding
    comparison: Comparison | None
    """If the framework gave no distribution, it has only what the program should give."""
    has_script: bool
    """A part of a script would not run, so it is on the page whole or not at all."""


def finding_cards(findings: Sequence[Finding]) -> list[FindingCard]:
    cards, spent = [], 0
    for finding in findings[:MOST_FINDINGS]:
        has_script = spent + len(finding["python"]) <= _SCRIPT_BYTES
        spent += has_script * len(finding["python"])
        cards.append(FindingCard(finding, _comparison(finding), has_script))
    return cards


def _comparison(finding: Finding) -> Comparison | None:
    # Of countless outcomes a finding has a few drawn at random, which say nothing.
    if sum(finding["expected"].values()) < SAME:
        return None
    expected, observed = Side.of_likeliest("expected", finding["expected"]), finding["observed"]
    if isinstance(observed, str):
        return likeliest([expected])
    return most_different([Side.of_likeliest("observed", observed), expected])


def program_key(record: Record) -> str:
    """What a finding calls the program."""
    return record.test.program or record.test.case_id


def findings_by_program(cards: Sequence[FindingCard]) -> dict[str, list[Finding]]:
    found = defaultdict(list)
    for card in cards:
        for name in card.finding["programs"]:
            found[name].append(card.finding)
    return found


def findings_by_route(cards: Sequence[FindingCard]) -> dict[str, list[Finding]]:
    """A route may show a fault that is blamed on another, such as a pass that it runs."""
    found = defaultdict(list)
    for finding, *_ in cards:
        for route in {finding["route"], *finding["routes"]}:
            found[f"{finding['branch']}/{route}"].append(finding)
    return found


def shown_programs(programs: Sequence[Record], cards: Sequence[FindingCard]) -> list[Record]:
    """In their own order. Of too many, each finding keeps its first, and then the first stay."""
    needed = {name for card in cards for name in card.finding["programs"][:1]}
    ranked = sorted(programs, key=lambda each: program_key(each) not in needed)
    kept = {each.test.case_id for each in ranked[:MOST_PROGRAMS]}
    return [each for each in programs if each.test.case_id in kept]
