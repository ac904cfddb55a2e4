"""The summary at the end of a differential run."""

from typing import Any

from rich.console import Console

from quantum_transforms.report import wording
from quantum_transforms.report.terminal import cut, say
from quantum_transforms.store.findings import read_findings
from quantum_transforms.store.run_folder import CONTROL_FILES, FINDINGS, REPORT, RunFolder

_MOST_FINDINGS, _MOST_OTHERS = 12, 3


def print_hunt_summary(folder: RunFolder, summary: dict[str, Any], console: Console) -> None:
    hunt = summary["differential"]
    say(console, wording.hunt_sentence(summary), "bold red" if hunt["new"] else "green")
    new = [finding for finding in read_findings(folder) if finding["id"] in hunt["new"]]
    for line in cut([wording.finding_title(finding) for finding in new], _MOST_FINDINGS):
        say(console, f"  {line}")
    if hunt["gone"]:
        say(
            console,
            f"Gone since the baseline, or not reached by these programs: {len(hunt['gone'])}",
        )
    for line in cut([wording.finding_title(finding) for finding in hunt["gone"]], _MOST_OTHERS):
        say(console, f"  {line}")
    if hunt["programs_unexamined"]:
        say(
            console,
            f"{wording.counted(hunt['programs_unexamined'], 'program')} could not be examined:",
        )
        records = (
            r
            for r in folder.records(CONTROL_FILES)
            if not all(b["route"] for b in r["branches"][1:]) or not r["branches"]
        )
        lines = sorted(
            f"{record['test']['case_id']}: {record['assert']['message']}" for record in records
        )
        for line in cut(lines, _MOST_OTHERS):
            say(console, f"  ERROR {line}")
    say(console, f"Findings: {folder.file(FINDINGS)}")
    say(console, f"Report: {folder.file(REPORT)}")
