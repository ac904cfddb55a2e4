"""The mutation command, once its options are known to be good."""

import sys
from collections.abc import Sequence
from typing import Any

from pipelines.command import NOT_TRUSTWORTHY, OK, UNDER_THRESHOLD, show
from pipelines.options import destination_of
from quantum_transforms.cases.case import Case
from quantum_transforms.mutation.export import Export, program_names, why_not_exportable
from quantum_transforms.mutation_pipeline import run_mutation
from quantum_transforms.records.summary import Summary, headline_score, is_trustworthy, is_under
from quantum_transforms.report.terminal import print_summary
from quantum_transforms.report.wording import percent, printable
from quantum_transforms.runner.files import BeamStorage, absolute
from quantum_transforms.runner.runners import beam_options
from quantum_transforms.scoring.listing import list_mutants
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.stages.expanding import prepare_case
from quantum_transforms.stages.exporting import remove_outdated
from quantum_transforms.stages.reading import load_cases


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
        export = Export(
            storage,
            absolute(options["export_mutants"]),
            statuses=options.get("export_status", ()),
            operators=options.get("export_operators", ()),
            distances=options.get("export_distance"),
            programs=names,
        )
    if options.get("list"):
        try:
            return _list(cases, Dispatch(settings, storage), export)
        except BrokenPipeError:
            # Whoever reads the list has seen enough; but an export would be cut short.
            if export:
                raise
            return OK
    folder = run_mutation(settings, cases, runner_options, destination_of(options), export)
    if folder is None:
        return OK
    summary = folder.summary()
    show(print_summary, folder, summary)
    return _exit_code(summary, options.get("fail_under"))


def _exit_code(summary: Summary, threshold: float | None) -> int:
    if under := is_under(summary, threshold):
        score = percent(headline_score(summary))
        print(f"The score, {score}, is under --fail_under {threshold:g}.", file=sys.stderr)
    if not is_trustworthy(summary) or summary["export_errors"]:
        return NOT_TRUSTWORTHY
    return UNDER_THRESHOLD if under else OK


def _list(cases: list[Case], dispatch: Dispatch, export: Export | None) -> int:
    """One line for each mutant, on standard output."""
    if export:
        remove_outdated(export.check_folder(cases), cases, dispatch)
    code = OK
    for case in cases:
        for prepared in prepare_case(case, dispatch):
            for problem in _list_case(prepared, dispatch.settings, export):
                print(printable(f"ERROR {prepared.case.case_id}: {problem}"), file=sys.stderr)
                code = NOT_TRUSTWORTHY
    return code


def _list_case(prepared: PreparedCase, settings: Settings, export: Export | None) -> list[str]:
    """Returns its problems."""
    case = prepared.case
    problems = list(dict.fromkeys(each.problem for each in prepared.variants if each.problem))
    exported = None
    if export and prepared.selection.size:
        exported = prepared.target(settings).mutants()
        if problem := why_not_exportable(exported):
            return [*problems, problem]
        export.write_original(exported)
    label = case.source.path if case.source else "grover"
    for mutant in list_mutants(prepared, settings):
        print(
            *map(printable, (mutant.case_id, mutant.operator, label, mutant.description)), sep="\t"
        )
        if export and exported and mutant.change and export.takes(mutant.operator, None, None):
            export.write(mutant.case_id, exported, mutant.change)
    return problems
