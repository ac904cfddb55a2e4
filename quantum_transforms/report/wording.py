"""The sentences that every kind of report shares."""

from typing import Any

from quantum_transforms.store.summary import headline_score, is_trustworthy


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
        return "No score: no mutant that a test could kill was scored."
    bound = "at least " if top["adjusted_score_is_lower_bound"] else ""
    name = "Estimated adjusted score" if "estimated_adjusted_score" in top else "Adjusted score"
    return f"{name} of {top['kind']} mutants: {bound}{with_interval(top, 'adjusted_score')}"


def method_sentence(summary: dict[str, Any]) -> str:
    top = summary["mutation"]
    shots = " to ".join(f"{count:,}" for count in sorted({*top["shots"][:1], *top["shots"][-1:]}))
    sentence = f"Oracle {top['oracle']}, {shots} shots: it measures {top['oracle_measures']}."
    if top["kind"] == "config" and top["expected_score"] is not None:
        sentence = (
            f"Oracle {top['oracle']}, {shots} shots; test.expected alone judges rows that have one."
        )
    if top["expected_score"] is not None and top["oracle"] != "expected":
        sentence += f" Your test.expected alone: {percent(top['expected_score'])} (expected_score)."
    if "population" in top:
        sentence += (
            f" Sampled {top['mutants']:,} of {top['population']:,} mutants; intervals are 95%."
        )
    return sentence


def change_of(record: dict[str, Any]) -> str:
    """What a mutant's record says was changed."""
    mut = record["mut"]
    place = mut["target_attr"] if mut["position"] is None else f"gate {mut['position']}"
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
