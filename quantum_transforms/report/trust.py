"""Whether a run can be trusted and, if not, who went wrong, why, and what to do about it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from quantum_transforms.errors import listing
from quantum_transforms.records.record import Record
from quantum_transforms.records.summary import Summary, is_of_source, is_trustworthy
from quantum_transforms.report.routes import RouteResults, idle_branches, routes_that_ran
from quantum_transforms.report.wording import clipped, counted
from quantum_transforms.verdicts.status import Status, VerdictKind

YES, IN_PART, NO = "Yes", "Only in part", "No"


class Trust(NamedTuple):
    answer: str
    causes: list[str]
    steps: list[str]


def mutation_trust(summary: Summary, controls: Sequence[Record]) -> Trust:
    if is_trustworthy(summary):
        return Trust(YES, [], [])
    causes, steps = [], []
    overrides = [f"{b}:{column}={value}" for b, column, value in summary["options"]["override"]]
    dissents = Counter(name for each in controls for name in each.verdict.dissenters)
    for name, count in dissents.most_common():
        causes.append(f"{name} disagrees with the other frameworks on {counted(count, 'control')}.")
    if overrides:
        causes.append(f"This run was broken on purpose, with --override {listing(overrides)}.")
        steps.append("Run again without --override, to get a score.")
    elif dissents:
        steps.append(
            "To see which framework is wrong, give the program to `quantum-transforms differential "
            "--programs`. Then leave that one out of --branches."
        )
    kinds = Counter(each.verdict.kind for each in controls)
    if (failed := kinds[VerdictKind.FAIL]) and is_of_source(summary):
        causes.append(f"Some tests of {counted(failed, 'file')} fail when they run on their own.")
        steps.append("Make those tests able to run on their own, or deselect them.")
    elif failed:
        causes.append(f"{counted(failed, 'control')} did not give what test.expected says.")
        steps.append("Correct the program, or its test.expected, which has c[0] leftmost.")
    if errors := summary["mutation"]["errors"]:
        of_controls = kinds[VerdictKind.ERROR]
        counts = {"control": of_controls, "mutant": errors - of_controls}
        who = listing([counted(count, noun) for noun, count in counts.items() if count])
        causes.append(f"{who} ended in an error.")
        steps.append("Mend what each error names, and run again.")
    top = summary["mutation"]
    has_score = top["killed"] + top["survived"] + top["equivalent"] > 0
    is_partial = has_score or (top["controls_passed"] and not top["mutants"])
    return Trust(IN_PART if is_partial else NO, causes, steps)


def differential_trust(
    summary: Summary, programs: Sequence[Record], routes: Sequence[RouteResults]
) -> Trust:
    causes, steps = [], []
    for name, why in idle_branches(summary, routes).items():
        causes.append(f"{name} ran no program, so it was not tested: {clipped(why)}")
        steps.append(f"To test {name}, give it programs that it can run.")
    if unexamined := summary["differential"]["programs_unexamined"]:
        causes.append(f"{counted(unexamined, 'program')} could not be examined.")
        steps.append("Mend the programs that ended in an error without a finding.")
    answer = NO if not any(each.ran for each in routes) else IN_PART if causes else YES
    return Trust(answer, [_coverage(programs, routes), *causes], steps)


def _coverage(programs: Sequence[Record], routes: Sequence[RouteResults]) -> str:
    """A program that passed may have run on few routes, so that is said in the same breath."""
    passed = [routes_that_ran(each) for each in programs if each.status is Status.CONTROL]
    ran = sum(each.ran > 0 for each in routes)
    sentence = f"{ran:,} of {counted(len(routes), 'route')} ran at least one program. "
    sentence += f"{len(passed):,} of {counted(len(programs), 'program')} came out right "
    sentence += "on every route that ran them"
    if passed:
        span = " to ".join(map(str, sorted({min(passed), max(passed)})))
        sentence += f", which was {span} for each"
    return f"{sentence}."
