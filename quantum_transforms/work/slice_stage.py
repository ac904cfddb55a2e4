"""What happens to a slice of gate mutants: it is scored, or restored, and becomes records."""

from collections.abc import Sequence

from quantum_transforms.seeds import derive_seed, digest
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.rulings import Ruling, error_ruling
from quantum_transforms.work.batches import Batch, merged
from quantum_transforms.work.benches import load_engine
from quantum_transforms.work.case_stages import failure_answer
from quantum_transforms.work.dispatch import Dispatch
from quantum_transforms.work.gate_records import scored_batch, unscored_batch
from quantum_transforms.work.ready_files import with_files_read
from quantum_transforms.work.scoring import Scores, score
from quantum_transforms.work.slices import Part, Slice
from quantum_transforms.work.workers import Need, TaskError

_ANY_SLICE = 1000
"""A timeout, in cases, for work that runs no framework."""


def score_slice(piece: Slice, dispatch: Dispatch) -> Batch:
    """Runs in Beam's process. A mutant that breaks its branch costs only itself an ERROR."""
    if piece.ruling:
        return dispatch.call([], _rule_all, piece, piece.ruling, cases=_ANY_SLICE)
    if piece.subject.folder and not piece.subject.loaded:
        subject, unreadable = with_files_read(piece.subject, piece.part.keys, dispatch)
        piece = piece._replace(
            # A file may have changed since the run was launched.
            name=f"{piece.name}-{digest(subject.loaded)}",
            subject=subject,
            failures=piece.failures | unreadable,
        )
    if stored := dispatch.restore(piece.name):
        batch = dispatch.call([], _restore, piece, stored, cases=_ANY_SLICE)
        return batch.counting("reused_mutants", piece.part.size)
    if piece.failures:
        return _score_around_failures(piece, dispatch)
    needs: list[Need] = [(load_engine,)]
    needs += [] if piece.swept else [dispatch.framework(dispatch.settings.mutated)]
    is_ours = piece.swept or piece.subject.folder
    cases = len(piece.subject.rows) * (max(piece.part.size, _ANY_SLICE) if is_ours else 1)
    try:
        batch, scores = dispatch.call(needs, _score, piece, cases=cases)
    except TaskError as error:
        if piece.swept or piece.part.size == 1:
            return _fail(piece, error, dispatch)
        keys = [edit.key for edit in piece.part.edits(piece.subject, dispatch.settings)]
        return merged([score_slice(_only(piece, [key]), dispatch) for key in keys])
    dispatch.keep(piece.name, scores)
    return batch


def _only(piece: Slice, keys: Sequence[int]) -> Slice:
    name = f"{piece.name}-{derive_seed(*keys)}"
    return piece._replace(name=name, part=Part(len(keys), keys=keys), failures={})


def _score_around_failures(piece: Slice, dispatch: Dispatch) -> Batch:
    keys = [edit.key for edit in piece.part.edits(piece.subject, dispatch.settings)]
    failed = [key for key in keys if key in piece.failures]
    batches = [
        _fail(_only(piece, [key]), TaskError(piece.failures[key]), dispatch) for key in failed
    ]
    if rest := [key for key in keys if key not in piece.failures]:
        batches.append(score_slice(_only(piece, rest), dispatch))
    return merged(batches)


def _fail(piece: Slice, error: TaskError, dispatch: Dispatch) -> Batch:
    mutated = dispatch.settings.mutated
    failure = failure_answer(mutated, error).as_record(0)
    branches = [failure if each["name"] == mutated else each for each in piece.controls[0].branches]
    ruling = error_ruling(f"It could not be run. {error}")._replace(branches=branches)
    return score_slice(piece._replace(ruling=ruling), dispatch)


def _rule_all(piece: Slice, ruling: Ruling, settings: Settings) -> Batch:
    return unscored_batch(piece, piece.part.edits(piece.subject, settings), ruling, settings)


def _restore(piece: Slice, stored: bytes, settings: Settings) -> Batch:
    edits = piece.part.edits(piece.subject, settings)
    return scored_batch(piece, edits, Scores.from_bytes(stored), settings)


def _score(piece: Slice, settings: Settings) -> tuple[Batch, bytes]:
    edits = piece.part.edits(piece.subject, settings)
    scores = score(edits, piece.subject, settings)
    return scored_batch(piece, edits, scores, settings), scores.to_bytes()
