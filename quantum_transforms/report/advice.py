"""What to do next: about a whole run, and about one survivor."""

import ast
from collections.abc import Sequence
from functools import lru_cache

from quantum_transforms.errors import listing
from quantum_transforms.records.record import Record
from quantum_transforms.records.summary import Summary, is_of_source
from quantum_transforms.records.tally import Kind
from quantum_transforms.report.comparison import LONGEST_PLAIN_OUTCOME, Comparison
from quantum_transforms.report.wording import counted
from quantum_transforms.store.run_folder import SUGGESTIONS
from quantum_transforms.verdicts.oracles.table import EXPECTED, ORACLES
from quantum_transforms.verdicts.status import Reason

_REMEDIES = {
    Reason.NOT_REACHED: "no tested input shows them. Test more inputs.",
    Reason.WEAK_ASSERTION: "the assertion is too weak. Assert the whole distribution.",
    Reason.TOO_FEW_SHOTS: "the shots are too few. A survivor says how many would do, or else "
    "that no number is known to.",
    Reason.UNKNOWN: "no exact distribution or proof settles them, so they may be equivalent.",
}
_REMEDIES_IN_SOURCE = {
    Reason.NOT_REACHED: "no test runs their line, or none with arguments that show them. Add one.",
    Reason.WEAK_ASSERTION: "the circuit changes, and no test notices. Check more of its result.",
    Reason.TOO_FEW_SHOTS: "a test fails on them only at times. Give it more shots, or a seed.",
    Reason.UNKNOWN: "their circuits could not be compared, so they may be equivalent.",
}
_LOOK_YOURSELF = "Read the change. If it could matter, write a test for it."


def next_steps(summary: Summary, controls: Sequence[Record], first: Sequence[str]) -> list[str]:
    """The `first` are those that would make the run trustworthy."""
    top, reasons = summary["mutation"], summary["survivors_by_reason"]
    steps = [*first, *filter(None, [advice_on_rows(summary)])]
    remedies = _REMEDIES_IN_SOURCE if is_of_source(summary) else _REMEDIES
    for reason in sorted(reasons, key=lambda reason: -reasons[reason]):
        steps.append(f"{counted(reasons[reason], 'survivor')}: {remedies[Reason(reason)]}")
    oracle = ORACLES.get(top["oracle"])
    # A config mutant is judged by its row's test.expected under any oracle.
    is_scored = top["adjusted_score"] is not None and top["kind"] == Kind.GATE
    if oracle and not oracle.needs_expected and is_scored:
        has_expected = any(each.test.expected for each in controls)
        own = "Run" if has_expected else "List your tests in a --matrix, with test.expected. Run"
        steps.append(f"{own} with --oracle expected to score your own assertions.")
    if steps or top["killed"]:
        return steps or ["Nothing: no mutant that a test could kill has survived."]
    return ["No mutant was scored that a test could kill. Try other operators, or more code."]


def advice_on_rows(summary: Summary) -> str:
    """What to add to the matrix, and what could go."""
    suites = summary.get("suites", ())
    advice = []
    if rows := sum(suite["suggested_rows"] for suite in suites):
        covered = counted(sum(suite["survivors_with_suggestion"] for suite in suites), "survivor")
        advice.append(f"{SUGGESTIONS} has {counted(rows, 'row')} to kill {covered}.")
    several = [suite for suite in suites if len(suite["tests"]) > 1]
    if idle := [test for suite in several for test in suite["tests_without_own_kills"]]:
        kept = sum(len(suite["smallest_subset"]) for suite in several)
        total = sum(len(suite["tests"]) for suite in several)
        advice.append(
            f"These rows kill only what others kill too: {listing(idle)}. "
            f"{kept} of the {total} rows would give the same score."
        )
    return " ".join(advice)


def remedy_in_circuit(survivor: Record, comparison: Comparison | None, oracle: str) -> str:
    """What would kill a mutant of a circuit."""
    verdict = survivor.verdict
    if verdict.shots_needed:
        return f"Run the test with {verdict.shots_needed:,} shots."
    if verdict.suggested_test:
        rest = ", and the right distribution as its test.expected" * (oracle == EXPECTED)
        return f"Add a row with {verdict.suggested_test}{rest}."
    if verdict.reason is Reason.NOT_REACHED:
        return "Add a row with that input, and check its whole distribution."
    if verdict.reason is Reason.WEAK_ASSERTION and comparison:
        outcome, control, mutant = comparison.rows[0]
        outcome = outcome if len(outcome) <= LONGEST_PLAIN_OUTCOME else "the first outcome below"
        return f"Check the probability of {outcome}: it should be {control}, and not {mutant}."
    if verdict.reason is Reason.WEAK_ASSERTION:
        return "Check the whole distribution."
    if verdict.reason is Reason.TOO_FEW_SHOTS:
        return "No number of shots is known to be enough. Compare exact probabilities."
    return _LOOK_YOURSELF


def remedy_in_source(survivor: Record, source: str) -> str:
    """What would kill a mutant of a Python file, whose text is the `source`."""
    verdict, line = survivor.verdict, survivor.mut.line or 0
    around = [name for first, last, name in _functions(source) if first <= line <= last]
    code = f"{around[-1]}()" if around else "this code"
    if verdict.reason is Reason.NOT_REACHED and verdict.distance is None:
        return f"Add a test that calls {code} so that line {line} runs."
    if verdict.reason is Reason.NOT_REACHED:
        return f"Test {code} with other arguments. If none changes its circuit, it is harmless."
    if verdict.reason is Reason.WEAK_ASSERTION:
        return (
            f"Compare the whole matrix of the circuit from {code} with a known one. If it "
            "measures or is too wide, check it on inputs other than zeros, superpositions too."
        )
    if verdict.reason is Reason.TOO_FEW_SHOTS:
        return "Give that test more shots, or compare exact probabilities."
    return _LOOK_YOURSELF


@lru_cache(maxsize=256)
def _functions(source: str) -> list[tuple[int, int, str]]:
    """The first line, last line and name of each. An inner one comes after those around it."""
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:
        # The run may be from a later Python than the one that builds its report.
        return []
    functions = (each for each in nodes if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef))
    return [(each.lineno, each.end_lineno or 0, each.name) for each in functions]
