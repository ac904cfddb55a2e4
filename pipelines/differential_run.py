"""The differential command, once its options are known to be good."""

from collections.abc import Mapping, Sequence
from typing import Any

from pipelines.command import NOT_TRUSTWORTHY, OK, show
from pipelines.options import destination_of
from quantum_transforms.branches.external import ExternalBranch
from quantum_transforms.differential.catalogue import Routes
from quantum_transforms.differential.checking import checked_routes
from quantum_transforms.differential.sources import generated_cases
from quantum_transforms.records.summary import Summary
from quantum_transforms.report.differential_terminal import print_differential_summary
from quantum_transforms.runner.avro_sink import encode_blocks
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.runner.launch import Launch
from quantum_transforms.runner.runners import beam_options
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.stages.reading import load_cases
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.findings import conclude_differential, read_baseline
from quantum_transforms.store.run_folder import FINDING_FILES
from quantum_transforms.transforms.differential import RunDifferentialTest
from quantum_transforms.transforms.writing import ResultBlocks


def run(
    settings: Settings,
    options: dict[str, Any],
    count: int,
    families: Sequence[str],
    seconds: float,
    beam_arguments: Sequence[str],
    own_flags: Sequence[str],
) -> int:
    runner_options, storage = beam_options(beam_arguments, own_flags), BeamStorage()
    if options.get("list_routes"):
        _print_routes(checked_routes(Dispatch(settings, storage)))
        return OK
    cases = (
        load_cases(storage, settings, programs=options["programs"]) if "programs" in options else []
    )
    cases += generated_cases(count, families, settings.seed, seconds)
    baseline = read_baseline(storage, options["baseline"]) if "baseline" in options else None

    # Loading every framework first would only slow a run that has nothing to check.
    is_elsewhere = any(isinstance(spec, ExternalBranch) for spec in settings.branches)
    if settings.routes or settings.passes or is_elsewhere:
        checked_routes(Dispatch(settings, storage))

    def graph(programs: Any, _folder: str, checkpoints: Checkpoints) -> dict[str, Any]:
        batches, findings = programs | RunDifferentialTest(settings, checkpoints)
        blocks = findings | "Encode findings" >> encode_blocks("finding")
        return {FINDING_FILES: blocks, **(batches | ResultBlocks())}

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


def _print_routes(routes: Mapping[str, Routes]) -> None:
    for branch, each in routes.items():
        for name, why_not in (dict.fromkeys(each.whole, "") | each.compiling).items():
            print(f"{branch}/{name}", *["is not tried.", why_not] * bool(why_not))


def _fails(summary: Summary, has_baseline: bool) -> bool:
    """A baseline excuses the errors of known faults and abstentions, unless nothing ran at all.

    So does a choice of routes, since few routes take every program.
    """
    found = summary["differential"]
    if found["new"] or found["programs_unexamined"]:
        return True
    if has_baseline or "routes" in summary["options"]:
        return not (found["programs_passed"] or found["findings"])
    return bool(summary["mutation"]["errors"])
