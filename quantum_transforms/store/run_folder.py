"""The folder of one run. It belongs to one set of inputs, and is finished once it has a summary."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from quantum_transforms.errors import UsageError, describe
from quantum_transforms.records import avro
from quantum_transforms.records.record import Record
from quantum_transforms.records.summary import Summary
from quantum_transforms.records.tally import Dimension, Group, Tallies
from quantum_transforms.storage import Storage, is_partial
from quantum_transforms.store.manifest import Manifest

MANIFEST, SUMMARY, REPORT, CASES = "run.json", "summary.json", "report.html", "cases.jsonl"
JUNIT, MARKDOWN, CSV, ELEMENTS = "junit.xml", "summary.md", "verdicts.csv", "mutation-report.json"
CHECKPOINTS, SHARDS, REPROS = "checkpoints", "shards.json", "repros"

CONTROL_FILES, MUTANT_FILES = "verdicts-controls", "verdicts-mutants"
DISSENT_FILES, HIGHLIGHT_FILES = "control_dissent", "highlights"
SURVIVAL_FILES, TALLY_FILES, FINDING_FILES = "survival", "tallies", "findings"
PLACE_FILES, SUITE_FILES, KILL_FILES = "places", "suites", "kill_matrix"
EXPORT_ERROR_FILES = "export_errors"
FINDINGS, SUGGESTIONS = "findings.json", "suggested_tests.json"
SOURCES = "sources.json"

SCHEMA_OF_FILES = {
    **dict.fromkeys((CONTROL_FILES, MUTANT_FILES, DISSENT_FILES, HIGHLIGHT_FILES), "verdict"),
    SURVIVAL_FILES: "survival",
    TALLY_FILES: "tally",
    FINDING_FILES: "finding",
    PLACE_FILES: "places",
    SUITE_FILES: "suite",
    KILL_FILES: "kills",
    EXPORT_ERROR_FILES: "export_error",
}
BATCH_FIELD_OF_FILES = {
    CONTROL_FILES: "controls",
    MUTANT_FILES: "mutants",
    DISSENT_FILES: "dissent",
    PLACE_FILES: "places",
}
"""The files whose blocks a batch holds as they are."""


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

    def shard(self, files: str, number: int = 0, count: int = 1) -> str:
        return self.file(f"{files}-{number:05d}-of-{count:05d}.avro")

    def shards(self, files: str) -> list[str]:
        """Those that are named so. Any other file in the folder is the user's."""
        shard = re.compile(rf"[/\\]{files}-\d{{5,}}-of-\d{{5,}}\.avro$")
        return list(filter(shard.search, self.storage.starting_with(self.path, f"{files}-")))

    def check_shards_replaceable(self, files: str) -> None:
        """For a pipeline of the user's own, which may be given any folder."""
        if self.is_finished and self.has(MANIFEST):
            raise UsageError(f"{self.path} holds a finished run. Write to another folder.")
        for path in self.shards(files):
            if not avro.is_ours(self.storage.read(path, avro.MOST_HEADER_BYTES)):
                raise UsageError(f"{path} is in the way, and is no file of ours. Move it.")

    def records(self, files: str) -> Iterator[Any]:
        """Those of `FILES-*.avro`, as fastavro reads them."""
        for path in self.shards(files):
            try:
                yield from avro.read_file(SCHEMA_OF_FILES[files], self.storage.read(path))
            except avro.DAMAGE as error:
                raise UsageError(f"{path} is damaged: {describe(error)}") from None

    def verdicts(self, files: str) -> Iterator[Record]:
        return map(Record.from_avro, self.records(files))

    def tallies(self) -> Tallies:
        return {
            Group(Dimension(each["dimension"]), each["kind"], each["value"]): each["counters"]
            for each in self.records(TALLY_FILES)
        }

    def manifest(self) -> Manifest:
        return self.read_json(MANIFEST)

    def staged_cases(self) -> Iterator[Any]:
        """Each as `Case.to_json` wrote it."""
        try:
            yield from map(json.loads, self.storage.read(self.file(CASES)).splitlines())
        except (FileNotFoundError, ValueError) as error:
            raise UsageError(f"{self.file(CASES)} is damaged: {describe(error)}") from None

    def summary(self) -> Summary:
        return self.read_json(SUMMARY)

    def claim(self, manifest: Manifest) -> bool:
        """Takes the folder for a run, and says whether that run has been here before.

        Changes nothing, and raises, if the folder holds anything else.
        """
        manifest = json.loads(json.dumps(manifest))
        if self._has_our_manifest():
            if differences := _differences(self.read_json(MANIFEST), manifest):
                raise UsageError(
                    f"--run_id: {self.path} holds a run with other {differences}. Choose another "
                    "--run_id, and add --reuse with this folder to keep the work that still holds."
                )
            return True
        if any(not is_partial(path) for path in self.storage.walk(self.path)):
            raise UsageError(
                f"--run_id: {self.path} is not empty, and is not the folder of a run. "
                "Choose another --run_id or --output."
            )
        self.write_json(MANIFEST, manifest)
        return False

    def _has_our_manifest(self) -> bool:
        found = self.read_json(MANIFEST) if self.has(MANIFEST) else None
        return isinstance(found, dict) and "format_version" in found


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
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
