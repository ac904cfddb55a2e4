"""The differential command, once its options are known to be good."""

from collections.abc import Sequence
from typing import Any

from pipelines.command import NOT_TRUSTWORTHY, OK, show
from quantum_transforms.differential.sources import generated_cases
from quantum_transforms.report.hunt_terminal import print_hunt_summary
from quantum_transforms.settings import Settings
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.findings import conclude_hunt, read_baseline
from quantum_transforms.store.run_folder import SUMMARY
from quantum_transforms.transforms.differential import RunDifferentialTest, WriteFindings
from quantum_transforms.transforms.files import BeamStorage
from quantum_transforms.transforms.launch import Launch
from quantum_transforms.transforms.runners import beam_options
from quantum_transforms.transforms.writing import WriteResults
from quantum_transforms.work.loading import load_cases


def run(
    settings: Settings,
    options: dict[str, Any],
    count: int,
    families: Sequence[str],
    beam_arguments: Sequence[str],
    own_flags: Sequence[str],
) -> int:
    runner_options, storage = beam_options(beam_arguments, own_flags), BeamStorage()
    cases = (
        load_cases(storage, settings, programs=options["programs"]) if "programs" in options else []
    )
    cases += generated_cases(count, families, settings.seed)
    baseline = read_baseline(storage, options["baseline"]) if "baseline" in options else None

    def graph(programs: Any, folder: str, checkpoints: Checkpoints) -> None:
        batches, findings = programs | RunDifferentialTest(settings, checkpoints)
        batches | WriteResults(folder)
        findings | WriteFindings(folder)

    launch = Launch("differential", settings, cases, runner_options, options, baseline=baseline)
    folder = launch.complete(
        graph, conclude_hunt, lambda done: done["differential"]["programs_unexamined"]
    )
    if folder is None:
        return OK
    summary = folder.read_json(SUMMARY)
    show(print_hunt_summary, folder, summary)
    return NOT_TRUSTWORTHY if _fails(summary, has_baseline=baseline is not None) else OK


def _fails(summary: dict[str, Any], has_baseline: bool) -> bool:
    """A baseline excuses the errors of known faults and abstentions, unless nothing ran at all."""
    hunt = summary["differential"]
    if hunt["new"] or hunt["programs_unexamined"]:
        return True
    if has_baseline:
        return not (hunt["programs_passed"] or hunt["findings"])
    return bool(summary["mutation"]["errors"])
