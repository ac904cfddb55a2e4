"""A short summary in Markdown, for a pull request or a CI page."""

import re
from typing import Any

from quantum_transforms.records.summary import is_of_source
from quantum_transforms.report import wording
from quantum_transforms.report.source_survivors import most_telling
from quantum_transforms.report.stored import StoredRun
from quantum_transforms.verdicts.status import Status

_MOST_LINES = 5


def _text(text: str) -> str:
    """Users' text, with everything escaped that could make markup, a link or a mention."""
    flat = wording.clipped(wording.printable(text), 400)
    return re.sub(
        r"[\\`*_\[\]<>|~&@#!$]|(?<=\w):(?=\S)|(?<=www)\.", lambda found: f"&#{ord(found[0])};", flat
    )


def _section(title: str, lines: list[str]) -> list[str]:
    if not lines:
        return []
    items = [f"- {_text(line)}" for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        items.append("- and more, in the report")
    return [f"**{title}**", "", *items, ""]


def _row(*cells: Any) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def mutation_markdown(run: StoredRun) -> str:
    summary, counts = run.summary, wording.count_columns(run.summary)
    lines = [f"### {wording.score_sentence(summary)}", ""]
    lines += [_text(wording.trust_sentence(summary)), _text(wording.method_sentence(summary)), ""]
    if summary["by_operator"]:
        lines += [
            _row("Operator", *map(str.title, counts), "Survival"),
            _row("---", *["--:"] * (len(counts) + 1)),
        ]
        for name, total in summary["by_operator"].items():
            lines.append(
                _row(
                    f"`{name}`",
                    *(f"{total[c]:,}" for c in counts),
                    wording.with_interval(total, "survival_rate"),
                )
            )
        lines.append("")
    survivors = [each for each in run.mutants if each.status == Status.SURVIVED]
    survivors = most_telling(survivors) if is_of_source(summary) else survivors
    lines += _section("Problems", wording.problems([*run.controls, *run.mutants]))
    lines += _section(
        "Most telling survivors", list(map(wording.survivor_line, survivors[: _MOST_LINES + 1]))
    )
    lines += _section("Next", wording.next_steps(summary))
    return "\n".join(lines)


def differential_markdown(run: StoredRun) -> str:
    differential = run.summary["differential"]
    new = [
        wording.finding_title(each) for each in run.findings if each["id"] in differential["new"]
    ]
    lines = [f"### {wording.findings_sentence(run.summary)}", "", *_section("New", new)]
    return "\n".join(
        lines
        + _section("Gone, or not reached", list(map(wording.finding_title, differential["gone"])))
    )
