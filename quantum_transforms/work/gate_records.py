"""The records of a slice's gate mutants, built a column at a time."""

import posixpath
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from math import isnan
from typing import Any

import numpy as np

from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.histogram import IMPOSSIBLE
from quantum_transforms.circuit.program import Location
from quantum_transforms.engine.results import SHOWS_RULED_OUT, Array
from quantum_transforms.mutation.gate_operators import Description
from quantum_transforms.settings import Settings
from quantum_transforms.store.avro import Column
from quantum_transforms.store.run_folder import PLACE_FILES
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.oracles import ORACLES, oracles_killing
from quantum_transforms.verdicts.rulings import Ruling
from quantum_transforms.verdicts.tally import GATE, Group, add
from quantum_transforms.work.batches import Batch, batch_of, template, with_strata
from quantum_transforms.work.experiment import mutant_id
from quantum_transforms.work.kill_matrix import has_kill_matrix, matrix_part
from quantum_transforms.work.places import places_block
from quantum_transforms.work.scoring import Scores
from quantum_transforms.work.slices import Slice
from quantum_transforms.work.suites import SuiteFacts
from quantum_transforms.work.survivors import curve_terms, partition_tallies, why_it_lives

_STATUSES = (names.KILLED, names.EQUIVALENT, names.SURVIVED)
_KILLED, _EQUIVALENT, _SURVIVED = range(3)


def unscored_batch(
    piece: Slice, edits: Sequence[Change], ruling: Ruling, settings: Settings
) -> Batch:
    """Mutants that were not tried, and all get one ruling."""
    return mutant_batch(
        mutant_template(piece, edits, ruling, settings), piece, len(edits), settings
    )


def scored_batch(
    piece: Slice, edits: Sequence[Change], scores: Scores, settings: Settings
) -> Batch:
    record = _scored_template(piece, edits, scores, settings)
    batch, rows = mutant_batch(record, piece, len(edits), settings), piece.subject.rows
    tallies = batch.tallies | partition_tallies(rows, scores)
    add(
        tallies[Group("all", GATE).key],
        curve_terms(np.array(record["mut"]["key"]), scores, settings),
    )
    batch = batch._replace(tallies=tallies)
    if rows[0].path is not None and rows[0].applied is None:
        batch = batch._replace(
            suite_facts=[SuiteFacts.of(piece.subject._replace(folder=None, loaded={}), scores)]
        )
    if has_kill_matrix(rows):
        labels = record["test"]["case_id"], record["mutation"]["status"]
        part = matrix_part(rows, piece.number, *labels, scores.kills, settings.stop_at_first_kill)
        batch = batch._replace(matrix_parts=[part])
    return batch


def _scored_template(
    piece: Slice, edits: Sequence[Change], scores: Scores, settings: Settings
) -> dict[str, Any]:
    rows, shown_row = piece.subject.rows, scores.shown_row.tolist()
    record = mutant_template(piece, edits, piece.controls[0], settings, shown_row)
    state = np.select(
        [scores.kills.any(axis=1), scores.equivalent], [_KILLED, _EQUIVALENT], _SURVIVED
    )
    states, jury = state.tolist(), _jury(piece, settings)

    def by_row(values: list[Any]) -> Any:
        return values[0] if len(set(values)) == 1 else Column(map(values.__getitem__, shown_row))

    def by_state(*values: Any) -> Column:
        return Column(map(values.__getitem__, states))

    tests = [template(row, piece.controls[0], settings)["test"] for row in rows]
    for field in ("partition", "expected", "input", "parameters", "shots"):
        record["test"][field] = by_row([test[field] for test in tests])
    record["meta"] = by_row([tuple(row.meta.items()) for row in rows])
    messages, reasons, needed = (
        _messages(scores, states, jury, settings),
        Column([None] * len(edits)),
        Column([None] * len(edits)),
    )
    for index in np.flatnonzero(state == _SURVIVED).tolist():
        reasons[index], needed[index], why = why_it_lives(
            scores, index, jury, piece.subject.bindings, settings
        )
        messages[index] = why + messages[index]
    record["assert"] = {
        "verdict": by_state(names.DISAGREE if jury else names.FAIL, names.PASS, names.PASS),
        "message": messages,
    }
    record["consensus"] = {
        "majority": by_row([control.majority for control in piece.controls]),
        "dissenters": by_state((settings.mutated,) if jury else (), (), ()),
    }
    record["mutation"] = {
        "status": by_state(*_STATUSES),
        "distance": Column(None if isnan(d) else d for d in np.round(scores.distances, 9).tolist()),
        "killed_by": _killers(scores.kills, [row.case_id for row in rows]),
        "oracles": Column(map(_oracles, scores.flags.tolist())),
        "reason": reasons,
        "shots_needed": needed,
    }
    record["branches"] = [
        _own_branch(scores, settings) if branch["name"] == settings.mutated else branch
        for branch in piece.controls[0].branches
    ]
    return record


_oracles = lru_cache(oracles_killing)


def mutant_template(
    piece: Slice,
    edits: Sequence[Change],
    ruling: Ruling,
    settings: Settings,
    shown_rows: Sequence[int] = (),
) -> dict[str, Any]:
    """`shown_rows` says for each mutant which row's parameter values its angles are given at."""
    subject, base = piece.subject, piece.subject.rows[0]
    described = list(map(subject.mutants(settings).describe, edits))
    for index, shown in enumerate(shown_rows if base.parameters else ()):
        binding = subject.rows[shown].binding
        (edit,) = subject.rebound([edits[index]], binding, settings)
        described[index] = subject.mutants(settings, binding).describe(edit)
    columns = Description(*map(Column, zip(*described, strict=True)))  # type: ignore[arg-type]
    record = template(base, ruling, settings)
    record["test"]["case_id"] = Column(mutant_id(base, name) for name in columns.name)
    record["mut"] |= {
        "applied": True,
        "operator": columns.operator,
        "base_case_id": base.case_id,
        "target_attr": "circuit",
        "original_value": columns.original,
        "mutated_value": columns.mutated,
        "gate": columns.gate,
        "position": columns.position,
        "position_interval": columns.position_interval,
        "place": columns.place,
        "key": Column(edit.key for edit in edits),
        "file": _files(base.path, [each.location for each in described]),
        "line": Column(each.location and each.location.line for each in described),
    }
    return record


def _files(program: str | None, locations: Sequence[Location | None]) -> Column:
    """An included file lies beside the program, or below."""
    folder = posixpath.dirname(program or "")
    path_of = {
        location: location
        and (posixpath.join(folder, location.include) if location.include else program)
        for location in set(locations)
    }
    return Column(map(path_of.__getitem__, locations))


def mutant_batch(record: dict[str, Any], piece: Slice, size: int, settings: Settings) -> Batch:
    batch = batch_of(record, size, GATE, piece.subject.rows, settings)
    places = places_block(record, piece.subject.mutants(settings), piece.number == 0)
    batch = batch._replace(
        blocks=batch.blocks | {PLACE_FILES: places}, program=piece.subject.program
    )
    return with_strata(batch, piece.subject.rows[0].case_id, settings)


def _jury(piece: Slice, settings: Settings) -> bool:
    """Whether mutants are held against other branches, and not only against their own control."""
    row = piece.subject.rows[0]
    if not ORACLES[settings.oracle].has_jury or (row.grover and row.noise.model != "none"):
        return False
    others = (branch for branch in piece.controls[0].branches if branch["name"] != settings.mutated)
    return any(branch["status"] == names.OK for branch in others)


def _messages(scores: Scores, states: list[int], jury: bool, settings: Settings) -> Column:
    """For a survivor, only the ending."""
    oracle, standard = ORACLES[settings.oracle], "jury" if jury else "control"
    alone = f" This rests on a single voter, {settings.mutated}." * (oracle.has_jury and not jury)
    killed = f"Killed: {oracle.killed.format(standard=standard)}."
    usual = (killed, f"Equivalent: no test could tell it from its control.{alone}", alone)
    shown = scores.shown.trials
    ruled_out = shown.flags & oracle.flags & SHOWS_RULED_OUT
    witnesses = np.where(ruled_out > 0, shown.witnesses, b"").astype(str).tolist()
    return Column(
        f"Killed: its shots show {witness}, which the {standard} rules out."
        if witness
        else usual[state]
        for state, witness in zip(states, witnesses, strict=True)
    )


def _killers(kills: Array, case_ids: list[str]) -> Column:
    patterns = np.ascontiguousarray(kills).view(f"V{len(case_ids)}").ravel().tolist()
    killers = {pattern: tuple(compress(case_ids, pattern)) for pattern in set(patterns)}
    return Column(map(killers.__getitem__, patterns))


def _own_branch(scores: Scores, settings: Settings) -> dict[str, Any]:
    shown = scores.shown.trials
    probabilities = _maps(shown.likeliest, np.round(shown.probabilities, 12), IMPOSSIBLE)
    return {
        "name": settings.mutated,
        "route": None,
        "engine": Column(scores.shown.engines.astype(str).tolist()),
        "status": names.OK,
        "message": "",
        "counts": Column(_maps(shown.commonest, shown.counts.astype(np.int64), 1)),
        "probabilities": Column(pairs or None for pairs in probabilities),
    }


def _maps(outcomes: Array, weights: Array, least: float) -> list[tuple[tuple[str, Any], ...]]:
    """Each row's outcomes that weigh enough, which come first, as pairs."""
    pairs = list(zip(outcomes.astype(str).ravel().tolist(), weights.ravel().tolist(), strict=True))
    starts = range(0, len(pairs), outcomes.shape[1])
    sizes = (weights >= least).sum(axis=1).tolist()
    return [tuple(pairs[start : start + size]) for start, size in zip(starts, sizes, strict=True)]
