"""A short summary in Markdown, for a pull request or a CI page."""

import re
from collections.abc import Sequence
from typing import Any

from quantum_transforms.records.rates import Totals
from quantum_transforms.records.summary import Summary, is_of_source
from quantum_transforms.report import wording
from quantum_transforms.report.advice import next_steps
from quantum_transforms.report.routes import route_results
from quantum_transforms.report.scores import short_names, worst_first
from quantum_transforms.report.source_survivors import most_telling
from quantum_transforms.report.stored import StoredRun
from quantum_transforms.report.trust import differential_trust, mutation_trust
from quantum_transforms.verdicts.status import Status

_MOST_LINES = 5
# An underscore within a word is no markup, and a colon only starts a link or an emoji.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&@#!$]|(?<![^\W_])_|_(?![^\W_])|:(?=//|[\w+-]+:)|(?<=www)\.")


def _text(text: str) -> str:
    """Users' text, with everything escaped that could make markup, a link or a mention."""
    flat = wording.clipped(wording.printable(text), 400)
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", flat)


def _section(title: str, lines: list[str]) -> list[str]:
    if not lines:
        return []
    items = [f"- {_text(line)}" for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        items.append("- and more, in the report")
    return [f"**{title}**", "", *items, ""]


def _row(*cells: Any) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _scores(title: str, rows: Sequence[tuple[str, Totals]], summary: Summary) -> list[str]:
    counts = wording.count_columns(summary)
    lines = [
        _row(title, "Score", *map(str.title, counts)),
        _row("---", *["--:"] * (len(counts) + 1)),
    ]
    for name, total in rows:
        score = wording.with_interval(total, "adjusted_score")
        lines.append(_row(name, score, *(f"{total[count]:,}" for count in counts)))
    return [*lines, ""]


def mutation_markdown(run: StoredRun) -> str:
    summary = run.summary
    lines = [f"### {wording.score_sentence(summary)}", ""]
    trust = mutation_trust(summary, run.controls)
    sentences = [wording.trust_sentence(summary), *trust.causes, wording.method_sentence(summary)]
    lines += [" ".join(map(_text, sentences)), ""]
    if len(programs := worst_first(summary["by_program"])) > 1:
        names = short_names(summary["by_program"])
        shown = [(_text(names[name]), total) for name, total in programs[:_MOST_LINES]]
        some = f"The {len(shown)} worst of {len(programs):,} programs"
        lines += _scores(some if len(shown) < len(programs) else "Program", shown, summary)
    if operators := worst_first(summary["by_operator"]):
        lines += _scores("Operator", [(f"`{name}`", total) for name, total in operators], summary)
    survivors = [each for each in run.mutants if each.status == Status.SURVIVED]
    survivors = most_telling(survivors) if is_of_source(summary) else survivors
    lines += _section("Problems", wording.problems([*run.controls, *run.mutants]))
    lines += _section(
        "Survivors to look at first", list(map(wording.survivor_line, survivors[: _MOST_LINES + 1]))
    )
    lines += _section("Next", next_steps(summary, run.controls, trust.steps))
    return "\n".join(lines)


def differential_markdown(run: StoredRun) -> str:
    differential = run.summary["differential"]
    new = [
        wording.finding_title(each) for each in run.findings if each["id"] in differential["new"]
    ]
    trust = differential_trust(run.summary, run.controls, route_results(run.controls))
    lines = [f"### {wording.findings_sentence(run.summary)}", "", *map(_text, trust.causes), ""]
    lines += _section("New", new)
    return "\n".join(
        lines
        + _section("Gone, or not reached", list(map(wording.finding_title, differential["gone"])))
    )
