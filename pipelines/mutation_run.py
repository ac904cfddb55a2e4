"""The mutation command, once its options are known to be good."""

import sys
from collections.abc import Sequence
from typing import Any

from rich.console import Console

from pipelines.command import NOT_TRUSTWORTHY, OK, UNDER_THRESHOLD
from quantum_transforms.cases.case import Case
from quantum_transforms.report.files import write_reports
from quantum_transforms.report.terminal import plain, print_summary
from quantum_transforms.report.wording import percent
from quantum_transforms.settings import Settings
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.run_folder import SUMMARY
from quantum_transforms.store.summary import build_summary, headline_score, is_trustworthy
from quantum_transforms.transforms.files import BeamStorage
from quantum_transforms.transforms.launch import Launch, absolute
from quantum_transforms.transforms.mutation import RunMutationTest
from quantum_transforms.transforms.runners import beam_options
from quantum_transforms.transforms.writing import ExportMutants, WriteResults
from quantum_transforms.work.case_stages import expand_case
from quantum_transforms.work.dispatch import Dispatch
from quantum_transforms.work.export import Export
from quantum_transforms.work.listing import list_mutants
from quantum_transforms.work.loading import load_cases
from quantum_transforms.work.packed import mutants_of


def run(
    settings: Settings,
    options: dict[str, Any],
    threshold: float | None,
    beam_arguments: Sequence[str],
    own_flags: Sequence[str],
) -> int:
    runner_options, storage = beam_options(beam_arguments, own_flags), BeamStorage()
    cases = load_cases(storage, settings, options.get("matrix"), options.get("programs", ()))
    export = (
        Export(storage, absolute(options["export_mutants"]))
        if "export_mutants" in options
        else None
    )
    if options.get("list"):
        return _list(cases, settings, export)

    def graph(listed: Any, folder: str, checkpoints: Checkpoints) -> None:
        batches = listed | RunMutationTest(settings, checkpoints)
        batches | WriteResults(folder)
        if export:
            batches | ExportMutants(export, settings)

    launch = Launch("mutation", settings, cases, runner_options, options)
    if launch.is_dry_run:
        launch.run(graph, "mutants")
        return OK
    with launch.claimed() as folder:
        summary = folder.read_json(SUMMARY) if folder.is_finished else None
        # An error may not happen again, so a finished run that has any is tried once more.
        if summary is None or summary["mutation"]["errors"] or export:
            launch.run(graph, "mutants")
            summary = build_summary(folder)
            write_reports(folder, summary)
            folder.write_json(SUMMARY, summary)
    print_summary(folder, summary, Console(highlight=False))
    return _exit_code(summary, threshold)


def _exit_code(summary: dict[str, Any], threshold: float | None) -> int:
    score = headline_score(summary)
    is_under = threshold is not None and (score is None or round(100 * score, 9) < threshold)
    if is_under:
        print(f"The score, {percent(score)}, is under --fail_under {threshold:g}.", file=sys.stderr)
    if not is_trustworthy(summary):
        return NOT_TRUSTWORTHY
    return UNDER_THRESHOLD if is_under else OK


def _list(cases: list[Case], settings: Settings, export: Export | None) -> int:
    """One line for each mutant, on standard output."""
    code = OK
    for case in cases:
        experiment = expand_case(case, Dispatch(settings)).experiment
        for problem in {variant.problem for variant in experiment.variants} - {None}:
            print(plain(f"ERROR {case.case_id}: {problem}"), file=sys.stderr)
            code = NOT_TRUSTWORTHY
        label = plain(case.source.path).plain if case.source else "grover"
        for mutant in list_mutants(experiment, settings):
            print(mutant.case_id, mutant.operator, label, mutant.change, sep="\t")
            if export and mutant.edit:
                mutants = mutants_of(experiment.programs[settings.mutated], settings.seed)
                export.write(mutant.case_id, mutants, mutant.edit)
    return code
