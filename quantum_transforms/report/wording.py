"""The sentences that every kind of report shares."""

import re
from collections.abc import Iterable
from typing import Any

from quantum_transforms.store.run_folder import SUGGESTIONS
from quantum_transforms.store.summary import headline_score, is_trustworthy
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.names import listing

ONLY_ON_REQUEST = (
    "For verdicts.csv and mutation-report.json of so large a run: quantum-transforms report RUN"
)

_REMEDIES = {
    names.NOT_REACHED: "no test reaches them. Test more inputs.",
    names.WEAK_ASSERTION: "the assertion is too weak. Assert the whole distribution.",
    names.TOO_FEW_SHOTS: "too few shots. Each says how many would do.",
    names.UNKNOWN: "no exact distribution, so they may be equivalent.",
}


def percent(rate: float | None) -> str:
    """Never rounds up to 100%, or down to 0%, what is not."""
    if rate is None:
        return "n/a"
    return f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_interval(total: dict[str, Any], rate: str) -> str:
    """A rate; of a sample, its estimate for all mutants."""
    if not (interval := total.get(f"estimated_{rate}_interval")):
        return percent(total[rate])
    return (
        f"{percent(total[f'estimated_{rate}'])} ({percent(interval[0])} to {percent(interval[1])})"
    )


def trust_sentence(summary: dict[str, Any]) -> str:
    top = summary["mutation"]
    sentence = f"{top['controls_passed']:,} of {counted(top['controls'], 'control')} passed"
    if is_trustworthy(summary):
        audited = summary["audited_mutants"]
        by = f" {counted(audited, 'mutant')} audited on {summary['options']['mutated_branch']}."
        return f"{sentence}.{by * bool(audited)}"
    excluded = sum(total["excluded"] for total in summary["by_kind"].values())
    return (
        f"{sentence}: {top['controls_dissenting']:,} dissenting, "
        f"{counted(top['errors'], 'error')}, {counted(excluded, 'mutant')} excluded."
    )


def score_sentence(summary: dict[str, Any]) -> str:
    top = summary["mutation"]
    if headline_score(summary) is None:
        return "No score: no mutant that a test could kill was scored"
    bound = "at least " if top["adjusted_score_is_lower_bound"] else ""
    name = "Estimated adjusted score" if "estimated_adjusted_score" in top else "Adjusted score"
    return f"{name} of {top['kind']} mutants: {bound}{with_interval(top, 'adjusted_score')}"


def method_sentence(summary: dict[str, Any]) -> str:
    top = summary["mutation"]
    shots = " to ".join(f"{count:,}" for count in sorted({*top["shots"][:1], *top["shots"][-1:]}))
    sentence = f"Oracle {top['oracle']}, {shots} shots: it measures {top['oracle_measures']}."
    if top["oracle"] == "pytest":
        sentence = f"Oracle pytest, at the tests' shots: it measures {top['oracle_measures']}."
    if top["kind"] == "config" and top["expected_score"] is not None:
        sentence = (
            f"Oracle {top['oracle']}, {shots} shots; test.expected alone judges rows that have one."
        )
    if top["expected_score"] is not None and top["oracle"] != "expected":
        sentence += (
            f" Your test.expected alone: {with_interval(top, 'expected_score')} (expected_score)."
        )
    if "population" in top:
        sentence += (
            f" Sampled {top['mutants']:,} of {top['population']:,} mutants; intervals are 95%."
        )
    return sentence


def advice_on_rows(summary: dict[str, Any]) -> str:
    """What to add to the matrix, and what could go."""
    suites = summary.get("suites", ())
    rows, covered = (
        sum(suite[name] for suite in suites)
        for name in ("suggested_rows", "survivors_with_suggestion")
    )
    advice = [
        f"{SUGGESTIONS} has {counted(rows, 'row')} to kill {counted(covered, 'survivor')}."
    ] * bool(rows)
    several = [suite for suite in suites if len(suite["tests"]) > 1]
    if idle := [test for suite in several for test in suite["tests_without_own_kills"]]:
        kept, total = (
            sum(len(suite[name]) for suite in several) for name in ("smallest_subset", "tests")
        )
        advice.append(
            f"Killing nothing of their own: {listing(idle)}. {kept} of {total} rows keep the score."
        )
    return " ".join(advice)


def change_of(record: dict[str, Any]) -> str:
    """What a mutant's record says was changed."""
    mut = record["mut"]
    if mut["position"] is None and mut["target_attr"] == "circuit":
        return "a ready-made mutant"
    place = mut["target_attr"] if mut["position"] is None else f"gate {mut['position']}"
    if mut["line"] is not None:
        included = "" if mut["file"] == record["test"]["program"] else f" of {mut['file']}"
        place += f" (line {mut['line']}{included})"
    if mut["original_value"] is None and mut["position"] is not None:
        return f"{mut['mutated_value']} added before {place}"
    return f"{place}: {mut['original_value'] or 'none'} -> {mut['mutated_value'] or 'removed'}"


def subject_of(record: dict[str, Any]) -> str:
    test = record["test"]
    return f"{test['case_id']} ({test['program']})" if test["program"] else str(test["case_id"])


def hunt_sentence(summary: dict[str, Any]) -> str:
    hunt = summary["differential"]
    kinds = ", ".join(
        f"{count} {kind.replace('_', ' ')}" for kind, count in hunt["by_kind"].items()
    )
    sentence = (
        f"{counted(hunt['findings'], 'distinct fault')} in {counted(hunt['programs'], 'program')}"
    )
    sentence += f" ({kinds})." if kinds else "."
    if summary["options"]["baseline"] is not None:
        sentence += f" New since the baseline: {len(hunt['new'])}."
    return sentence


def finding_title(finding: dict[str, Any]) -> str:
    needs = ", ".join(map(str, finding["features"] or ()))
    return f"{finding['kind']} in {finding['branch']} ({finding['route']}): {needs}"


def printable(text: str) -> str:
    """Users' text, without line breaks or a terminal's escape codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def clipped(text: str, most: int = 200) -> str:
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-most // 2 :]}"


def tested_with(record: dict[str, Any]) -> str:
    test, killers = record["test"], record["mutation"]["killed_by"]
    named = killers and killers[0] not in (record["mut"]["base_case_id"], test["case_id"])
    words = f"Input {test['input']}. " if test["input"] else ""
    words += f"Parameters {test['parameters']}. " if test["parameters"] else ""
    return clipped(words + (f"Killed by {listing(killers)}." if named or len(killers) > 1 else ""))


def survivor_line(record: dict[str, Any]) -> str:
    result = record["mutation"]
    why = "unknown distance" if result["distance"] is None else f"distance {result['distance']:.3g}"
    if result["reason"] == names.NOT_REACHED:
        why = "no test reaches it"
    return f"{subject_of(record)}: {change_of(record)}; {why}"


def problems(records: Iterable[dict[str, Any]]) -> list[str]:
    """A line for each error and each dissent; mutants of one case that failed alike share one."""
    lines: dict[tuple[str, str], str] = {}
    for record in records:
        if record["mutation"]["status"] in (names.ERRED, names.CONTROL_DISSENT, names.EXCLUDED):
            test, (verdict, message) = record["test"], record["assert"].values()
            base = record["mut"]["base_case_id"] or test["case_id"]
            # Only a row that asked for one mutant has no control record to speak for it.
            if record["mutation"]["status"] != names.EXCLUDED or base == test["case_id"]:
                subject = test["case_id"] if str(test["program"]) in message else subject_of(record)
                lines.setdefault((base, message), f"{verdict} {subject}: {clipped(message, 500)}")
    return list(lines.values())


def next_steps(summary: dict[str, Any]) -> list[str]:
    top, reasons = summary["mutation"], summary["survivors_by_reason"]
    steps = (
        []
        if is_trustworthy(summary)
        else ["Mend what dissented or ended in ERROR: it is not scored."]
    )
    steps += [advice] if (advice := advice_on_rows(summary)) else []
    by_count = sorted(reasons, key=lambda reason: -reasons[reason])
    steps += [f"{counted(reasons[reason], 'survivor')}: {_REMEDIES[reason]}" for reason in by_count]
    if top["oracle"] in ("distribution", "top", "exact") and top["mutants"]:
        own = "Add test.expected to a matrix, and run" if top["expected_score"] is None else "Run"
        steps.append(f"{own} with --oracle expected to score your own assertions.")
    return steps or ["Nothing: no mutant that a test could kill has survived."]
