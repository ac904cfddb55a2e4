"""The records of a slice's gate mutants, built a column at a time."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.program import Location
from quantum_transforms.mutation.protocol import Description
from quantum_transforms.mutation.target import MutationTarget, mutant_id
from quantum_transforms.records.avro import column, map_column
from quantum_transforms.records.batch import Batch, batch_of, with_strata
from quantum_transforms.records.kill_matrix import has_kill_matrix, matrix_part
from quantum_transforms.records.places import places_block
from quantum_transforms.records.record import CaseInfo, MutantInfo, Record
from quantum_transforms.records.tally import Counted, Group, Kind
from quantum_transforms.scoring.gate_verdicts import by_row, verdict_columns
from quantum_transforms.scoring.scores import Scores
from quantum_transforms.scoring.slice_tallies import (
    partition_tallies,
    shots_curve,
    skipped_counters,
    suite_kills,
)
from quantum_transforms.scoring.slices import Slice
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.verdict import Verdict


def unscored_batch(slice_: Slice, verdict: Verdict, settings: Settings) -> Batch:
    """Mutants that were not tried, and all get one verdict."""
    changes = slice_.changes()
    return mutant_batch(mutant_template(slice_, changes, verdict, settings), slice_, settings)


def scored_batch(
    slice_: Slice, changes: Sequence[Change], scores: Scores, settings: Settings
) -> Batch:
    rows = slice_.target.rows
    verdict = verdict_columns(slice_, scores, settings)
    killed_by = _killers(scores.kills, [row.case_id for row in rows])
    template = mutant_template(
        slice_, changes, verdict, settings, killed_by, scores.shown_row.tolist()
    )
    batch = mutant_batch(template, slice_, settings, skipped_counters(scores, settings))
    batch = replace(batch, tallies=batch.tallies | partition_tallies(rows, scores))
    if settings.mutants_per_row is None:
        keys = np.array([change.key for change in changes])
        batch = batch.with_tallies({Group.total(Kind.GATE): shots_curve(keys, scores)})
    if rows[0].path is not None and rows[0].applied is None:
        batch = replace(batch, suite_kills=[suite_kills(slice_.target, scores)])
    if has_kill_matrix(rows):
        part = matrix_part(template, rows, slice_.number, scores.kills, scores.ran)
        batch = replace(batch, matrix_parts=[part])
    return batch


def mutant_batch(
    template: Record, slice_: Slice, settings: Settings, more_counters: tuple[Counted, ...] = ()
) -> Batch:
    target, size = slice_.target, slice_.mutants.size
    batch = batch_of(template, size, Kind.GATE, target.rows, more_counters)
    places = places_block(template, size, None if slice_.number else target.mutants().sites)
    batch = replace(batch, places=places, target=target)
    return with_strata(batch, target.case.case_id, settings)


def mutant_template(
    slice_: Slice,
    changes: Sequence[Change],
    verdict: Verdict,
    settings: Settings,
    killed_by: tuple[str, ...] = (),
    shown_rows: Sequence[int] | None = None,
) -> Record:
    """`shown_rows` says for each mutant which row its record shows; by default, the first."""
    target, base = slice_.target, slice_.target.rows[0]
    shown = [0] * len(changes) if shown_rows is None else shown_rows
    described = _describe(target, changes, shown)
    locations = [each.location for each in described]
    mut = MutantInfo(
        applied=True,
        seed=settings.seed,
        operator=column([each.operator for each in described]),
        base_case_id=base.case_id,
        target_attr="circuit",
        original_value=column([each.original for each in described]),
        mutated_value=column([each.mutated for each in described]),
        gate=column([each.gate for each in described]),
        position=column([each.position for each in described]),
        position_interval=column([each.position_interval for each in described]),
        place=column([each.place for each in described]),
        key=column([change.key for change in changes]),
        file=_files(base.path, locations),
        line=column([location.line if location else None for location in locations]),
    )
    infos = [CaseInfo.of(row, settings) for row in target.rows]
    test = CaseInfo(
        run_id=settings.run_id,
        case_id=column([mutant_id(base, each.name) for each in described]),
        program=base.path,
        partition=by_row([info.partition for info in infos], shown),
        expected=by_row([info.expected for info in infos], shown),
        input=by_row([info.input for info in infos], shown),
        parameters=by_row([info.parameters for info in infos], shown),
        shots=by_row([info.shots for info in infos], shown),
    )
    metas = [tuple(row.meta.items()) for row in target.rows]
    meta = base.meta if len(set(metas)) == 1 else map_column(metas[index] for index in shown)
    return Record(test, mut, verdict, meta, killed_by)


def _describe(
    target: MutationTarget, changes: Sequence[Change], shown: Sequence[int]
) -> list[Description]:
    """A mutant's angles are given at the parameter values of the row that its record shows."""
    if not target.rows[0].parameters:
        return list(map(target.mutants().describe, changes))
    described = []
    for change, index in zip(changes, shown, strict=True):
        binding = target.rows[index].binding
        (rebound,) = target.rebound([change], binding)
        described.append(target.mutants(binding).describe(rebound))
    return described


def _files(program: str | None, locations: Sequence[Location | None]) -> str | None:
    """An included file lies beside the program, or below."""
    path_of: dict[Location | None, str | None] = {None: None}
    for location in filter(None, set(locations)):
        folder, include = posixpath.dirname(program or ""), location.include
        path_of[location] = posixpath.join(folder, include) if include else program
    return column(map(path_of.__getitem__, locations))


def _killers(kills: Array, case_ids: list[str]) -> tuple[str, ...]:
    patterns = np.ascontiguousarray(kills).view(f"V{len(case_ids)}").ravel().tolist()
    killers = {pattern: tuple(compress(case_ids, pattern)) for pattern in set(patterns)}
    return column(map(killers.__getitem__, patterns))
