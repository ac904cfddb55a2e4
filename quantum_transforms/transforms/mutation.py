"""The mutation graph.

                  ┌─► RunBranch(qiskit) ─┐
    ExpandMutants ┼─► RunBranch(cirq) ───┼─► JoinBranches ─► Judge ─► ScoreMutants ─► batches
                  └─► RunBranch(qrisp) ──┘

The jury runs once for a case. Its gate mutants follow in slices, once the control has passed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import apache_beam as beam

from quantum_transforms import progress
from quantum_transforms.cases.case import Case
from quantum_transforms.errors import UsageError, unknown_name
from quantum_transforms.settings import Settings
from quantum_transforms.transforms.concurrency import FlatMapInWorkers
from quantum_transforms.transforms.stage import KEYED, Stage, count_case, count_records
from quantum_transforms.verdicts import names
from quantum_transforms.work.case_stages import Docket, expand_case, judge_case, run_branch
from quantum_transforms.work.slice_stage import score_slice
from quantum_transforms.work.slices import Slice

_DOCKET = ""


class ExpandMutants(Stage):
    """`Case` in, `(run_id-case_id, Docket)` out: the parsed case with its choice of mutants."""

    def expand(self, cases: Any) -> Any:
        dispatch = self.dispatch

        def expand(case: Case) -> Iterator[tuple[str, Docket]]:
            for docket in expand_case(case, dispatch):
                yield f"{dispatch.settings.run_id}-{docket.experiment.case.case_id}", docket

        return cases | FlatMapInWorkers(expand, self.settings).with_output_types(KEYED)


class RunBranch(Stage):
    """`(key, Docket)` in, `(key, answers)` out: exactly one element for each, whatever happens.

    There is an `Answer` for each control and config mutant, or None where it was not to be run.
    """

    answer: Any = staticmethod(run_branch)

    def __init__(self, name: str, settings: Settings | None = None) -> None:
        super().__init__(settings)
        if name not in self.settings.specs:
            raise UsageError(unknown_name("branch", name, self.settings.specs))
        self.name = name

    def default_label(self) -> str:
        return f"{type(self).__name__}({self.name})"

    def expand(self, dockets: Any) -> Any:
        dispatch, name, answer = self.dispatch, self.name, self.answer

        def run(keyed: tuple[str, Docket]) -> Iterator[tuple[str, Any]]:
            yield keyed[0], answer(keyed[1], name, dispatch)
            progress.counts[progress.ANSWERS] += 1

        return dockets | FlatMapInWorkers(run, self.settings).with_output_types(KEYED)


class JoinBranches(beam.PTransform):
    """`(dockets, {branch: answers})` in, `(Docket, {branch: answers})` out, one for each key."""

    def expand(self, inputs: Any) -> Any:
        dockets, answers = inputs
        return {_DOCKET: dockets, **answers} | beam.CoGroupByKey() | beam.MapTuple(_one_vote_each)


def _one_vote_each(key: str, groups: Any) -> Any:
    """Of results delivered twice it takes one, and the same one in whatever order they came."""
    if not (dockets := list(groups[_DOCKET])):
        raise ValueError(f"got answers for the key {key!r}, but no docket")
    replies = {
        name: min(groups[name], key=_failures, default=None) for name in groups if name != _DOCKET
    }
    return dockets[0], replies


def _failures(reply: Any) -> list[tuple[bool, str]]:
    return [(each.status != names.OK, each.message) for each in reply if each]


class Judged(NamedTuple):
    batches: Any
    slices: Any


class Judge(Stage):
    """What `JoinBranches` emits in, `(batches, slices)` out.

    Each case gives one `Batch`, with the records of its controls and config mutants, and a `Slice`
    for each part of its gate mutants.
    """

    def expand(self, joined: Any) -> Any:
        dispatch = self.dispatch
        outputs = joined | FlatMapInWorkers(
            lambda pair: judge_case(pair[0], pair[1], dispatch), self.settings
        )
        return Judged(*(outputs | beam.Partition(_count_judged, 2)))


def _count_judged(output: Any, _outputs: int) -> int:
    if isinstance(output, Slice):
        progress.counts[progress.WORK_DUE] += output.part.size
        return 1
    count_case(output)
    return 0


class ScoreMutants(Stage):
    """`Slice` in, `Batch` out, with one record for each gate mutant. A `Batch` passes through."""

    def expand(self, slices: Any) -> Any:
        dispatch = self.dispatch

        def score(piece: Any) -> Iterator[tuple[Any, bool]]:
            is_slice = isinstance(piece, Slice)
            yield score_slice(piece, dispatch) if is_slice else piece, is_slice

        # What one element fans out to stays on its worker unless it is shuffled.
        return (
            slices
            | beam.Reshuffle()
            | FlatMapInWorkers(score, self.settings)
            | beam.MapTuple(_count_scored)
        )


def _count_scored(batch: Any, is_new: bool) -> Any:
    if is_new:
        progress.counts[progress.WORK_DONE] += batch.count_mutants()
        count_records(batch)
    return batch


class RunMutationTest(Stage):
    """`Case` in, `Batch` out: the whole graph above."""

    def expand(self, cases: Any) -> Any:
        dockets = cases | ExpandMutants(self.settings, self.checkpoints)
        answers = {name: dockets | RunBranch(name, self.settings) for name in self.settings.specs}
        judged = (dockets, answers) | JoinBranches() | Judge(self.settings, self.checkpoints)
        # A Flatten after the scoring would make the in-process runner hold every record in memory.
        return tuple(judged) | beam.Flatten() | ScoreMutants(self.settings, self.checkpoints)
