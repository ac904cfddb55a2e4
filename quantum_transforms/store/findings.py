"""`findings.json`, the files of each finding, and the summary of a differential run."""

import json
from collections import Counter
from typing import Any

from quantum_transforms.errors import UsageError
from quantum_transforms.storage import Storage
from quantum_transforms.store.run_folder import FINDING_FILES, FINDINGS, MANIFEST, RunFolder
from quantum_transforms.store.summary import headline, read_tallies, reused
from quantum_transforms.verdicts.tally import RUN, Group

KINDS = ("wrong_result", "crash", "timeout", "refused")

_NAMING = ("id", "branch", "route", "kind", "features")


def read_findings(folder: RunFolder) -> list[dict[str, Any]]:
    """The worst kinds first."""
    found = list(folder.records(FINDING_FILES))
    return sorted(
        found,
        key=lambda f: (KINDS.index(f["kind"]), f["branch"], f["route"], f["features"], f["id"]),
    )


def _write_findings(folder: RunFolder) -> None:
    entries = []
    for finding in read_findings(folder):
        paths = {"repro": f"repros/{finding['id']}.qasm", "script": f"repros/{finding['id']}.py"}
        folder.write_text(paths["repro"], finding.pop("qasm"))
        folder.write_text(paths["script"], finding.pop("python"))
        entries.append(finding | paths)
    folder.write_json(FINDINGS, entries)


def read_baseline(storage: Storage, path: str) -> list[dict[str, Any]]:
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
            isinstance(entry.get(name), str) for name in _NAMING[1:4]
        ):
            raise UsageError(
                f"--baseline: {path}, entry {number} lacks branch, route or kind. {expected}"
            )
    return [{name: entry.get(name) for name in _NAMING} for entry in entries]


def _identity(finding: dict[str, Any]) -> str:
    return json.dumps([finding[name] for name in _NAMING[:4]])


def conclude_hunt(folder: RunFolder) -> dict[str, Any]:
    """Writes `findings.json` and the files that it names, and returns the summary."""
    _write_findings(folder)
    manifest, tallies, findings = (
        folder.read_json(MANIFEST),
        read_tallies(folder),
        read_findings(folder),
    )
    options = manifest["options"]
    baseline = options["baseline"] or []
    known, seen = set(map(_identity, baseline)), set(map(_identity, findings))
    totals = headline(tallies)
    features: dict[str, dict[str, Any]] = {}
    for group, tally in sorted(tallies.items()):
        if group.dimension == "feature":
            features.setdefault(group.value, {})[group.kind] = {
                name: int(n) for name, n in tally.items()
            }
    return {
        "format_version": manifest["format_version"],
        "run_id": manifest["run_id"],
        "differential": {
            "programs": totals["controls"],
            "programs_passed": totals["controls_passed"],
            "programs_unexamined": int(tallies.get(Group("all", RUN), {}).get("unexamined", 0)),
            "findings": len(findings),
            "by_kind": dict(Counter(finding["kind"] for finding in findings)),
            "new": [finding["id"] for finding in findings if _identity(finding) not in known],
            "gone": [entry for entry in baseline if _identity(entry) not in seen],
        },
        "mutation": totals,
        "by_feature": features,
        "reused": reused(tallies),
        "options": options,
        "versions": manifest["versions"],
    }
