"""Writes every report of a run into its folder."""

from quantum_transforms.records.summary import Summary
from quantum_transforms.report import html, junit, markdown, tables
from quantum_transforms.report.stored import StoredRun
from quantum_transforms.store.integrity import list_shards
from quantum_transforms.store.run_folder import (
    CSV,
    ELEMENTS,
    JUNIT,
    MARKDOWN,
    REPORT,
    SUMMARY,
    RunFolder,
)


def finish_run(folder: RunFolder, summary: Summary) -> None:
    """The summary comes last, since it is what makes a folder a finished one."""
    write_reports(folder, summary)
    list_shards(folder)
    folder.write_json(SUMMARY, summary)


def write_reports(folder: RunFolder, summary: Summary, *, complete: bool = False) -> list[str]:
    """Returns their names. The files that list every mutant of a large run need `complete`."""
    run = StoredRun(folder, summary)
    if "differential" in summary:
        writers = {
            REPORT: html.render_differential_report,
            JUNIT: junit.differential_junit,
            MARKDOWN: markdown.differential_markdown,
            CSV: tables.verdicts_csv,
        }
    else:
        writers = {
            REPORT: html.render_mutation_report,
            JUNIT: junit.mutation_junit,
            MARKDOWN: markdown.mutation_markdown,
        }
        if complete or run.is_small:
            writers |= {CSV: tables.verdicts_csv, ELEMENTS: tables.elements_json}
    # All are made before any is written, so that a damaged record leaves the folder as it was.
    for name, text in [(name, write(run)) for name, write in writers.items()]:
        folder.write_text(name, text)
    return list(writers)
