"""`summary.json` and the survival records, from a run's tallies."""

import json
from collections.abc import Mapping
from typing import Any

from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS
from quantum_transforms.store.run_folder import (
    MANIFEST,
    SUGGESTIONS,
    SUITE_FILES,
    TALLY_FILES,
    RunFolder,
)
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.oracles import ORACLES
from quantum_transforms.verdicts.tally import (
    AUDITED,
    CONFIG,
    CONTROLS,
    GATE,
    RUN,
    UNEXPORTED,
    Group,
    Tally,
    scores,
    scores_by_oracle,
    scores_by_shots,
    survivors_by_reason,
)

Tallies = Mapping[Group, Tally]

_BREAKDOWNS = ("operator", "gate", "position_interval", "program", "partition")


def survival_record(group: Group, tally: Tally) -> dict[str, Any]:
    record: dict[str, Any] = {"operator": group.value, "kind": group.kind} | scores(tally)
    low, high = record.get("estimated_survival_rate_interval") or (None, None)
    fields = (
        "operator",
        "kind",
        "mutants",
        "killed",
        "survived",
        "equivalent",
        "excluded",
        "errors",
    )
    rates = ("survival_rate", "adjusted_score", "estimated_survival_rate")
    return {name: record.get(name) for name in fields + rates} | {"ci_low": low, "ci_high": high}


def _total(tallies: Tallies, kind: str) -> Tally:
    return tallies.get(Group("all", kind), {})


def headline(tallies: Tallies) -> dict[str, Any]:
    """The scores of the gate mutants, or else of the config ones; and all the run's errors."""
    has = {kind: scores(_total(tallies, kind))["mutants"] for kind in (GATE, CONFIG)}
    kind = CONFIG if has[CONFIG] and not has[GATE] else GATE
    controls = _total(tallies, CONTROLS)
    passed, dissenting, erred = (
        int(controls.get(status, 0))
        for status in (names.CONTROL, names.CONTROL_DISSENT, names.ERRED)
    )
    return {
        "controls": passed + dissenting + erred,
        "controls_passed": passed,
        "controls_dissenting": dissenting,
        "kind": kind,
        **scores(_total(tallies, kind)),
        "errors": erred + sum(int(_total(tallies, each).get(names.ERRED, 0)) for each in has),
    }


def _breakdown(tallies: Tallies, dimension: str, kinds: tuple[str, ...]) -> dict[str, Any]:
    groups = sorted(g for g in tallies if g.dimension == dimension and g.kind in kinds)
    return {group.value: scores(tallies[group]) for group in groups}


def _breakdowns(tallies: Tallies, kind: str) -> dict[str, Any]:
    return {f"by_{name}": _breakdown(tallies, name, (kind,)) for name in _BREAKDOWNS}


def read_tallies(folder: RunFolder) -> Tallies:
    return {
        Group(record["dimension"], record["kind"], record["value"]): record["counters"]
        for record in folder.records(TALLY_FILES)
    }


def reused(tallies: Tallies) -> dict[str, int]:
    return {
        name: int(_total(tallies, RUN).get(f"reused_{name}", 0)) for name in ("cases", "mutants")
    }


def conclude_mutation(folder: RunFolder) -> dict[str, Any]:
    """Writes the suggested tests, and returns the summary."""
    suites = sorted(folder.records(SUITE_FILES), key=lambda suite: suite["case_id"])
    rows = [json.loads(row) for suite in suites for row in suite["suggested_rows"]]
    for row in rows:
        # A full path holds both where the file is, and in the matrix that it is appended to.
        if folder.storage.is_file(row["circuit.path"]):
            row["circuit.path"] = folder.storage.identity(row["circuit.path"])
    folder.write_text(SUGGESTIONS, "[" + ",".join(f"\n{json.dumps(row)}" for row in rows) + "\n]\n")
    return build_summary(folder) | {"suites": list(map(_suite_summary, suites))}


def _suite_summary(suite: dict[str, Any]) -> dict[str, Any]:
    redundant = [test["case_id"] for test in suite["tests"] if test["own_kills"] == 0]
    return suite | {
        "suggested_rows": len(suite["suggested_rows"]),
        "tests_without_own_kills": redundant,
    }


def build_summary(folder: RunFolder) -> dict[str, Any]:
    manifest, tallies = folder.read_json(MANIFEST), read_tallies(folder)
    options, top = manifest["options"], headline(tallies)
    oracle = options["oracle"]
    shots = {int(g.value) for g in tallies if g.dimension == "shots" and g.kind != CONFIG}
    kinds = {kind: scores(_total(tallies, kind)) for kind in (GATE, CONFIG)}
    summary = {
        "format_version": manifest["format_version"],
        "run_id": manifest["run_id"],
        "mutation": top
        | {
            "oracle": oracle,
            "oracle_measures": ORACLES[oracle].measures
            if oracle in ORACLES
            else "your own pytest tests",
            "shots": sorted(shots),
        },
        **_breakdowns(tallies, top["kind"]),
        "by_operator": _breakdown(tallies, "operator", (GATE, CONFIG)),
        "by_kind": {
            kind: total | ({} if kind == top["kind"] else _breakdowns(tallies, kind))
            for kind, total in kinds.items()
            if total["mutants"]
        },
        "by_oracle": scores_by_oracle(_total(tallies, top["kind"])) if oracle in ORACLES else {},
        "by_shots": scores_by_shots(_total(tallies, GATE)),
        "survivors_by_reason": survivors_by_reason(_total(tallies, top["kind"])),
        "audited_mutants": int(_total(tallies, GATE).get(AUDITED, 0)),
        "reused": reused(tallies),
        "export_errors": sorted(g.value for g in tallies if g.dimension == UNEXPORTED),
        "notes": _notes(tallies, top),
        "options": options,
        "versions": manifest["versions"],
    }
    if options["stop_at_first_kill"] and top["kind"] == GATE:
        note = "--stop_at_first_kill leaves out the figures that need every row of a suite."
        summary |= {"by_partition": {}, "by_oracle": {}, "notes": [*summary["notes"], note]}
    return summary


def _notes(tallies: Tallies, top: dict[str, Any]) -> list[str]:
    notes = []
    for group in sorted(group for group in tallies if group.dimension == "idle"):
        cases = int(tallies[group]["cases"])
        why = "it has nothing to change there"
        if operator := CONFIG_OPERATORS.get(group.value):
            why = f"they lack the column {operator.column}, or have its mutated value already"
        notes.append(f"{group.value} made no mutant for {cases} of the cases: {why}.")
    notes += sorted(group.value for group in tallies if group.dimension == UNEXPORTED)
    if top["adjusted_score_is_lower_bound"]:
        notes.append(
            f"adjusted_score is a lower bound: {top['equivalence_unknown']} survivors have no "
            "exact distribution, and may be equivalent."
        )
    return notes


def headline_score(summary: dict[str, Any]) -> float | None:
    """What `--fail_under` is held against."""
    top = summary["mutation"]
    score: float | None = top.get("estimated_adjusted_score", top["adjusted_score"])
    return score


def is_under(summary: dict[str, Any], percent: float | None) -> bool:
    """A null score is under any threshold."""
    score = headline_score(summary)
    return percent is not None and (score is None or round(100 * score, 9) < percent)


def is_trustworthy(summary: dict[str, Any]) -> bool:
    """Whether every control passed, those without a record too, and nothing ended in ERROR."""
    top = summary["mutation"]
    excluded = any(total["excluded"] for total in summary["by_kind"].values())
    return not (top["controls_dissenting"] or top["errors"] or excluded)
