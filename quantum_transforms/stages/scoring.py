"""Under `ScoreMutants`: a slice of gate mutants is scored, or restored, and becomes records."""

from quantum_transforms.records.batch import Batch, merged
from quantum_transforms.records.tally import Counted
from quantum_transforms.scoring.gate_records import scored_batch, unscored_batch
from quantum_transforms.scoring.scores import Scores, score
from quantum_transforms.scoring.slices import Slice
from quantum_transforms.seeds import digest
from quantum_transforms.settings import Settings
from quantum_transforms.stages.branching import failure_answer
from quantum_transforms.stages.dispatch import UNTIMED, WITH_ENGINES, Dispatch
from quantum_transforms.stages.mutant_files import with_files_read
from quantum_transforms.verdicts.verdict import error_verdict
from quantum_transforms.workers.process import TaskError


def score_slice(slice_: Slice, dispatch: Dispatch) -> Batch:
    """A mutant that is invalid, or that breaks its branch, costs only itself an ERROR."""
    if slice_.verdict:
        return dispatch.call([], unscored_batch, slice_, slice_.verdict, cases=UNTIMED)
    target, unreadable = with_files_read(slice_.target, slice_.mutants.keys, dispatch)
    if target.loaded:
        # A file may have changed since the run was launched.
        slice_ = slice_._replace(name=f"{slice_.name}-{digest(target.loaded)}", target=target)
    failures = {**slice_.failures, **unreadable}
    if not failures:
        return _restore_or_score(slice_, dispatch)
    keys = [change.key for change in slice_.changes()]
    batches = [
        _failed(slice_.only([key]), TaskError(failures[key]), dispatch)
        for key in keys
        if key in failures
    ]
    if rest := [key for key in keys if key not in failures]:
        batches.append(_restore_or_score(slice_.only(rest), dispatch))
    return merged(batches)


def _restore_or_score(slice_: Slice, dispatch: Dispatch) -> Batch:
    size = slice_.mutants.size
    if stored := dispatch.restore(slice_.name):
        batch = dispatch.call([], _restore, slice_, stored, cases=UNTIMED)
        return batch.counting(Counted.REUSED_MUTANTS, size)
    setups = [WITH_ENGINES]
    if slice_.needs_framework:
        setups.append(dispatch.framework(dispatch.settings.mutated))
    # A slice that a framework may run is sized to take no longer than a case, if its cost is known.
    is_timed = slice_.needs_framework and slice_.target.source.makes_only_edits
    cases = len(slice_.target.rows) * (1 if is_timed else max(size, UNTIMED))
    try:
        batch, scores = dispatch.call(setups, _score, slice_, cases=cases)
    except TaskError as error:
        if size == 1 or not slice_.needs_framework:
            return _failed(slice_, error, dispatch)
        singles = (slice_.only([change.key]) for change in slice_.changes())
        return merged([_restore_or_score(single, dispatch) for single in singles])
    dispatch.keep(slice_.name, scores)
    return batch


def _failed(slice_: Slice, error: TaskError, dispatch: Dispatch) -> Batch:
    mutated = dispatch.settings.mutated
    failure = failure_answer(mutated, error).summary(0)
    branches = [failure if each.name == mutated else each for each in slice_.controls[0].branches]
    verdict = error_verdict(f"It could not be run. {error}", branches)
    return dispatch.call([], unscored_batch, slice_, verdict, cases=UNTIMED)


def _restore(slice_: Slice, stored: bytes, settings: Settings) -> Batch:
    return scored_batch(slice_, slice_.changes(), Scores.from_bytes(stored), settings)


def _score(slice_: Slice, settings: Settings) -> tuple[Batch, bytes]:
    """Runs in a worker. Also gives the checkpoint."""
    changes = slice_.changes()
    scores = score(changes, slice_.target, settings)
    return scored_batch(slice_, changes, scores, settings), scores.to_bytes()
