"""The mutation command, once its options are known to be good."""

import sys
from collections.abc import Sequence
from typing import Any

from pipelines.command import NOT_TRUSTWORTHY, OK, UNDER_THRESHOLD, show
from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.edit import Edit
from quantum_transforms.report.terminal import print_summary
from quantum_transforms.report.wording import percent, printable
from quantum_transforms.settings import Settings
from quantum_transforms.store.run_folder import SUMMARY
from quantum_transforms.store.summary import headline_score, is_trustworthy, is_under
from quantum_transforms.transforms.files import BeamStorage
from quantum_transforms.transforms.launch import absolute
from quantum_transforms.transforms.mutation_run import run_mutation
from quantum_transforms.transforms.runners import beam_options
from quantum_transforms.work.case_stages import expand_case
from quantum_transforms.work.dispatch import Dispatch
from quantum_transforms.work.experiment import Experiment
from quantum_transforms.work.export import Export, program_names, why_not_exportable
from quantum_transforms.work.listing import list_mutants
from quantum_transforms.work.loading import load_cases
from quantum_transforms.work.packed import mutants_of


def run(
    settings: Settings,
    options: dict[str, Any],
    beam_arguments: Sequence[str],
    own_flags: Sequence[str],
) -> int:
    runner_options, storage = beam_options(beam_arguments, own_flags), BeamStorage()
    sources = options.get("matrix"), options.get("programs", ())
    cases = load_cases(storage, settings, *sources, mutants=options.get("mutants"))
    export = None
    if "export_mutants" in options:
        names = program_names(cases) if options.get("export_layout") == "qmutbench" else None
        filters = (options.get(f"export_{name}") for name in ("status", "operators", "distance"))
        export = Export(storage, absolute(options["export_mutants"]), *filters, names)  # type: ignore[arg-type, call-arg]
    if options.get("list"):
        try:
            return _list(cases, Dispatch(settings, storage), export)
        except BrokenPipeError:
            # Whoever reads the list has seen enough; but an export would be cut short.
            if export:
                raise
            return OK
    folder = run_mutation(settings, cases, runner_options, options, export)
    if folder is None:
        return OK
    summary = folder.read_json(SUMMARY)
    show(print_summary, folder, summary)
    return _exit_code(summary, options.get("fail_under"))


def _exit_code(summary: dict[str, Any], threshold: float | None) -> int:
    if under := is_under(summary, threshold):
        score = percent(headline_score(summary))
        print(f"The score, {score}, is under --fail_under {threshold:g}.", file=sys.stderr)
    if not is_trustworthy(summary) or summary["export_errors"]:
        return NOT_TRUSTWORTHY
    return UNDER_THRESHOLD if under else OK


def _list(cases: list[Case], dispatch: Dispatch, export: Export | None) -> int:
    """One line for each mutant, on standard output."""
    if export:
        dispatch.storage.delete(export.check_folder(cases))
    code = OK
    for case in cases:
        for docket in expand_case(case, dispatch):
            for problem in _list_experiment(docket.experiment, dispatch.settings, export):
                print(
                    printable(f"ERROR {docket.experiment.case.case_id}: {problem}"), file=sys.stderr
                )
                code = NOT_TRUSTWORTHY
    return code


def _list_experiment(
    experiment: Experiment, settings: Settings, export: Export | None
) -> list[str]:
    """Returns its problems."""
    case = experiment.case
    problems = list(dict.fromkeys(each.problem for each in experiment.variants if each.problem))
    exported = None
    if export and experiment.selection.size:
        exported = mutants_of(experiment.programs[settings.mutated], settings.seed)
        if problem := why_not_exportable(exported):
            return [*problems, problem]
        export.write_original(case.case_id, exported)
    label = printable(case.source.path) if case.source else "grover"
    for mutant in list_mutants(experiment, settings):
        print(printable(mutant.case_id), mutant.operator, label, printable(mutant.change), sep="\t")
        if (
            export
            and exported
            and isinstance(mutant.edit, Edit)
            and export.takes(mutant.operator, {})
        ):
            export.write(mutant.case_id, case.case_id, exported, mutant.edit)
    return problems
