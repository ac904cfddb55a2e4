"""The records of a slice's gate mutants, built a column at a time."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from quantum_transforms.circuit.edit import Edit
from quantum_transforms.circuit.histogram import IMPOSSIBLE
from quantum_transforms.engine.results import SHOWS_RULED_OUT, Array
from quantum_transforms.mutation.gate_operators import Description
from quantum_transforms.settings import Settings
from quantum_transforms.store.avro import Column
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.oracles import ORACLES, oracles_killing
from quantum_transforms.verdicts.rulings import Ruling
from quantum_transforms.verdicts.tally import GATE
from quantum_transforms.work.batches import Batch, batch_of, template, with_strata
from quantum_transforms.work.experiment import mutant_id
from quantum_transforms.work.scoring import Scores
from quantum_transforms.work.slices import Slice


def unscored_batch(
    piece: Slice, edits: Sequence[Edit], ruling: Ruling, settings: Settings
) -> Batch:
    """Mutants that were not tried, and all get one ruling."""
    return _batch(_template(piece, edits, ruling, settings), piece, len(edits), settings)


def scored_batch(piece: Slice, edits: Sequence[Edit], scores: Scores, settings: Settings) -> Batch:
    record = _template(piece, edits, piece.controls[0], settings)
    rows, shown_row = piece.subject.rows, scores.shown_row.tolist()

    def by_row(values: list[Any]) -> Any:
        return values[0] if len(set(values)) == 1 else Column(map(values.__getitem__, shown_row))

    for field in ("partition", "expected", "input", "shots"):
        values = [template(row, piece.controls[0], settings)["test"][field] for row in rows]
        record["test"][field] = by_row(values)
    record["meta"] = by_row([tuple(row.meta.items()) for row in rows])
    killed = scores.kills.any(axis=1)
    state = np.where(killed, 0, np.where(scores.equivalent, 1, 2)).tolist()

    def by_state(if_killed: Any, if_equivalent: Any, if_survived: Any) -> Column:
        return Column(map((if_killed, if_equivalent, if_survived).__getitem__, state))

    jury = _jury(piece, settings)
    distances = [None if d != d else d for d in np.round(scores.distances, 9).tolist()]
    record["assert"] = {
        "verdict": by_state(names.DISAGREE if jury else names.FAIL, names.PASS, names.PASS),
        "message": _messages(scores, state, distances, jury, settings),
    }
    record["consensus"] = {
        "majority": by_row([control.majority for control in piece.controls]),
        "dissenters": by_state((settings.mutated,) if jury else (), (), ()),
    }
    record["mutation"] |= {
        "status": by_state(names.KILLED, names.EQUIVALENT, names.SURVIVED),
        "distance": Column(distances),
        "killed_by": _killers(scores.kills, [row.case_id for row in rows]),
        "oracles": Column(map(_oracles, scores.flags.tolist())),
        "reason": Column(
            names.UNKNOWN if s == 2 and d is None else None
            for s, d in zip(state, distances, strict=True)
        ),
    }
    record["branches"] = [
        _own_branch(scores, settings) if branch["name"] == settings.mutated else branch
        for branch in piece.controls[0].branches
    ]
    return _batch(record, piece, len(edits), settings)


_oracles = lru_cache(oracles_killing)


def _template(
    piece: Slice, edits: Sequence[Edit], ruling: Ruling, settings: Settings
) -> dict[str, Any]:
    base = piece.subject.rows[0]
    described = map(piece.subject.mutants(settings).describe, edits)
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
        "key": Column(edit.key for edit in edits),
    }
    return record


def _batch(record: dict[str, Any], piece: Slice, size: int, settings: Settings) -> Batch:
    batch = batch_of(record, size, GATE, piece.subject.rows, settings)
    batch = batch._replace(program=piece.subject.program)
    return with_strata(batch, piece.subject.rows[0].case_id, settings)


def _jury(piece: Slice, settings: Settings) -> bool:
    """Whether mutants are held against other branches, and not only against their own control."""
    row = piece.subject.rows[0]
    if not ORACLES[settings.oracle].has_jury or (row.grover and row.noise.model != "none"):
        return False
    others = (branch for branch in piece.controls[0].branches if branch["name"] != settings.mutated)
    return any(branch["status"] == names.OK for branch in others)


def _messages(
    scores: Scores, state: list[int], distances: list[float | None], jury: bool, settings: Settings
) -> Column:
    oracle, standard = ORACLES[settings.oracle], "jury" if jury else "control"
    alone = (
        "" if jury or not oracle.has_jury else f" This rests on a single voter, {settings.mutated}."
    )
    killed = f"Killed: {oracle.killed.format(standard=standard)}."
    spared = oracle.spared.format(standard=standard)
    equivalent = f"Equivalent: no test could tell it from its control.{alone}"
    shown = scores.shown.trials
    ruled_out = shown.flags & oracle.flags & SHOWS_RULED_OUT
    witnesses = np.where(ruled_out > 0, shown.witnesses, b"").astype(str).tolist()

    def survived(distance: float | None) -> str:
        apart = "an unknown distance" if distance is None else f"distance {distance:.3g}"
        return f"Survived at {apart} from its control: {spared}.{alone}"

    return Column(
        f"Killed: its shots show {witness}, which the {standard} rules out."
        if witness
        else (survived(distance) if each == 2 else equivalent if each else killed)
        for each, witness, distance in zip(state, witnesses, distances, strict=True)
    )


def _killers(kills: Array, case_ids: list[str]) -> Column:
    patterns, which = np.unique(kills, axis=0, return_inverse=True)
    killers = [tuple(case_ids[row] for row in np.flatnonzero(pattern)) for pattern in patterns]
    return Column(map(killers.__getitem__, which.tolist()))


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
