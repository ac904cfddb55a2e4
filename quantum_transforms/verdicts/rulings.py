"""The verdict on a control, and on a config mutant."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.histogram import SAME, Histogram
from quantum_transforms.engine.results import (
    DIFFERS,
    FAILS_ASSERTION,
    KEPT,
    MISFITS,
    OTHER_TOP,
    TOO_CLOSE_TO_CALL,
)
from quantum_transforms.engine.standard import Terms, counts_fit
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.answers import Answer, Resample, most_precise, voters
from quantum_transforms.verdicts.consensus import distributions_differ, majority
from quantum_transforms.verdicts.expectation import (
    describe_miss,
    describe_top,
    expectation,
    is_met,
    is_single_top,
)
from quantum_transforms.verdicts.names import listing
from quantum_transforms.verdicts.observation import observe_exact, observe_samples
from quantum_transforms.verdicts.oracles import ORACLES, Oracle, oracles_killing
from quantum_transforms.verdicts.top_outcome import tops_differ

KEPT_OF_CONTROL = 4096


class Ruling(NamedTuple):
    """A record without its labels. It holds only JSON values."""

    verdict: str
    status: str
    message: str
    majority: str | None = None
    dissenters: Sequence[str] = ()
    branches: Sequence[dict[str, Any]] = ()
    distance: float | None = None
    oracles: Sequence[str] = ()
    reason: str | None = None


class Hearing(NamedTuple):
    """One row as it was run, with each branch's answer in the order of `--branches`."""

    row: Row
    shots: int
    answers: Sequence[Answer]
    resample: Resample


def error_ruling(message: str) -> Ruling:
    return Ruling(names.ERROR, names.ERRED, message)


def _convene(hearing: Hearing, kept: int) -> tuple[Ruling, Answer | None]:
    """The consensus alone; and if all agree, the answer that stands for them."""
    branches = [answer.as_record(kept) for answer in hearing.answers]
    broken = [a for a in hearing.answers if a.status in (names.FAILED, names.TIMED_OUT)]
    voting = voters(hearing.answers)
    if broken or not voting:
        causes = " ".join(f"{each.name}: {each.message}" for each in broken or hearing.answers)
        opening = "A branch failed." if broken else "No branch could run it."
        return error_ruling(f"{opening} {causes}")._replace(branches=branches), None
    # Each branch builds its own search, and noise on different gates gives different numbers.
    by_top = hearing.row.grover is not None and hearing.row.noise.model != "none"
    group = majority(voting, hearing.resample, by_top=by_top)
    leader = most_precise(group) if group else None
    top = leader.histogram.top() if leader else None
    if leader and len(group) == len(voting):
        message = f"{_who(hearing)} {describe_top(leader.histogram)}.{_abstentions(hearing)}"
        return Ruling(names.PASS, names.CONTROL, message, top, (), branches), leader
    dissenters = [answer for answer in voting if not any(answer is member for member in group)]
    message = _describe_dissent(dissenters, group) + _abstentions(hearing)
    dissenting = [answer.name for answer in dissenters]
    return Ruling(names.DISAGREE, names.CONTROL_DISSENT, message, top, dissenting, branches), None


def _who(hearing: Hearing) -> str:
    voting = [answer.name for answer in voters(hearing.answers)]
    if len(voting) == 1:
        return f"This rests on a single voter: only {voting[0]} ran it, and gives"
    return f"{'All branches' if len(voting) == len(hearing.answers) else listing(voting)} agree on"


def _abstentions(hearing: Hearing) -> str:
    abstaining = (answer for answer in hearing.answers if answer.status == names.UNSUPPORTED)
    return "".join(f" {answer.name} abstains: {answer.message}" for answer in abstaining)


def _describe_dissent(dissenters: list[Answer], group: list[Answer]) -> str:
    first = most_precise(group or dissenters)
    views = "; ".join(
        f"{answer.name} gives {describe_top(answer.histogram)}"
        + (
            f", at distance {answer.histogram.distance(first.histogram):.3g}"
            * (answer is not first)
        )
        for answer in dissenters
    )
    if not group:
        return f"The branches disagree, and there is no majority: {views}."
    return (
        f"{listing([a.name for a in group])} agree on {describe_top(first.histogram)}, but {views}."
    )


def rule_control(hearing: Hearing, exact: Callable[[Answer], Histogram | None]) -> Ruling:
    """`exact` gives our engine's distribution for what a branch could only sample, if it can."""
    ruling, leader = _convene(hearing, KEPT_OF_CONTROL)
    expected = expectation(hearing.row.expected)
    if not leader or expected is None:
        return ruling
    if is_met(expected, leader, hearing.shots, hearing.resample):
        # Shots cannot tell a near miss or a tie from a hit.
        if leader.probabilities or not (probabilities := exact(leader)):
            return ruling
        leader = leader._replace(probabilities=probabilities)
        if is_met(expected, leader, hearing.shots, hearing.resample):
            return ruling
    message = f"{_who(hearing)} {describe_miss(expected, leader.histogram)}.{_abstentions(hearing)}"
    return ruling._replace(verdict=names.FAIL, status=names.CONTROL_DISSENT, message=message)


def rule_config_mutant(mutant: Hearing, control: Hearing, terms: Terms, oracle: str) -> Ruling:
    """`control` has passed. `terms` are those of the mutant."""
    ruling, leader = _convene(mutant, KEPT)
    if ruling.verdict == names.DISAGREE:
        return ruling._replace(status=names.KILLED, oracles=["distribution", "top", "exact"])
    if not leader:
        return ruling
    standard = most_precise(voters(control.answers))
    distance = None
    if leader.probabilities and standard.probabilities:
        distance = round(leader.probabilities.distance(standard.probabilities), 9)
    ruling = ruling._replace(distance=distance)
    if mutant.shots == control.shots and distance is not None and distance < SAME:
        if (mutant.row.inputs or mutant.row.parameters) and mutant.row.noise != control.row.noise:
            message = "Survived: this row's input does not show it. Another input may."
            return ruling._replace(status=names.SURVIVED, message=message, reason=names.UNKNOWN)
        message = "Equivalent: it has the control's distribution and shots." + _abstentions(mutant)
        return ruling._replace(status=names.EQUIVALENT, message=message)
    judge = ORACLES[oracle if terms.expected is None else "expected"]
    if mutant.shots != control.shots:
        first = voters(mutant.answers)[0]
        leader = first._replace(probabilities=None)
        flags, who = (
            _flags_of_shots(leader, standard, terms, control.resample),
            f"The {mutant.shots} shots of {first.name} give",
        )
    else:
        flags, who = _flags(mutant, leader, control, standard, terms, judge), _who(mutant)
    ruling = ruling._replace(oracles=oracles_killing(flags))
    return _decide(ruling, flags, who, leader, terms, judge, _abstentions(mutant))


def _decide(
    ruling: Ruling, flags: int, who: str, leader: Answer, terms: Terms, judge: Oracle, ending: str
) -> Ruling:
    apart = "an unknown distance" if ruling.distance is None else f"distance {ruling.distance:.3g}"
    if not flags & judge.flags:
        spared = judge.spared.format(standard="control")
        top = describe_top(leader.histogram)
        message = f"Survived at {apart} from its control: {spared}. {who} {top}."
        on_shots = judge is ORACLES["distribution"] or isinstance(terms.expected, Histogram)
        reason = (
            names.TOO_FEW_SHOTS if on_shots or flags & TOO_CLOSE_TO_CALL else names.WEAK_ASSERTION
        )
        is_shown = bool(oracles_killing(flags))
        reason = names.UNKNOWN if ruling.distance is None and not is_shown else reason
        return ruling._replace(status=names.SURVIVED, message=message + ending, reason=reason)
    if terms.expected is None:
        message = f"Killed at {apart}: {judge.killed.format(standard='control')}."
    else:
        message = f"{who} {describe_miss(terms.expected, leader.histogram)}."
    return ruling._replace(verdict=names.FAIL, status=names.KILLED, message=message + ending)


def _flags(
    mutant: Hearing, leader: Answer, control: Hearing, standard: Answer, terms: Terms, judge: Oracle
) -> int:
    if leader.histogram.width != standard.histogram.width:
        return DIFFERS | MISFITS | OTHER_TOP | FAILS_ASSERTION * (terms.expected is not None)
    if leader.probabilities and standard.probabilities:
        seen = observe_exact(standard.probabilities, leader.probabilities, terms, 0, "")
    else:
        seen = observe_samples(
            standard,
            leader,
            terms,
            lambda answer, n: (mutant if answer is leader else control).resample(answer, n),
            judge.flags,
        )
    return int(seen.trials.flags[0])


def _flags_of_shots(shots: Answer, standard: Answer, terms: Terms, resample: Resample) -> int:
    """For a mutant that differs only in its shots, and is judged on them."""
    counts = shots.histogram
    flags = MISFITS * distributions_differ(standard, shots, terms.alpha)
    as_drawn = shots._replace(probabilities=counts)
    flags |= OTHER_TOP * bool(tops_differ(standard, as_drawn, terms.alpha, resample))
    if isinstance(terms.expected, str):
        flags |= FAILS_ASSERTION * (not is_single_top(terms.expected, counts))
    elif terms.expected is not None and flags & MISFITS:
        flags |= FAILS_ASSERTION * (not counts_fit(terms.expected, counts, terms.alpha))
    return flags
