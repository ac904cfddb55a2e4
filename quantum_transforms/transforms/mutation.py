"""The mutation graph.

                  ┌─► RunBranch(qiskit) ─┐
    ExpandMutants ┼─► RunBranch(cirq) ───┼─► JoinBranches ─► Judge ─► ScoreMutants ─► batches
                  └─► RunBranch(qrisp) ──┘

The jury runs once for a case. Its gate mutants follow in slices, once the control has passed.
"""

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import apache_beam as beam

from quantum_transforms import progress
from quantum_transforms.branches.answers import BranchStatus
from quantum_transforms.cases.case import Case
from quantum_transforms.errors import UsageError, unknown_name
from quantum_transforms.report.estimate import describe_scoring
from quantum_transforms.runner.concurrency import FlatMapInWorkers
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.scoring.slices import Slice
from quantum_transforms.settings import Settings
from quantum_transforms.stages.branching import run_branch
from quantum_transforms.stages.expanding import expand_case
from quantum_transforms.stages.judging import judge_case
from quantum_transforms.stages.scoring import score_slice
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.transforms.stage import KEYED, Stage, count_case, count_records

_CASE = ""
_LOG = logging.getLogger(__name__)


class ExpandMutants(Stage):
    """Reads each `Case`'s program, and chooses its mutants.

    Args:
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        `(key, prepared case)` for each, where the key is `run_id-case_id`.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="none", run_id="r")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     prepared = pipeline | qt.ReadCases(rows=rows) | qt.ExpandMutants(settings)
        ...     _ = prepared | beam.Keys() | beam.Map(print)
        r-case-000
    """

    def expand(self, cases: Any) -> Any:
        dispatch = self.dispatch

        def expand(case: Case) -> Iterator[tuple[str, PreparedCase]]:
            prepared_cases = expand_case(case, dispatch)
            _announce(case, prepared_cases, dispatch.settings)
            for prepared in prepared_cases:
                yield f"{dispatch.settings.run_id}-{prepared.case.case_id}", prepared

        return cases | FlatMapInWorkers(expand, dispatch).with_output_types(KEYED)


def _announce(case: Case, prepared_cases: list[PreparedCase], settings: Settings) -> None:
    """A launcher that shares this process adds the costs up. Elsewhere each goes to the log."""
    costs = [(each.selection.size, each.cost) for each in prepared_cases if each.cost]
    costs = [(size, cost) for size, cost in costs if size]
    for listener in progress.listeners:
        listener(costs)
    if costs and not progress.listeners:
        is_sample = settings.mutants_per_row is not None
        _LOG.info("%s: %s", case.case_id, describe_scoring(costs, 1, is_sample))


class RunBranch(Stage):
    """Has one branch run the controls and config mutants that `ExpandMutants` emits.

    Args:
        name: One of the branches of the settings.
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        `(key, answers)`, exactly once for each key, whatever happens. There is an answer for each
        control and config mutant, or None where it was not to be run. Past 24 MiB for all branches,
        answers come without their outcomes, which `Judge` fetches or computes again.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     prepared = pipeline | qt.ReadCases(rows=rows) | qt.ExpandMutants(settings)
        ...     answers = prepared | qt.RunBranch("cirq", settings) | beam.Values()
        ...     _ = answers | beam.Map(lambda each: print(each[0].histogram.top()))
        10
    """

    answer: Any = staticmethod(run_branch)

    def __init__(
        self, name: str, settings: Settings | None = None, checkpoints: Checkpoints | None = None
    ) -> None:
        super().__init__(settings, checkpoints)
        if name not in self.settings.specs:
            raise UsageError(unknown_name("branch", name, self.settings.specs))
        self.name = name

    def default_label(self) -> str:
        return f"{type(self).__name__}({self.name})"

    def expand(self, prepared_cases: Any) -> Any:
        dispatch, name, answer = self.dispatch, self.name, self.answer

        def run(keyed: tuple[str, PreparedCase]) -> Iterator[tuple[str, Any]]:
            yield keyed[0], answer(keyed[1], name, dispatch)
            progress.counts[progress.ANSWERS] += 1

        return prepared_cases | FlatMapInWorkers(run, dispatch).with_output_types(KEYED)


class JoinBranches(beam.PTransform):
    """Joins the answers of the branches, with `CoGroupByKey`.

    It takes a pair: what `ExpandMutants` emits, and by name what each `RunBranch` does.

    Returns:
        `(prepared case, answers by branch)`, once for each key.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     prepared = pipeline | qt.ReadCases(rows=rows) | qt.ExpandMutants(settings)
        ...     answers = {"cirq": prepared | qt.RunBranch("cirq", settings)}
        ...     joined = (prepared, answers) | qt.JoinBranches()
        ...     _ = joined | beam.Map(lambda pair: print(list(pair[1])))
        ['cirq']
    """

    def expand(self, inputs: Any) -> Any:
        prepared_cases, answers = inputs
        return (
            {_CASE: prepared_cases, **answers} | beam.CoGroupByKey() | beam.MapTuple(_one_vote_each)
        )


def _one_vote_each(key: str, groups: Any) -> Any:
    """Of results delivered twice it takes one, and the same one in whatever order they came."""
    if not (prepared_cases := list(groups[_CASE])):
        raise ValueError(f"got answers for the key {key!r}, but no case")
    replies = {
        name: min(groups[name], key=_failures, default=None) for name in groups if name != _CASE
    }
    return prepared_cases[0], replies


def _failures(reply: Any) -> list[tuple[bool, str]]:
    return [(each.status is not BranchStatus.OK, each.message) for each in reply if each]


class Judged(NamedTuple):
    batches: Any
    slices: Any


class Judge(Stage):
    """Judges what `JoinBranches` emits, and cuts the gate mutants into slices.

    Args:
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        `(batches, slices)`. Each case gives one batch, with the records of its controls and config
        mutants, and a slice for each part of its gate mutants. Past 8 MiB, those records follow in
        more batches.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     prepared = pipeline | qt.ReadCases(rows=rows) | qt.ExpandMutants(settings)
        ...     answers = {"cirq": prepared | qt.RunBranch("cirq", settings)}
        ...     batches, slices = (prepared, answers) | qt.JoinBranches() | qt.Judge(settings)
        ...     records = batches | qt.ExtractVerdicts()
        ...     _ = records | beam.Map(lambda record: print(record["assert"]["verdict"]))
        PASS
    """

    def expand(self, joined: Any) -> Any:
        dispatch = self.dispatch
        outputs = joined | FlatMapInWorkers(
            lambda pair: judge_case(pair[0], pair[1], dispatch), dispatch
        )
        return Judged(*(outputs | beam.Partition(_count_judged, 2)))


def _count_judged(output: Any, _outputs: int) -> int:
    if isinstance(output, Slice):
        progress.counts[progress.WORK_DUE] += output.mutants.size
        return 1
    count_case(output)
    return 0


class ScoreMutants(Stage):
    """Scores the slices that `Judge` emits. A batch passes through.

    Args:
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        A batch for each slice, with one record for each gate mutant.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="gate.remove")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     prepared = pipeline | qt.ReadCases(rows=rows) | qt.ExpandMutants(settings)
        ...     answers = {"cirq": prepared | qt.RunBranch("cirq", settings)}
        ...     batches, slices = (prepared, answers) | qt.JoinBranches() | qt.Judge(settings)
        ...     operators = slices | qt.ScoreMutants(settings) | qt.SumSurvival()
        ...     _ = operators | beam.Map(lambda each: print(each["operator"]))
        gate.remove
    """

    def expand(self, slices: Any) -> Any:
        dispatch = self.dispatch

        def score(element: Any) -> Iterator[tuple[Any, bool]]:
            is_slice = isinstance(element, Slice)
            yield score_slice(element, dispatch) if is_slice else element, is_slice

        # What one element fans out to stays on its worker unless it is shuffled.
        return (
            slices
            | beam.Reshuffle()
            | FlatMapInWorkers(score, dispatch)
            | beam.MapTuple(_count_scored)
        )


def _count_scored(batch: Any, is_new: bool) -> Any:
    if is_new:
        progress.counts[progress.WORK_DONE] += batch.count_mutants()
        count_records(batch)
    return batch


class RunMutationTest(Stage):
    """The whole mutation graph, from `ExpandMutants` to `ScoreMutants`. It takes `Case`s.

    Args:
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        Batches, which hold a record for each control and each mutant.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="marked_state.bitflip")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     _ = batches | qt.SumScores() | beam.Map(lambda scores: print(scores["killed"]))
        2
    """

    def expand(self, cases: Any) -> Any:
        prepared_cases = cases | ExpandMutants(self.settings, self.checkpoints)
        answers = {
            name: prepared_cases | RunBranch(name, self.settings, self.checkpoints)
            for name in self.settings.specs
        }
        judged = (prepared_cases, answers) | JoinBranches() | Judge(self.settings, self.checkpoints)
        # A Flatten after the scoring would make the in-process runner hold every record in memory.
        return tuple(judged) | beam.Flatten() | ScoreMutants(self.settings, self.checkpoints)
