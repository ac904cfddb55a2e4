"""The differential command, once its options are known to be good."""

from collections.abc import Sequence
from typing import Any

from pipelines.command import NOT_TRUSTWORTHY, OK, show
from pipelines.options import destination_of
from quantum_transforms.differential.sources import generated_cases
from quantum_transforms.records.summary import Summary
from quantum_transforms.report.differential_terminal import print_differential_summary
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.runner.launch import Launch
from quantum_transforms.runner.runners import beam_options
from quantum_transforms.settings import Settings
from quantum_transforms.stages.reading import load_cases
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.findings import conclude_differential, read_baseline
from quantum_transforms.transforms.differential import RunDifferentialTest, WriteFindings
from quantum_transforms.transforms.writing import WriteResults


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

    launch = Launch(
        "differential", settings, cases, runner_options, destination_of(options), baseline=baseline
    )
    folder = launch.complete(
        graph, conclude_differential, lambda done: done["differential"]["programs_unexamined"] > 0
    )
    if folder is None:
        return OK
    summary = folder.summary()
    show(print_differential_summary, folder, summary)
    return NOT_TRUSTWORTHY if _fails(summary, has_baseline=baseline is not None) else OK


def _fails(summary: Summary, has_baseline: bool) -> bool:
    """A baseline excuses the errors of known faults and abstentions, unless nothing ran at all."""
    found = summary["differential"]
    if found["new"] or found["programs_unexamined"]:
        return True
    if has_baseline:
        return not (found["programs_passed"] or found["findings"])
    return bool(summary["mutation"]["errors"])
