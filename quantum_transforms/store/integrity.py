"""Whether the records of a finished run are all there."""

import posixpath

from quantum_transforms.errors import UsageError
from quantum_transforms.records import avro
from quantum_transforms.records.summary import Summary
from quantum_transforms.store import run_folder as files
from quantum_transforms.store.run_folder import RunFolder

_OF_EVERY_RUN = (
    files.CONTROL_FILES,
    files.MUTANT_FILES,
    files.DISSENT_FILES,
    files.HIGHLIGHT_FILES,
    files.SURVIVAL_FILES,
    files.TALLY_FILES,
    files.PLACE_FILES,
)


def list_shards(folder: RunFolder) -> None:
    """Notes what the run has written, for `find_damage`."""
    folder.write_json(files.SHARDS, _sizes(folder))


def find_damage(folder: RunFolder) -> str | None:
    """What is wrong with a finished run's files, if anything."""
    try:
        summary = folder.summary()
    except UsageError:
        return f"{files.SUMMARY} is not whole"
    if summary["format_version"] == 1:
        return _damage_by_counts(folder, summary)
    if not folder.has(files.SHARDS):
        return f"{files.SHARDS} is missing"
    written, found = folder.read_json(files.SHARDS), _sizes(folder)
    for name in sorted(written.keys() | found.keys()):
        if name not in found:
            return f"{name} is missing"
        if name not in written:
            return f"{name} is not one of its files"
        if found[name] != written[name]:
            return (
                f"{name} has {found[name]:,} bytes, and had {written[name]:,} when it was written"
            )
    return None


def _sizes(folder: RunFolder) -> dict[str, int]:
    paths = [path for kind in files.SCHEMA_OF_FILES for path in folder.shards(kind)]
    return {_name(path): folder.storage.size(path) for path in paths}


def _name(path: str) -> str:
    return posixpath.basename(path.replace("\\", "/"))


def _damage_by_counts(folder: RunFolder, summary: Summary) -> str | None:
    """Format 1 has no list of its shards, so their names and the summary's counts stand in."""
    expected: dict[str, int | None] = dict.fromkeys(_OF_EVERY_RUN)
    expected[files.CONTROL_FILES] = summary["mutation"]["controls"]
    expected[files.DISSENT_FILES] = summary["mutation"]["controls_dissenting"]
    expected[files.MUTANT_FILES] = sum(k["mutants"] for k in summary.get("by_kind", {}).values())
    if "differential" in summary:
        expected[files.FINDING_FILES] = summary["differential"]["findings"]
    if "suites" in summary:
        expected |= {files.SUITE_FILES: len(summary["suites"]), files.KILL_FILES: None}
    for kind, wanted in expected.items():
        paths = folder.shards(kind)
        if not paths or any(not p.endswith(f"-of-{len(paths):05d}.avro") for p in paths):
            return f"one of {kind}-*.avro is missing"
        total = 0
        for path in paths:
            if (count := avro.count_records(folder.storage.read(path))) is None:
                return f"{_name(path)} is cut short"
            total += count
        if wanted not in (None, total):
            return f"{kind}-*.avro has {total:,} records, and the summary counts {wanted:,}"
    return None
