"""The summary at the end of a differential run."""

from rich.console import Console

from quantum_transforms.records.summary import Summary
from quantum_transforms.report import wording
from quantum_transforms.report.terminal import cut, say
from quantum_transforms.store.findings import read_findings
from quantum_transforms.store.run_folder import CONTROL_FILES, FINDINGS, REPORT, RunFolder

_MOST_FINDINGS, _MOST_OTHERS = 12, 3


def print_differential_summary(folder: RunFolder, summary: Summary, console: Console) -> None:
    found = summary["differential"]
    say(console, wording.findings_sentence(summary), "bold red" if found["new"] else "green")
    new = [finding for finding in read_findings(folder) if finding["id"] in found["new"]]
    for line in cut([wording.finding_title(finding) for finding in new], _MOST_FINDINGS):
        say(console, f"  {line}")
    if found["gone"]:
        say(
            console,
            f"Gone since the baseline, or not reached by these programs: {len(found['gone'])}",
        )
    for line in cut([wording.finding_title(finding) for finding in found["gone"]], _MOST_OTHERS):
        say(console, f"  {line}")
    if found["programs_unexamined"]:
        say(
            console,
            f"{wording.counted(found['programs_unexamined'], 'program')} could not be examined:",
        )
        records = (
            r
            for r in folder.verdicts(CONTROL_FILES)
            if not all(b.route for b in r.verdict.branches[1:]) or not r.verdict.branches
        )
        lines = sorted(f"{record.test.case_id}: {record.verdict.message}" for record in records)
        for line in cut(lines, _MOST_OTHERS):
            say(console, f"  ERROR {line}")
    say(console, f"Findings: {folder.file(FINDINGS)}")
    say(console, f"Report: {folder.file(REPORT)}")
