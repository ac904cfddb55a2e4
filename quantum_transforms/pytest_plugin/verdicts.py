"""What a judgement means: the mutant's status, and for a survivor the reason."""

from collections.abc import Sequence

from quantum_transforms.errors import listing
from quantum_transforms.mutation.source.module import Function
from quantum_transforms.mutation.source.references import is_constant
from quantum_transforms.pytest_plugin.baseline import Profile
from quantum_transforms.pytest_plugin.judging import Judgement
from quantum_transforms.pytest_plugin.messages import Mutant, Result
from quantum_transforms.pytest_plugin.targets import Target
from quantum_transforms.report.wording import counted
from quantum_transforms.verdicts.status import Reason, Status, VerdictKind
from quantum_transforms.verdicts.verdict import Verdict, excluded_by


def control_verdict(profiles: Sequence[Profile]) -> Verdict:
    """Of the tests that reach a file, or one line of it."""
    if broken := [each for each in profiles if each.failure]:
        names = listing([each.turn.test.nodeid for each in broken], most=2)
        message = (
            f"{names} passed in your session, but not in a worker, on unmutated code: "
            f"{broken[0].failure}. Make it able to run beside other tests, or deselect it."
        )
        return Verdict(VerdictKind.FAIL, Status.CONTROL_DISSENT, message)
    message = f"{counted(len(profiles), 'test')} reached its mutants' lines, and passed unmutated."
    message = message if profiles else "No test reaches the lines of its mutants."
    return Verdict(VerdictKind.PASS, Status.CONTROL, message)


def mutant_verdict(
    target: Target, mutant: Mutant, judgement: Judgement, profiles: Sequence[Profile]
) -> Verdict:
    """`profiles` are those of the tests that reach it."""
    if judgement.result.is_kill:
        message = f"Killed by {judgement.test}: {judgement.message}"
        return Verdict(VerdictKind.FAIL, Status.KILLED, message)
    if (control := control_verdict(profiles)).status is not Status.CONTROL:
        return excluded_by(control)
    if judgement.result is Result.CRASHED:
        message = f"Not scored, since no check failed: {judgement.test} only crashed."
        return Verdict(VerdictKind.FAIL, Status.UNVIABLE, f"{message} {judgement.message}")
    if _is_equivalent(target, mutant, judgement):
        message = "Equivalent: its function always builds one circuit, and that acts the same."
        return Verdict(VerdictKind.PASS, Status.EQUIVALENT, message, distance=0.0)
    reason, why = _why_it_lives(judgement)
    distance = judgement.difference.distance
    return Verdict(
        VerdictKind.PASS, Status.SURVIVED, f"Survived: {why}.", distance=distance, reason=reason
    )


def _is_equivalent(target: Target, mutant: Mutant, judgement: Judgement) -> bool:
    change = judgement.difference
    # An edit that leaves no trace in the circuit may have gone somewhere else.
    is_seen = change.is_whole and not change.is_identical
    if change.differs is not False or not is_seen or judgement.unsteady_test:
        return False
    functions = (node for node in target.module.nodes if isinstance(node, Function))
    function = next((each for each in functions if each.lineno == mutant.edit.function_line), None)
    return function is not None and is_constant(target.module, function)


def _why_it_lives(judgement: Judgement) -> tuple[Reason, str]:
    change, test = judgement.difference, judgement.seen_by
    if judgement.result is Result.NOT_REACHED:
        return Reason.NOT_REACHED, "no test runs this line"
    if judgement.unsteady_test:
        return Reason.TOO_FEW_SHOTS, f"{judgement.unsteady_test} fails on it, but not reliably"
    if change.differs is None:
        return Reason.UNKNOWN, "the tests pass, and their circuits could not be compared"
    if not change.differs:
        return Reason.NOT_REACHED, "the circuits that the tests build act the same"
    how = (
        "changes" if change.distance is None else f"changes by {change.distance:.3g} (of at most 1)"
    )
    how += ", in its global phase alone" if change.is_only_phase else ""
    return Reason.WEAK_ASSERTION, f"the circuit {how}, and {test or 'each test'} still passes"
