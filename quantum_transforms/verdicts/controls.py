"""The verdict on a control: do the branches agree, and on what the user expects?"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from quantum_transforms.branches.answers import (
    KEPT_OF_CONTROL,
    Answer,
    BranchStatus,
    Resample,
    most_precise,
    voters,
)
from quantum_transforms.cases.row import Row
from quantum_transforms.errors import listing
from quantum_transforms.stats.distribution import Distribution, first_ruled_out
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.verdicts.consensus import majority
from quantum_transforms.verdicts.expectation import describe_miss, describe_top, expectation, is_met
from quantum_transforms.verdicts.status import Status, VerdictKind
from quantum_transforms.verdicts.verdict import Verdict, error_verdict


class RowResults(NamedTuple):
    """One row as it was run, with each branch's answer in the order of `--branches`."""

    row: Row
    shots: int
    answers: Sequence[Answer]
    resample: Resample
    exact: Distribution | None = None
    """Our engine's, for a circuit whose branches can at best draw a few shots."""
    misfits: Sequence[str] = ()
    """The branches whose answers do not fit it."""

    def who_gives(self) -> str:
        """The start of a sentence that ends in an outcome."""
        voting = [answer.name for answer in voters(self.answers)]
        if len(voting) == 1:
            return f"This rests on a single voter: only {voting[0]} ran it, and gives"
        who = "All branches" if len(voting) == len(self.answers) else listing(voting)
        return f"{who} agree on"

    def abstentions(self) -> str:
        """A sentence for each, to end a message with."""
        abstaining = (each for each in self.answers if each.status is BranchStatus.UNSUPPORTED)
        return "".join(f" {answer.name} abstains: {answer.message}" for answer in abstaining)


def judge_control(results: RowResults, exact: Callable[[Answer], Histogram | None]) -> Verdict:
    """`exact` gives our engine's distribution for what a branch could only sample, if it can."""
    verdict, leader = judge_consensus(results, KEPT_OF_CONTROL)
    expected = expectation(results.row.expected)
    if not leader or expected is None:
        return verdict
    is_passed = None
    if isinstance(expected, str) and results.exact:
        is_passed = results.exact.leads(expected)
        if is_passed:
            return verdict._replace(majority=expected)
    if is_passed is None:
        is_passed = is_met(expected, leader, results.shots, results.resample)
    # Shots cannot tell a near miss or a tie from a hit.
    if is_passed is not False and not leader.probabilities and (probabilities := exact(leader)):
        leader = leader._replace(probabilities=probabilities)
        is_passed = is_met(expected, leader, results.shots, results.resample)
    if is_passed:
        return verdict
    if is_passed is None:
        message = (
            f"Its outcomes cannot be listed, and its shots cannot tell whether {expected} is the "
            "single most likely outcome. Give it more shots, or expect a distribution."
        )
        return error_verdict(message, verdict.branches)
    miss = describe_miss(expected, leader.histogram)
    message = f"{results.who_gives()} {miss}.{results.abstentions()}"
    return verdict._replace(kind=VerdictKind.FAIL, status=Status.CONTROL_DISSENT, message=message)


def judge_consensus(results: RowResults, kept: int) -> tuple[Verdict, Answer | None]:
    """The verdict by agreement alone; and if all agree, the answer that stands for them.

    The verdict keeps that many outcomes of each answer.
    """
    branches = [answer.summary(kept) for answer in results.answers]
    broken = [answer for answer in results.answers if answer.status.is_failure]
    voting = voters(results.answers)
    if broken or not voting:
        causes = " ".join(f"{each.name}: {each.message}" for each in broken or results.answers)
        opening = "A branch failed." if broken else "No branch could run it."
        return error_verdict(f"{opening} {causes}", branches), None
    if results.exact and results.misfits:
        message = _describe_misfits(results, results.exact) + results.abstentions()
        names = tuple(results.misfits)
        dissent = Verdict(VerdictKind.DISAGREE, Status.CONTROL_DISSENT, message, None, names)
        return dissent._replace(branches=branches), None
    group = majority(voting, results.resample, by_top=results.row.is_noisy_search)
    leader = most_precise(group) if group else None
    top = leader.histogram.top() if leader else None
    if leader and len(group) == len(voting):
        if listed := results.exact.listed() if results.exact else None:
            leader, top = leader._replace(probabilities=listed), listed.top()
        found = describe_top(leader.histogram)
        if results.exact and not listed:
            found, top = "shots that fit its exact distribution, which is too large to list", None
        message = f"{results.who_gives()} {found}.{results.abstentions()}"
        return Verdict(VerdictKind.PASS, Status.CONTROL, message, top, branches=branches), leader
    dissenters = [answer for answer in voting if not any(answer is member for member in group)]
    message = _describe_dissent(dissenters, group) + results.abstentions()
    names = tuple(answer.name for answer in dissenters)
    return Verdict(
        VerdictKind.DISAGREE, Status.CONTROL_DISSENT, message, top, names, branches
    ), None


def _describe_dissent(dissenters: list[Answer], group: list[Answer]) -> str:
    first = most_precise(group or dissenters)
    views = []
    for answer in dissenters:
        view = f"{answer.name} gives {describe_top(answer.histogram)}"
        if answer is not first:
            view += f", at distance {answer.histogram.distance(first.histogram):.3g}"
        views.append(view)
    if not group:
        return f"The branches disagree, and there is no majority: {'; '.join(views)}."
    agreeing = listing([answer.name for answer in group])
    return f"{agreeing} agree on {describe_top(first.histogram)}, but {'; '.join(views)}."


def _describe_misfits(results: RowResults, exact: Distribution) -> str:
    views = []
    for answer in voters(results.answers):
        if answer.name not in results.misfits:
            views.append(f"{answer.name} fits it")
        elif witness := first_ruled_out(exact, answer.histogram):
            views.append(f"{answer.name} gives {witness}, which it rules out")
        else:
            views.append(f"{answer.name} does not fit it")
    return f"The branches are held against our engine's exact distribution: {'; '.join(views)}."
