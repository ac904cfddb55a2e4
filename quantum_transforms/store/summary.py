"""Builds the summary of a mutation run, from what the pipeline has written."""

import json
from collections.abc import Iterator

from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS
from quantum_transforms.records.rates import (
    Totals,
    scores_by_shots,
    survivors_by_reason,
    totals,
    totals_by_oracle,
)
from quantum_transforms.records.suite import SuiteReview
from quantum_transforms.records.summary import (
    Breakdowns,
    KindTotals,
    SuiteSummary,
    Summary,
    estimates_by_shots,
    headline,
)
from quantum_transforms.records.tally import Counted, Dimension, Kind, Tallies, total_of
from quantum_transforms.store.run_folder import (
    EXPORT_ERROR_FILES,
    SUGGESTIONS,
    SUITE_FILES,
    RunFolder,
)
from quantum_transforms.verdicts.oracles.table import ORACLES


def reused(tallies: Tallies) -> dict[str, int]:
    run = total_of(tallies, Kind.RUN)
    return {
        "cases": int(run.get(Counted.REUSED_CASES, 0)),
        "mutants": int(run.get(Counted.REUSED_MUTANTS, 0)),
    }


def conclude_mutation(folder: RunFolder) -> Summary:
    """Writes the suggested tests, and returns the summary."""
    suites: list[SuiteReview] = list(folder.records(SUITE_FILES))
    suites.sort(key=lambda suite: suite["case_id"])
    rows = [json.loads(row) for suite in suites for row in suite["suggested_rows"]]
    for row in rows:
        # A full path holds both where the file is, and in the matrix that it is appended to.
        if folder.storage.is_file(row["circuit.path"]):
            row["circuit.path"] = folder.storage.identity(row["circuit.path"])
    lines = ",".join(f"\n{json.dumps(row)}" for row in rows)
    folder.write_text(SUGGESTIONS, f"[{lines}\n]\n")
    summary = build_summary(folder)
    summary["suites"] = list(map(_suite_summary, suites))
    return summary


def _suite_summary(suite: SuiteReview) -> SuiteSummary:
    tests = suite["tests"]
    return {
        "case_id": suite["case_id"],
        "program": suite["program"],
        "tests": tests,
        "smallest_subset": suite["smallest_subset"],
        "survivors": suite["survivors"],
        "survivors_with_suggestion": suite["survivors_with_suggestion"],
        "suggested_rows": len(suite["suggested_rows"]),
        "tests_without_own_kills": [test["case_id"] for test in tests if test["own_kills"] == 0],
    }


def build_summary(folder: RunFolder) -> Summary:
    manifest, tallies = folder.manifest(), folder.tallies()
    top, oracle_name = headline(tallies), manifest["options"]["oracle"]
    oracle, kind = ORACLES.get(oracle_name), Kind(top["kind"])
    top["oracle"] = oracle_name
    top["oracle_measures"] = oracle.measures if oracle else "your own pytest tests"
    by_shots = (group for group in tallies if group.dimension is Dimension.SHOTS)
    top["shots"] = sorted({int(group.value) for group in by_shots if group.kind != Kind.CONFIG})
    own, gate = total_of(tallies, kind), total_of(tallies, Kind.GATE)
    errors = folder.records(EXPORT_ERROR_FILES)
    export_errors = sorted({f"{error['program']}: {error['message']}" for error in errors})
    breakdowns = _breakdowns(tallies, kind)
    summary: Summary = {
        "format_version": manifest["format_version"],
        "run_id": manifest["run_id"],
        "mutation": top,
        "by_operator": _breakdown(tallies, Dimension.OPERATOR, Kind.GATE, Kind.CONFIG),
        "by_gate": breakdowns["by_gate"],
        "by_position_interval": breakdowns["by_position_interval"],
        "by_program": breakdowns["by_program"],
        "by_partition": breakdowns["by_partition"],
        "by_kind": _by_kind(tallies, kind),
        "by_oracle": totals_by_oracle(own) if oracle else {},
        "by_shots": scores_by_shots(gate),
        "survivors_by_reason": survivors_by_reason(own),
        "audited_mutants": int(gate.get(Counted.AUDITED, 0)),
        "reused": reused(tallies),
        "export_errors": export_errors,
        "notes": [*_idle_operators(tallies), *export_errors],
        "options": manifest["options"],
        "versions": manifest["versions"],
    }
    summary["by_shots"] = estimates_by_shots(summary)
    if top["adjusted_score_is_lower_bound"]:
        why = (
            "could not be settled exactly" if oracle else "could not be compared with the original"
        )
        summary["notes"].append(
            f"adjusted_score is a lower bound: {top['equivalence_unknown']} survivors {why}, "
            "and may be equivalent."
        )
    if gate.get(Counted.ROWS_SKIPPED):
        summary.update({"by_partition": {}, "by_oracle": {}, "by_shots": {}})
        note = "--stop_at_first_kill leaves out the figures that need every row of a suite."
        summary["notes"].append(note)
    return summary


def _breakdown(tallies: Tallies, dimension: Dimension, *kinds: Kind) -> dict[str, Totals]:
    groups = sorted(each for each in tallies if each.dimension is dimension and each.kind in kinds)
    return {group.value: totals(tallies[group]) for group in groups}


def _breakdowns(tallies: Tallies, kind: Kind) -> Breakdowns:
    return {
        "by_operator": _breakdown(tallies, Dimension.OPERATOR, kind),
        "by_gate": _breakdown(tallies, Dimension.GATE, kind),
        "by_position_interval": _breakdown(tallies, Dimension.POSITION, kind),
        "by_program": _breakdown(tallies, Dimension.PROGRAM, kind),
        "by_partition": _breakdown(tallies, Dimension.PARTITION, kind),
    }


def _by_kind(tallies: Tallies, headline_kind: Kind) -> dict[str, KindTotals]:
    found: dict[str, KindTotals] = {}
    for kind in (Kind.GATE, Kind.CONFIG):
        total = totals(total_of(tallies, kind))
        breakdowns = Breakdowns() if kind is headline_kind else _breakdowns(tallies, kind)
        if total["mutants"]:
            found[kind.value] = {**total, **breakdowns}
    return found


def _idle_operators(tallies: Tallies) -> Iterator[str]:
    for group in sorted(group for group in tallies if group.dimension is Dimension.IDLE):
        cases = int(tallies[group][Counted.CASES])
        why = "it has nothing to change there"
        if operator := CONFIG_OPERATORS.get(group.value):
            why = f"they lack the column {operator.column}, or have its mutated value already"
        yield f"{group.value} made no mutant for {cases} of the cases: {why}."
