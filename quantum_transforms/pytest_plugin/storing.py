"""The folder of a pytest run: finding one to resume, keeping each judgement, and finishing it."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from quantum_transforms.branches.installed import installed_versions
from quantum_transforms.engines.difference import Difference
from quantum_transforms.errors import UsageError
from quantum_transforms.pytest_plugin.baseline import Baseline
from quantum_transforms.pytest_plugin.judging import Judgement
from quantum_transforms.pytest_plugin.messages import Result
from quantum_transforms.pytest_plugin.options import Options
from quantum_transforms.pytest_plugin.targets import Target
from quantum_transforms.records.batch import Batch
from quantum_transforms.records.summary import PytestFacts, Summary
from quantum_transforms.report.files import finish_run
from quantum_transforms.result import storage_of
from quantum_transforms.seeds import digest
from quantum_transforms.storage import is_local
from quantum_transforms.store.attempts import Attempt
from quantum_transforms.store.batches import write_batch
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.locks import CheckHeld, locked
from quantum_transforms.store.manifest import Manifest, build_manifest, checkpoint_salt
from quantum_transforms.store.run_folder import CHECKPOINTS, MANIFEST, SOURCES, RunFolder
from quantum_transforms.store.summary import build_summary
from quantum_transforms.verdicts.oracles.table import PYTEST


def _folder_named(options: Options, run_id: str) -> RunFolder:
    storage = storage_of(options.output)
    return RunFolder(storage, storage.join(options.output, run_id))


def refuse_finished_run(options: Options) -> None:
    """A test can read anything, so there is no telling that a finished run still holds."""
    if (folder := _folder_named(options, options.settings.run_id)).is_finished:
        raise UsageError(
            f"--mutate-run-id: {folder.path} holds a finished run. Choose another --mutate-run-id."
        )


def manifest_of(options: Options, targets: Sequence[Target], baseline: Baseline) -> Manifest:
    """Its inputs are the tests, and every file of the project that they import."""
    paths = sorted(baseline.project_files | {target.path for target in targets})
    code = [digest(Path(path).read_bytes()) for path in paths if Path(path).is_file()]
    manifest = build_manifest(
        "pytest",
        options.settings,
        repr((code, [test.key for test in baseline.profiles])),
        oracle=PYTEST,
        operators=list(options.operators),
        source=[target.label for target in targets],
        changed_since=options.since and options.since.commit,
    )
    manifest["versions"] |= installed_versions("pytest", "pennylane")
    return manifest


class StoredJudgements:
    def __init__(self, folder: RunFolder, manifest: Manifest, check_held: CheckHeld) -> None:
        self.folder, self.run_id, self._check_held = folder, manifest["run_id"], check_held
        place = folder.file(CHECKPOINTS)
        self._checkpoints = Checkpoints(folder.storage, place, (place,), checkpoint_salt(manifest))

    def load(self, mutant_id: str) -> Judgement | None:
        if (data := self._checkpoints.load(digest(mutant_id))) is None:
            return None
        judgement = Judgement(*json.loads(data))
        change = Difference(*judgement.difference)
        return judgement._replace(result=Result(judgement.result), difference=change)

    def save(self, mutant_id: str, judgement: Judgement) -> None:
        self._checkpoints.save(digest(mutant_id), json.dumps(judgement).encode())

    def finish(
        self, batch: Batch, targets: Sequence[Target], notes: Sequence[str], facts: PytestFacts
    ) -> Summary:
        folder, attempt = self.folder, Attempt(self.folder)
        attempt.start()
        write_batch(attempt, batch)
        attempt.write_json(SOURCES, {target.label: target.module.text for target in targets})
        summary = build_summary(attempt)
        summary.update({"notes": [*notes, *summary["notes"]], "pytest": facts})
        finish_run(attempt, summary)
        attempt.publish(self._check_held)
        # A finished run is never taken up again.
        folder.storage.delete(folder.storage.walk(folder.file(CHECKPOINTS)))
        folder.storage.remove_empty_folders(folder.file(CHECKPOINTS))
        return summary


@contextlib.contextmanager
def open_run(options: Options, manifest: Manifest) -> Iterator[StoredJudgements]:
    """Without a run id, it takes up an unfinished run of the same code, tests and options."""
    is_named = "run_id" in options.settings.model_fields_set
    run_ids = [*(() if is_named else _unfinished_runs(options, manifest)), manifest["run_id"]]
    for run_id in run_ids:
        folder, own = _folder_named(options, run_id), manifest.copy()
        own["run_id"] = run_id
        try:
            folder.claim(own)
        except UsageError:
            raise UsageError(
                f"--mutate-run-id: {folder.path} holds something other than an unfinished run of "
                "this code, with these tests and options. Choose another --mutate-run-id."
            ) from None
        with locked(folder.storage, folder.path) as check_held:
            if check_held and not folder.is_finished:
                yield StoredJudgements(folder, own, check_held)
                return
    raise UsageError(f"--mutate-run-id: another process is running {folder.path}. Wait for it.")


def _unfinished_runs(options: Options, manifest: Manifest) -> Iterator[str]:
    storage, wanted = storage_of(options.output), json.loads(json.dumps(manifest))
    for path in storage.starting_with(options.output, "") if is_local(options.output) else ():
        folder, run_id = RunFolder(storage, path), Path(path).name
        with contextlib.suppress(UsageError):
            is_open = folder.has(MANIFEST) and not folder.is_finished
            if is_open and folder.manifest() == wanted | {"run_id": run_id}:
                yield run_id
