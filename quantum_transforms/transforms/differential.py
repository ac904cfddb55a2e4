"""The differential graph.

              ┌─► RunRoutes(qiskit) ─┐                   ┌─► batches
ExpandMutants ┼─► RunRoutes(cirq) ───┼─► JoinBranches ─► Examine
              └─► RunRoutes(qrisp) ──┘                   └─► ShrinkFaults ─► findings
"""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import apache_beam as beam

from quantum_transforms import progress
from quantum_transforms.differential.examining import Suspect, examine, run_routes
from quantum_transforms.differential.findings import (
    investigate,
    merge_findings,
    merge_suspects,
    suspect_key,
)
from quantum_transforms.differential.sources import generated_cases
from quantum_transforms.store.run_folder import FINDING_FILES
from quantum_transforms.transforms.concurrency import FlatMapInWorkers
from quantum_transforms.transforms.mutation import ExpandMutants, JoinBranches, RunBranch
from quantum_transforms.transforms.reading import emit_cases
from quantum_transforms.transforms.stage import KEYED, Merge, Stage, count_case
from quantum_transforms.transforms.writing import encode_blocks, write_blocks


class GeneratePrograms(beam.PTransform):
    """Emits `count` generated programs as `Case`s, of every family or of those named."""

    def __init__(self, count: int, families: Sequence[str] = (), seed: int = 0) -> None:
        super().__init__()
        self.cases = generated_cases(count, families, seed)

    def expand(self, begin: Any) -> Any:
        return emit_cases(begin, self.cases)


class RunRoutes(RunBranch):
    """`(key, Docket)` in, `(key, outcomes)` out: what each route of the branch made of it."""

    answer = staticmethod(run_routes)


class Examine(Stage):
    """What `JoinBranches` emits in, `(batches, suspects)` out.

    Each program gives one `Batch` with its record, and a `Suspect` for each route that failed it.
    """

    def expand(self, joined: Any) -> Any:
        dispatch = self.dispatch
        outputs = joined | FlatMapInWorkers(
            lambda pair: examine(pair[0], pair[1], dispatch), self.settings
        )
        return tuple(outputs | beam.Partition(_count_examined, 2))


def _count_examined(output: Any, _outputs: int) -> int:
    if isinstance(output, Suspect):
        return 1
    count_case(output)
    return 0


class ShrinkFaults(Stage):
    """`Suspect` in, one dict out for each distinct fault, as in `schemas/finding.avsc`."""

    def expand(self, suspects: Any) -> Any:
        dispatch = self.dispatch
        return (
            suspects
            | beam.Map(lambda suspect: (suspect_key(suspect), suspect)).with_output_types(KEYED)
            | "MergeSuspects" >> beam.CombinePerKey(Merge(merge_suspects))
            | beam.MapTuple(_count_due)
            | beam.Reshuffle()
            | FlatMapInWorkers(lambda suspect: [investigate(suspect, dispatch)], self.settings)
            | beam.Map(_count_done).with_output_types(KEYED)
            | "MergeFindings" >> beam.CombinePerKey(Merge(merge_findings))
            | beam.Values()
        )


def _count_due(_key: str, suspect: Any) -> Any:
    progress.counts[progress.WORK_DUE] += 1
    return suspect


def _count_done(finding: Any) -> Any:
    progress.counts[progress.WORK_DONE] += 1
    return finding["id"], finding


class Hunt(NamedTuple):
    batches: Any
    findings: Any


class RunDifferentialTest(Stage):
    """The `Case`s of programs in, `(batches, findings)` out: the whole graph above."""

    def expand(self, cases: Any) -> Any:
        settings = self.settings.model_copy(update={"operators": ()})
        dockets = cases | ExpandMutants(settings, self.checkpoints)
        outcomes = {name: dockets | RunRoutes(name, settings) for name in settings.specs}
        batches, suspects = (
            (dockets, outcomes) | JoinBranches() | Examine(self.settings, self.checkpoints)
        )
        return Hunt(batches, suspects | ShrinkFaults(self.settings, self.checkpoints))


class WriteFindings(beam.PTransform):
    """Findings in; writes `folder/findings-*.avro`."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        super().__init__()
        self.folder = os.fspath(folder)

    def expand(self, findings: Any) -> Any:
        blocks = findings | "Encode" >> encode_blocks("finding")
        return write_blocks(blocks, self.folder, FINDING_FILES)
