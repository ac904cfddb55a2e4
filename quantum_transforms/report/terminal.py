"""The summary at the end of a run. It fits a screen, however large the run was."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS
from quantum_transforms.records.rates import Totals
from quantum_transforms.records.summary import Summary, is_of_source, is_trustworthy, score_of
from quantum_transforms.records.tally import Kind
from quantum_transforms.report import wording
from quantum_transforms.report.advice import advice_on_rows
from quantum_transforms.report.scores import short_names, worst_first
from quantum_transforms.report.source_survivors import source_survivors
from quantum_transforms.report.stored import by_urgency
from quantum_transforms.report.trust import mutation_trust
from quantum_transforms.report.wording import percent
from quantum_transforms.store.run_folder import CONTROL_FILES, HIGHLIGHT_FILES, REPORT, RunFolder
from quantum_transforms.verdicts.status import Status

_MOST_PROBLEMS, _MOST_SURVIVORS, _MOST_NOTES, _MOST_PROGRAMS = 5, 3, 4, 3


def say(console: Console, text: str, style: str = "") -> None:
    console.print(Text(wording.printable(text), style), soft_wrap=True)


def print_summary(folder: RunFolder, summary: Summary, console: Console) -> None:
    tell = partial(say, console)
    trusted = is_trustworthy(summary)
    tell(wording.trust_sentence(summary), "green" if trusted else "bold red")
    # The most urgent come first in the file, so its start is enough.
    highlights = sorted(islice(folder.verdicts(HIGHLIGHT_FILES), 2000), key=by_urgency)
    controls = [] if trusted else sorted(folder.verdicts(CONTROL_FILES), key=by_urgency)
    trust = mutation_trust(summary, controls)
    if trust.causes:
        tell(" ".join(trust.causes))
    for line in cut(wording.problems([*controls, *highlights]), _MOST_PROBLEMS):
        tell(f"  {line}")
    if trust.steps:
        tell(" ".join(trust.steps))
    if summary["by_operator"]:
        tell(wording.SCORE_KEY)
        console.print(_table(summary))
    for line in _worst_programs(summary):
        tell(line)
    for note in cut(summary["notes"], _MOST_NOTES):
        tell(f"Note: {note}")
    if is_of_source(summary) and (resumed := summary["reused"]["mutants"]):
        tell(f"Resumed: {wording.counted(resumed, 'mutant')} had been scored before.")
    elif any(summary["reused"].values()):
        tell(
            "Kept from earlier work: {cases:,} cases, {mutants:,} mutants.".format(
                **summary["reused"]
            )
        )
    survivors = [record for record in highlights if record.status == Status.SURVIVED]
    if survivors and is_of_source(summary):
        for line in source_survivors(survivors, summary["mutation"]["survived"], folder.path):
            tell(line)
    elif survivors:
        tell("Survivors to look at first:")
        for record in survivors[:_MOST_SURVIVORS]:
            tell(f"  {wording.survivor_line(record)}")
    if advice := advice_on_rows(summary):
        tell(advice)
    tell(wording.score_sentence(summary), "bold")
    if summary["by_operator"]:
        tell(wording.method_sentence(summary))
    tell(f"Report: {folder.file(REPORT)}")


def summary_text(
    folder: RunFolder,
    summary: Summary,
    printer: Callable[[RunFolder, Summary, Console], None] = print_summary,
) -> str:
    text = io.StringIO()
    printer(folder, summary, Console(file=text, width=100, highlight=False, force_jupyter=False))
    return text.getvalue().rstrip()


def cut(lines: list[str], most: int) -> list[str]:
    more = [f"and {len(lines) - most:,} more; see the report."] if len(lines) > most else []
    return lines[:most] + more


def _worst_programs(summary: Summary) -> Iterator[str]:
    if len(programs := worst_first(summary["by_program"])) < 2:
        return
    names, noun = short_names(summary["by_program"]), "file" if is_of_source(summary) else "program"
    shown = programs[:_MOST_PROGRAMS]
    some = f"The {len(shown)} worst of {len(programs):,} {noun}s:"
    yield some if len(shown) < len(programs) else f"By {noun}, the worst first:"
    for each in shown:
        yield f"  {percent(each.score):>6}  {names[each.name]} ({wording.counts_of(each.total)})"


def _table(summary: Summary) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("operator", no_wrap=True)
    for heading in ("score", *wording.count_columns(summary)):
        table.add_column(heading, justify="right")
    for kind, total in summary["by_kind"].items():
        for name, row in worst_first(summary["by_operator"]):
            if (name in CONFIG_OPERATORS) == (kind == Kind.CONFIG):
                table.add_row(name, *_cells(row, summary))
        label = "all mutants" if is_of_source(summary) else f"all {kind} mutants"
        table.add_row(label, *_cells(total, summary), style="bold")
    return table


def _cells(total: Totals, summary: Summary) -> list[str]:
    is_estimate = total.get("estimated_adjusted_score") is not None
    score = "~" * is_estimate + percent(score_of(total))
    return [score, *(f"{total[count]:,}" for count in wording.count_columns(summary))]
