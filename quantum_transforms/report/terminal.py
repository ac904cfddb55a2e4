"""The summary at the end of a run. It fits a screen, however large the run was."""

import io
from collections.abc import Callable
from functools import partial
from itertools import islice

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS
from quantum_transforms.records.rates import Totals
from quantum_transforms.records.summary import Summary, is_of_source, is_trustworthy
from quantum_transforms.records.tally import Kind
from quantum_transforms.report import wording
from quantum_transforms.report.source_survivors import source_survivors
from quantum_transforms.report.stored import by_urgency
from quantum_transforms.report.wording import percent
from quantum_transforms.store.run_folder import CONTROL_FILES, HIGHLIGHT_FILES, REPORT, RunFolder
from quantum_transforms.verdicts.status import Status

_MOST_PROBLEMS, _MOST_SURVIVORS, _MOST_NOTES = 5, 3, 4


def say(console: Console, text: str, style: str = "") -> None:
    console.print(Text(wording.printable(text), style), soft_wrap=True)


def print_summary(folder: RunFolder, summary: Summary, console: Console) -> None:
    tell = partial(say, console)
    trusted = is_trustworthy(summary)
    tell(wording.trust_sentence(summary), "green" if trusted else "bold red")
    # The most urgent come first in the file, so its start is enough.
    highlights = sorted(islice(folder.verdicts(HIGHLIGHT_FILES), 2000), key=by_urgency)
    controls = [] if trusted else sorted(folder.verdicts(CONTROL_FILES), key=by_urgency)
    for line in cut(wording.problems([*controls, *highlights]), _MOST_PROBLEMS):
        tell(f"  {line}")
    if summary["by_operator"]:
        console.print(_table(summary))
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
        tell("Most telling survivors:")
        for record in survivors[:_MOST_SURVIVORS]:
            tell(f"  {wording.survivor_line(record)}")
    if advice := wording.advice_on_rows(summary):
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


def _table(summary: Summary) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("operator", no_wrap=True)
    for heading in (*wording.count_columns(summary), "survival"):
        table.add_column(heading, justify="right")
    for kind, total in summary["by_kind"].items():
        for name, row in summary["by_operator"].items():
            if (name in CONFIG_OPERATORS) == (kind == Kind.CONFIG):
                table.add_row(name, *_cells(row, summary))
        label = "all mutants" if is_of_source(summary) else f"all {kind} mutants"
        table.add_row(label, *_cells(total, summary), style="bold")
    return table


def _cells(total: Totals, summary: Summary) -> list[str]:
    survival = percent(total["survival_rate"])
    if "population" in total:
        survival = f"~{percent(total['estimated_survival_rate'])}"
    return [*(f"{total[count]:,}" for count in wording.count_columns(summary)), survival]
