"""Under `ExportMutants`: writes the gate mutants of a batch as files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from quantum_transforms.cases.case import Case
from quantum_transforms.mutation.export import Export, why_not_exportable
from quantum_transforms.mutation.export_mark import source_hash
from quantum_transforms.records.batch import Batch, ExportError
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.stages.expanding import prepare_case


def remove_outdated(
    outdated: Mapping[str, list[str]], cases: Sequence[Case], dispatch: Dispatch
) -> None:
    """`outdated` is from `Export.check_folder`. A program that cannot be read keeps its export."""
    left = {source: paths for source, paths in outdated.items() if paths}
    for case in cases:
        if source_hash(case) in left and any(
            each.programs for each in prepare_case(case, dispatch)
        ):
            dispatch.storage.delete(left.pop(source_hash(case)))


def export_batch(batch: Batch, export: Export) -> Batch:
    """Returns the batch, with an error for the summary if its program cannot be written."""
    if batch.target is None:
        return batch
    mutants = batch.target.mutants()
    if problem := why_not_exportable(mutants):
        return replace(batch, export_errors=[ExportError(str(batch.target.rows[0].path), problem)])
    taken = {
        record.mut.key: record.test.case_id
        for record in batch.records()
        if record.mut.key is not None
        and export.takes(record.mut.operator, record.status, record.verdict.distance)
    }
    for change in mutants.with_keys(taken):
        export.write(taken[change.key], mutants, change)
    if taken:
        export.write_original(mutants)
    return batch
