"""The sentences that every kind of report shares."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from quantum_transforms.records.finding import FindingName
from quantum_transforms.records.rates import Totals
from quantum_transforms.records.record import SOURCE, Record
from quantum_transforms.records.summary import Summary, headline_score, is_of_source, is_trustworthy
from quantum_transforms.records.tally import Kind
from quantum_transforms.verdicts.oracles.table import EXPECTED, PYTEST
from quantum_transforms.verdicts.status import Reason, Status

ONLY_ON_REQUEST = (
    "A run this large skips verdicts.csv and mutation-report.json. To write them, run "
    "quantum-transforms report on its folder."
)

_LONGER_THAN_THE_NOTE = 40

_Count = Literal["mutants", "killed", "survived", "equivalent", "unviable"]

BIT_ORDER = "An outcome has the first classical bit leftmost: Qiskit prints the reverse."
SCORE_KEY = (
    "A mutant is your program with one small fault. It is killed if a test notices, survives if "
    "none does, and is equivalent if none could. Adjusted score = killed / (killed + survived)."
)


def count_columns(summary: Summary) -> tuple[_Count, ...]:
    """Those of a table of operators."""
    usual: tuple[_Count, ...] = ("mutants", "killed", "survived", "equivalent")
    return (*usual, "unviable") if is_of_source(summary) else usual


def percent(rate: float | None) -> str:
    """Never rounds up to 100%, or down to 0%, what is not."""
    if rate is None:
        return "n/a"
    return f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_interval(total: Totals, rate: Literal["adjusted_score", "expected_score"]) -> str:
    """A rate; of a sample, its estimate for all mutants."""
    fields: Mapping[str, Any] = total
    if not (interval := fields.get(f"estimated_{rate}_interval")):
        return percent(total[rate])
    low, high = map(percent, interval)
    return f"{percent(fields[f'estimated_{rate}'])} ({low} to {high})"


def trust_sentence(summary: Summary) -> str:
    top = summary["mutation"]
    sentence = f"{top['controls_passed']:,} of {counted(top['controls'], 'control')} passed"
    sentence += " (a control is your program with no fault planted)"
    if is_of_source(summary) and is_trustworthy(summary):
        return f"Mutated {counted(top['controls'], 'file')}. The tests pass on the unmutated code."
    if is_trustworthy(summary):
        audited, branch = summary["audited_mutants"], summary["options"]["mutated_branch"]
        by = f" To check our simulator, {counted(audited, 'mutant')} also ran on {branch}."
        return f"{sentence}.{by if audited else ''}"
    excluded = sum(total["excluded"] for total in summary["by_kind"].values())
    unscored = f" So {counted(excluded, 'mutant')} could not be scored." if excluded else ""
    return f"{sentence}.{unscored}"


def score_sentence(summary: Summary) -> str:
    top = summary["mutation"]
    if headline_score(summary) is None:
        return "No score: no mutant that a test could kill was scored"
    bound = "at least " if top["adjusted_score_is_lower_bound"] else ""
    name = "Estimated adjusted score" if "estimated_adjusted_score" in top else "Adjusted score"
    kind = "source" if is_of_source(summary) else top["kind"]
    return (
        f"{name} of {kind} mutants: {bound}{with_interval(top, 'adjusted_score')}{caveat(summary)}"
    )


def caveat(summary: Summary) -> str:
    """What has to stand beside the score when most of the run could not be scored."""
    top = summary["mutation"]
    scored = top["killed"] + top["survived"] + top["equivalent"]
    if 2 * scored < top["mutants"]:
        return f", but only {scored:,} of {counted(top['mutants'], 'mutant')} could be scored"
    if 2 * top["controls_passed"] < top["controls"]:
        return f", but only {top['controls_passed']:,} of {top['controls']:,} controls passed"
    return ""


def method_sentence(summary: Summary) -> str:
    top = summary["mutation"]
    shots = " to ".join(f"{count:,}" for count in sorted({*top["shots"][:1], *top["shots"][-1:]}))
    judge = f"Judged with --oracle {top['oracle']} and {shots} shots"
    sentence = f"{judge}: the score measures {top['oracle_measures']}."
    if top["oracle"] == PYTEST:
        sentence = f"The score measures {top['oracle_measures']}."
    if is_of_source(summary):
        sentence = (
            f"Your tests killed {top['killed']:,} of {top['killed'] + top['survived']:,} mutants. "
            f"Left out: {top['unviable']:,} that only crashed (unviable), "
            f"and {top['equivalent']:,} that no test could kill (equivalent)."
        )
    if top["kind"] == Kind.CONFIG and top["expected_score"] is not None:
        sentence = f"{judge}; test.expected alone judges rows that have one."
    if top["expected_score"] is not None and top["oracle"] != EXPECTED:
        sentence += f" By your test.expected alone, it is {with_interval(top, 'expected_score')}."
    if top["equivalent"] and top["oracle"] != PYTEST:
        sentence += " Equivalent means from all zeros, but for qubits in a row's circuit.inputs."
    if "population" in top:
        # The population leaves out the mutants that could not be scored, so the sample does too.
        scored = top["killed"] + top["survived"] + top["equivalent"]
        sentence += f" Sampled {scored:,} of {top['population']:,} mutants; intervals are 95%."
    return sentence


def change_of(record: Record) -> str:
    """What a mutant's record says was changed."""
    mut = record.mut
    if mut.target_attr == SOURCE:
        return f"line {mut.line}: {mut.original_value} -> {mut.mutated_value or 'removed'}"
    if mut.position is None and mut.target_attr == "circuit":
        return "a ready-made mutant"
    place = str(mut.target_attr) if mut.position is None else f"gate {mut.position}"
    if mut.line is not None:
        included = "" if mut.file == record.test.program else f" of {mut.file}"
        place += f" (line {mut.line}{included})"
    if mut.original_value is None and mut.position is not None:
        return f"{mut.mutated_value} added before {place}"
    return f"{place}: {mut.original_value or 'none'} -> {mut.mutated_value or 'removed'}"


def diff_lines(old: str | None, new: str | None) -> list[str]:
    return [f"{sign} {text}" for sign, text in (("-", old), ("+", new)) if text]


def counts_of(total: Totals) -> str:
    """What stands behind a score."""
    counts = [f"{total[name]:,} {name}" for name in ("killed", "survived", "equivalent")]
    unscored = total["mutants"] - total["killed"] - total["survived"] - total["equivalent"]
    return ", ".join(counts) + (f", {unscored:,} not scored" if unscored else "")


def case_label(record: Record) -> str:
    test = record.test
    return (
        f"{test.case_id} ({test.program})"
        if test.program not in (None, test.case_id)
        else test.case_id
    )


def findings_sentence(summary: Summary) -> str:
    differential = summary["differential"]
    by_kind = differential["by_kind"]
    kinds = ", ".join(f"{count} {kind.replace('_', ' ')}" for kind, count in by_kind.items())
    faults = counted(differential["findings"], "distinct fault")
    sentence = f"{faults} ({kinds})" if kinds else faults
    sentence += f", from {counted(differential['programs'], 'program')} tried."
    if summary["options"]["baseline"] is not None:
        sentence += f" New since the baseline: {len(differential['new'])}."
    return sentence


def finding_title(finding: FindingName) -> str:
    needs = ", ".join(map(str, finding["features"] or ()))
    return f"{finding['kind']} in {finding['branch']} ({finding['route']}): {needs}"


def printable(text: str) -> str:
    """Users' text, without line breaks or a terminal's escape codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def clipped(text: str, most: int = 200) -> str:
    """The middle of a long text gives way to a note that says so."""
    if len(text) <= most + _LONGER_THAN_THE_NOTE:
        return text
    return f"{text[: most // 2]} [… {len(text) - most:,} characters cut …] {text[-most // 2 :]}"


def survivor_line(record: Record) -> str:
    result = record.verdict
    if record.mut.target_attr == SOURCE:
        return f"{record.test.case_id}, {change_of(record)}. {result.message}"
    why = "unknown distance" if result.distance is None else f"distance {result.distance:.3g}"
    if result.reason == Reason.NOT_REACHED:
        why = "no tested input shows it"
    return f"{case_label(record)}: {change_of(record)}; {why}"


def problems(records: Iterable[Record]) -> list[str]:
    """A line for each error and each dissent; mutants of one case that failed alike share one."""
    lines: dict[tuple[str, str], str] = {}
    for record in records:
        if record.status in (Status.ERROR, Status.CONTROL_DISSENT, Status.EXCLUDED):
            test, base, message = record.test, record.base_id, record.verdict.message
            # Only a row that asked for one mutant has no control record to speak for it.
            if record.status != Status.EXCLUDED or base == test.case_id:
                label = test.case_id if str(test.program) in message else case_label(record)
                lines.setdefault(
                    (base, message), f"{record.verdict.kind} {label}: {clipped(message, 500)}"
                )
    return list(lines.values())
