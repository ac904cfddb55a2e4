"""JUnit XML, for the test view of a CI service."""

import re
from collections import Counter
from xml.etree import ElementTree

from quantum_transforms.report import wording
from quantum_transforms.report.stored import StoredRun
from quantum_transforms.verdicts.status import Status

_Case = tuple[str, str, str | None, str]
"""Its class, its name, `failure`, `error`, `skipped` or None, and a message."""

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RESULT_OF = {Status.CONTROL_DISSENT: "failure", Status.SURVIVED: "failure", Status.ERROR: "error"}


def mutation_junit(run: StoredRun) -> str:
    """A case for each control and each survivor, and one for the kills of each program."""
    cases: dict[str, list[_Case]] = {"controls": [], "mutants": []}
    for record in [*run.controls, *run.mutants]:
        result, is_mutant = _RESULT_OF.get(record.status), record.mut.applied
        if result or not is_mutant:
            change = f"{wording.change_of(record)}. " if record.mut.operator else ""
            test = record.test
            case = (
                test.program or "grover",
                test.case_id,
                result,
                change + record.verdict.message,
            )
            cases["mutants" if is_mutant else "controls"].append(case)
    totals = run.summary["by_kind"].values()
    if unlisted := sum(each["survived"] + each["errors"] for each in totals) - len(
        cases["mutants"]
    ):
        cases["mutants"].append(
            (
                "run",
                "more survivors and errors",
                "failure",
                f"{unlisted:,} more are in the Avro records.",
            )
        )
    for program, total in run.summary["by_program"].items():
        cases["mutants"].append(
            (program, "killed mutants", None if total["killed"] else "skipped", "None was killed.")
        )
    return _document(run, cases)


def differential_junit(run: StoredRun) -> str:
    """A case for each finding, skipped if the baseline has it, and one for the programs."""
    differential = run.summary["differential"]
    cases: list[_Case] = [
        (
            each["branch"],
            each["id"],
            "failure" if each["id"] in differential["new"] else "skipped",
            wording.finding_title(each),
        )
        for each in run.findings
    ]
    missed = differential["programs_unexamined"]
    cases.append(
        (
            "run",
            "every program was examined",
            "error" if missed else None,
            f"{missed} could not be.",
        )
    )
    return _document(run, {"findings": cases})


def _document(run: StoredRun, suites: dict[str, list[_Case]]) -> str:
    root = ElementTree.Element("testsuites", name=run.summary["run_id"])
    for name, cases in suites.items():
        results = Counter(result for _, _, result, _ in cases)
        counts = {
            "tests": len(cases),
            "failures": results["failure"],
            "errors": results["error"],
            "skipped": results["skipped"],
        }
        suite = ElementTree.SubElement(
            root, "testsuite", {"name": name} | {key: str(n) for key, n in counts.items()}
        )
        for group, label, result, message in cases:
            case = ElementTree.SubElement(suite, "testcase", classname=group, name=label)
            if result:
                # Some services show the attribute, and GitLab shows only the text.
                ElementTree.SubElement(case, result, message=message).text = message
    return _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode")) + "\n"
