"""The folder of one run. It belongs to one set of inputs, and is finished once it has a summary."""

import json
from collections.abc import Iterator
from typing import Any

from quantum_transforms.errors import UsageError
from quantum_transforms.storage import PARTIAL, Storage
from quantum_transforms.store import avro

MANIFEST, SUMMARY, REPORT, CASES = "run.json", "summary.json", "report.html", "cases.jsonl"
JUNIT, MARKDOWN, CSV, ELEMENTS = "junit.xml", "summary.md", "verdicts.csv", "mutation-report.json"
CHECKPOINTS, LOCK = "checkpoints", ".lock"

VERDICT_FILES = "verdicts"
CONTROL_FILES, MUTANT_FILES = "verdicts-controls", "verdicts-mutants"
DISSENT_FILES, HIGHLIGHT_FILES = "control_dissent", "highlights"
SURVIVAL_FILES, TALLY_FILES, FINDING_FILES = "survival", "tallies", "findings"
PLACE_FILES, SUITE_FILES, KILL_FILES = "places", "suites", "kill_matrix"
FINDINGS, SUGGESTIONS = "findings.json", "suggested_tests.json"

SCHEMA_OF_FILES = {
    **dict.fromkeys((CONTROL_FILES, MUTANT_FILES, DISSENT_FILES, HIGHLIGHT_FILES), "verdict"),
    SURVIVAL_FILES: "survival",
    TALLY_FILES: "tally",
    FINDING_FILES: "finding",
    PLACE_FILES: "places",
    SUITE_FILES: "suite",
    KILL_FILES: "kills",
}


class RunFolder:
    def __init__(self, storage: Storage, path: str) -> None:
        self.storage, self.path = storage, path

    @classmethod
    def open(cls, storage: Storage, path: str) -> "RunFolder":
        """The folder of an earlier run, finished or not."""
        folder = cls(storage, path)
        if not folder.has(MANIFEST):
            raise UsageError(
                f"{path!r} is not the folder of a run: it has no {MANIFEST}. Expected a path "
                "like reports/RUN_ID."
            )
        if (version := folder.read_json(MANIFEST).get("format_version", 0)) > avro.FORMAT_VERSION:
            raise UsageError(
                f"{path!r} has format version {version}, and this release reads up to "
                f"{avro.FORMAT_VERSION}. Upgrade quantum-transforms."
            )
        return folder

    def file(self, name: str) -> str:
        return self.storage.join(self.path, name)

    def has(self, name: str) -> bool:
        return self.storage.is_file(self.file(name))

    @property
    def is_finished(self) -> bool:
        return self.has(SUMMARY)

    def read_json(self, name: str) -> Any:
        try:
            return json.loads(self.storage.read(self.file(name)))
        except ValueError as error:
            raise UsageError(f"{self.file(name)} is damaged: {error}") from None

    def write_json(self, name: str, value: Any) -> None:
        self.write_text(name, json.dumps(value, indent=2, allow_nan=False) + "\n")

    def write_text(self, name: str, text: str) -> None:
        self.storage.write(self.file(name), text.encode(errors="backslashreplace"))

    def shards(self, files: str) -> list[str]:
        return self.storage.starting_with(self.path, f"{files}-")

    def records(self, files: str) -> Iterator[Any]:
        """Those of `FILES-*.avro`."""
        for path in self.shards(files):
            if path.endswith(".avro"):
                yield from avro.read_file(self.storage.read(path))

    def claim(self, manifest: dict[str, Any]) -> bool:
        """Takes the folder for a run, and says whether that run has been here before.

        Changes nothing, and raises, if the folder holds anything else.
        """
        manifest = json.loads(json.dumps({"format_version": avro.FORMAT_VERSION, **manifest}))
        if self.has(MANIFEST):
            if differences := _differences(self.read_json(MANIFEST), manifest):
                raise UsageError(
                    f"--run_id: {self.path} holds a run with other {differences}. Choose another "
                    "--run_id, and add --reuse with this folder to keep the work that still holds."
                )
            return True
        if any(not path.endswith(PARTIAL) for path in self.storage.walk(self.path)):
            raise UsageError(
                f"--run_id: {self.path} is not empty, and is not the folder of a run. "
                "Choose another --run_id or --output."
            )
        self.write_json(MANIFEST, manifest)
        return False

    def reopen(self) -> None:
        """Removes what an earlier attempt made of its checkpoints, the summary first."""
        if self.is_finished:
            self.storage.delete([self.file(SUMMARY)])
        ours = (
            *(f"{files}-" for files in SCHEMA_OF_FILES),
            "beam-temp-",
            REPORT,
            JUNIT,
            MARKDOWN,
            CSV,
            ELEMENTS,
        )
        stale = [path for start in ours for path in self.storage.starting_with(self.path, start)]
        partial = [path for path in self.storage.walk(self.path) if path.endswith(PARTIAL)]
        self.storage.delete(partial)
        self.storage.delete([path for path in stale if path not in partial])


def _differences(old: dict[str, Any], new: dict[str, Any]) -> str:
    found = []
    for part, value in new.items():
        before = old.get(part)
        if isinstance(value, dict) and isinstance(before, dict) and value != before:
            names = (
                name for name in sorted({*value, *before}) if value.get(name) != before.get(name)
            )
            changes = ", ".join(
                f"{name} was {before.get(name)}, is {value.get(name)}" for name in names
            )
            found.append(f"{part} ({changes})")
        elif value != before:
            found.append(part)
    return " and ".join(found)
