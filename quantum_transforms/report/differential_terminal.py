"""The summary at the end of a differential run."""

from rich.console import Console

from quantum_transforms.branches.compilers.protocol import PASS
from quantum_transforms.errors import listing
from quantum_transforms.records.finding import FaultKind
from quantum_transforms.records.summary import Summary
from quantum_transforms.report import wording
from quantum_transforms.report.routes import route_results, trials_that_test
from quantum_transforms.report.terminal import cut, say
from quantum_transforms.report.trust import differential_trust
from quantum_transforms.store.findings import read_findings
from quantum_transforms.store.run_folder import CONTROL_FILES, FINDINGS, REPORT, RunFolder

_MOST_FINDINGS, _MOST_REFUSALS, _MOST_OTHERS = 20, 6, 3


def print_differential_summary(folder: RunFolder, summary: Summary, console: Console) -> None:
    found = summary["differential"]
    say(console, wording.findings_sentence(summary), "bold red" if found["new"] else "green")
    new = [finding for finding in read_findings(folder) if finding["id"] in found["new"]]
    refused = [finding for finding in new if finding["kind"] == FaultKind.REFUSED]
    for line in cut(
        [wording.finding_title(each) for each in new if each not in refused], _MOST_FINDINGS
    ):
        say(console, f"  {line}")
    if refused:
        say(console, "Refused with an error, which often means that a feature is not supported:")
    # What a shrunk program still has need not be what was refused, so the error stands beside it.
    errors = [
        f"{wording.finding_title(each)}. {wording.clipped(str(each['observed']), 120)}"
        for each in refused
    ]
    for line in cut(errors, _MOST_REFUSALS):
        say(console, f"  {line}")
    _print_trials(summary, console)
    if found["gone"]:
        say(
            console,
            f"Gone since the baseline, or not reached by these programs: {len(found['gone'])}",
        )
    for line in cut([wording.finding_title(finding) for finding in found["gone"]], _MOST_OTHERS):
        say(console, f"  {line}")
    programs = list(folder.verdicts(CONTROL_FILES))
    for cause in differential_trust(summary, programs, route_results(programs)).causes:
        say(console, cause)
    unexamined = (
        f"{each.test.case_id}: {each.verdict.message}"
        for each in programs
        if not each.verdict.branches or not all(b.route for b in each.verdict.branches[1:])
    )
    for line in cut(sorted(unexamined), _MOST_OTHERS):
        say(console, f"  ERROR {line}")
    say(console, f"Findings: {folder.file(FINDINGS)}")
    say(console, f"Report: {folder.file(REPORT)}")


def _print_trials(summary: Summary, console: Console) -> None:
    """That nothing was found says little of a chosen pass which seldom did anything."""
    if not {"routes", "passes"} & summary["options"].keys():
        return
    passes = {name: n for name, n in summary["by_route"].items() if f"/{PASS}" in name}
    tested = {name: trials_that_test(trials) for name, trials in passes.items()}
    for name in passes if len(passes) <= _MOST_REFUSALS else ():
        say(console, f"{name} changed {tested[name]:,} of {sum(passes[name].values()):,} circuits.")
    if untested := [name for name, count in tested.items() if not count]:
        say(
            console,
            f"Not tested, since they declined or left alone every circuit: {listing(untested)}.",
        )
