"""One whole mutation run, from its cases to its finished folder."""

from collections.abc import Sequence
from typing import Any

from quantum_transforms.cases.case import Case
from quantum_transforms.mutation.export import Export
from quantum_transforms.runner.launch import Launch
from quantum_transforms.settings import Destination, Settings
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.stages.exporting import remove_outdated
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.run_folder import RunFolder
from quantum_transforms.store.summary import conclude_mutation
from quantum_transforms.transforms.mutation import RunMutationTest
from quantum_transforms.transforms.suites import SuiteBlocks
from quantum_transforms.transforms.writing import (
    ExportErrorBlocks,
    ExportMutants,
    ResultBlocks,
)


def run_mutation(
    settings: Settings,
    cases: Sequence[Case],
    runner_options: Any,
    destination: Destination,
    export: Export | None = None,
) -> RunFolder | None:
    """Returns the run's folder; None after a dry run."""

    def graph(listed: Any, folder: str, checkpoints: Checkpoints) -> dict[str, Any]:
        batches = listed | RunMutationTest(settings, checkpoints)
        blocks: dict[str, Any] = batches | SuiteBlocks(folder, settings, checkpoints)
        if export:
            batches = batches | ExportMutants(export, settings)
            blocks |= batches | ExportErrorBlocks()
        return blocks | (batches | ResultBlocks())

    written = {"--export_mutants": export.folder} if export else {}
    launch = Launch("mutation", settings, cases, runner_options, destination, written)
    outdated = export.check_folder(cases) if export and not launch.is_dry_run else {}
    return launch.complete(
        graph,
        conclude_mutation,
        # An error may not happen again, so a finished run that has any is tried once more.
        is_due_again=lambda summary: bool(export or summary["mutation"]["errors"]),
        before_work=lambda: remove_outdated(outdated, cases, Dispatch(settings, launch.storage)),
    )
