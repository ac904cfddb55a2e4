"""`findings.json`, the files of each finding, and the summary of a differential run."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

from quantum_transforms.errors import UsageError
from quantum_transforms.records.finding import FaultKind, Finding, FindingName
from quantum_transforms.records.summary import Summary, headline
from quantum_transforms.records.tally import Counted, Dimension, Group, Kind, Tallies, total_of
from quantum_transforms.storage import Storage
from quantum_transforms.store.run_folder import FINDING_FILES, FINDINGS, REPROS, RunFolder
from quantum_transforms.store.summary import reused

_RANK_OF_KIND = {kind.value: rank for rank, kind in enumerate(FaultKind)}


def read_findings(folder: RunFolder) -> list[Finding]:
    """The worst kinds first."""

    def order(each: Finding) -> tuple[int, str, str, list[str], str]:
        rank = _RANK_OF_KIND[each["kind"]]
        return rank, each["branch"], each["route"], each["features"], each["id"]

    return sorted(folder.records(FINDING_FILES), key=order)


def _write_findings(folder: RunFolder, findings: Sequence[Finding]) -> None:
    entries = []
    for finding in findings:
        repro, script = f"{REPROS}/{finding['id']}.qasm", f"{REPROS}/{finding['id']}.py"
        folder.write_text(repro, finding["qasm"])
        folder.write_text(script, finding["python"])
        fields = {name: value for name, value in finding.items() if name not in ("qasm", "python")}
        entries.append(fields | {"repro": repro, "script": script})
    folder.write_json(FINDINGS, entries)


def read_baseline(storage: Storage, path: str) -> list[FindingName]:
    """What names each finding in an earlier `findings.json`."""
    expected = "Expected the findings.json of an earlier run."
    try:
        entries = json.loads(storage.read(path))
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"--baseline: {path} cannot be read: {error}. {expected}") from None
    if not isinstance(entries, list):
        raise UsageError(f"--baseline: {path} holds no list. {expected}")
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or not all(
            isinstance(entry.get(name), str) for name in ("branch", "route", "kind")
        ):
            raise UsageError(
                f"--baseline: {path}, entry {number} lacks branch, route or kind. {expected}"
            )
    names = FindingName.__annotations__
    return [cast(FindingName, {name: entry.get(name) for name in names}) for entry in entries]


def _is_same(first: FindingName, second: FindingName) -> bool:
    """A baseline is a user's file, in which any field might be missing or of another type."""

    def is_alias(one: FindingName, other: FindingName) -> bool:
        return isinstance(aliases := other.get("aliases"), list) and one["id"] in aliases

    if (first["branch"], first["kind"]) != (second["branch"], second["kind"]):
        return False
    has_same_id = (first["id"], first["route"]) == (second["id"], second["route"])
    return has_same_id or is_alias(first, second) or is_alias(second, first)


def _missing(findings: Sequence[FindingName], among: Sequence[FindingName]) -> list[FindingName]:
    return [each for each in findings if not any(_is_same(each, other) for other in among)]


def _counts(tallies: Tallies, dimension: Dimension) -> Iterator[tuple[Group, dict[str, int]]]:
    for group, tally in sorted(tallies.items()):
        if group.dimension is dimension:
            yield group, {state: int(count) for state, count in sorted(tally.items())}


def conclude_differential(folder: RunFolder) -> Summary:
    """Writes `findings.json` and the files that it names, and returns the summary."""
    manifest, tallies, findings = folder.manifest(), folder.tallies(), read_findings(folder)
    _write_findings(folder, findings)
    baseline = manifest["options"]["baseline"] or []
    top = headline(tallies)
    by_feature: dict[str, dict[str, dict[str, int]]] = {}
    for group, counts in _counts(tallies, Dimension.FEATURE):
        by_feature.setdefault(group.value, {})[group.kind] = counts
    by_route = {f"{each.kind}/{each.value}": n for each, n in _counts(tallies, Dimension.ROUTE)}
    return {
        "format_version": manifest["format_version"],
        "run_id": manifest["run_id"],
        "differential": {
            "programs": top["controls"],
            "programs_passed": top["controls_passed"],
            "programs_unexamined": int(total_of(tallies, Kind.RUN).get(Counted.UNEXAMINED, 0)),
            "findings": len(findings),
            "by_kind": dict(Counter(finding["kind"] for finding in findings)),
            "new": [finding["id"] for finding in _missing(findings, among=baseline)],
            "gone": _missing(baseline, among=findings),
        },
        "mutation": top,
        "by_feature": by_feature,
        "by_route": by_route,
        "reused": reused(tallies),
        "options": manifest["options"],
        "versions": manifest["versions"],
    }
