"""One whole mutation run, from its cases to its finished folder."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import apache_beam as beam

from quantum_transforms.cases.case import Case
from quantum_transforms.settings import Settings
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.run_folder import RunFolder
from quantum_transforms.store.summary import build_summary, conclude_mutation
from quantum_transforms.transforms.launch import Launch
from quantum_transforms.transforms.mutation import RunMutationTest
from quantum_transforms.transforms.runners import beam_options
from quantum_transforms.transforms.suites import WriteSuites
from quantum_transforms.transforms.writing import ExportMutants, WriteResults
from quantum_transforms.work.batches import Batch
from quantum_transforms.work.export import Export


def run_mutation(
    settings: Settings,
    cases: Sequence[Case],
    runner_options: Any,
    flags: Mapping[str, Any],
    export: Export | None = None,
) -> RunFolder | None:
    """Returns the run's folder; None after a dry run. `flags` may have `output` and `reuse`."""

    def graph(listed: Any, folder: str, checkpoints: Checkpoints) -> None:
        batches = listed | RunMutationTest(settings, checkpoints)
        batches | WriteSuites(folder, settings)
        if export:
            batches = batches | ExportMutants(export, settings)
        batches | WriteResults(folder)

    launch = Launch("mutation", settings, cases, runner_options, flags)
    outdated = export.check_folder(cases) if export and not launch.is_dry_run else []
    return launch.complete(
        graph,
        conclude_mutation,
        # An error may not happen again, so a finished run that has any is tried once more.
        is_due_again=lambda summary: bool(export or summary["mutation"]["errors"]),
        before_work=lambda: launch.storage.delete(outdated),
    )


def store_batches(
    batches: Sequence[Batch],
    settings: Settings,
    output: str,
    notes: Sequence[str],
    facts: dict[str, Any],
) -> RunFolder:
    """Writes a run whose mutants pytest has tried, so that its folder is like any other."""

    def graph(listed: Any, folder: str, _checkpoints: Checkpoints) -> None:
        listed.pipeline | beam.Create(batches) | WriteResults(folder)

    def conclude(folder: RunFolder) -> dict[str, Any]:
        summary = build_summary(folder)
        return summary | {"notes": [*notes, *summary["notes"]], "pytest": facts}

    # Tests cannot be compared as inputs can, so a used id is always refused.
    identity = {"oracle": "pytest", "started": time.time()}
    launch = Launch("pytest", settings, [], beam_options([], []), {"output": output}, **identity)
    folder = launch.complete(graph, conclude, lambda _: False)
    assert folder is not None
    return folder
