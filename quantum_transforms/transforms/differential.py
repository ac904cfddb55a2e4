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
from quantum_transforms.differential.examining import RawFinding, examine
from quantum_transforms.differential.findings import (
    absorb_aliases,
    merge_findings,
    merge_raw_findings,
    raw_finding_key,
    shrink_finding,
)
from quantum_transforms.differential.routing import run_routes
from quantum_transforms.differential.sources import generated_cases
from quantum_transforms.runner.avro_sink import encode_blocks, write_blocks
from quantum_transforms.runner.concurrency import FlatMapInWorkers
from quantum_transforms.runner.placement import check_reachable
from quantum_transforms.store.run_folder import FINDING_FILES
from quantum_transforms.transforms.mutation import ExpandMutants, JoinBranches, RunBranch
from quantum_transforms.transforms.reading import emit_cases
from quantum_transforms.transforms.stage import KEYED, Merge, Stage, count_case


class GeneratePrograms(beam.PTransform):
    """The source of a differential pipeline.

    Args:
        count: How many programs to generate.
        families: The names of those to draw from; by default, all.
        seed: Fixes the programs.

    Returns:
        A `Case` for each program.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     cases = pipeline | qt.GeneratePrograms(1, ["echo"])
        ...     _ = cases | beam.Map(lambda case: print(case.case_id))
        echo-0000
    """

    def __init__(self, count: int, families: Sequence[str] = (), seed: int = 0) -> None:
        super().__init__()
        self.cases = generated_cases(count, families, seed)

    def expand(self, begin: Any) -> Any:
        return emit_cases(begin, self.cases)


class RunRoutes(RunBranch):
    """Sends each program that `ExpandMutants` emits through the chosen routes of one branch.

    Args:
        name: One of the branches of the settings.
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        `(key, outcomes)`, with what each route made of the program.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     prepared = pipeline | qt.GeneratePrograms(1, ["echo"]) | qt.ExpandMutants(settings)
        ...     outcomes = prepared | qt.RunRoutes("cirq", settings) | beam.Values()
        ...     _ = outcomes | beam.Map(lambda each: print(each[0].answer.route, each[0].fault))
        translated None
    """

    answer = staticmethod(run_routes)


class Examine(Stage):
    """Holds the outcomes that `JoinBranches` emits against the exact reference.

    Args:
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        `(batches, raw findings)`. Each program gives one batch with its record, and a raw finding
        for each route that failed it.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> import pathlib, tempfile
        >>> folder = pathlib.Path(tempfile.mkdtemp())
        >>> _ = (folder / "p.qasm").write_text("OPENQASM 2.0; qreg q[1]; U(1,0,0) q; barrier q;")
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     prepared = pipeline | qt.ReadCases(programs=folder) | qt.ExpandMutants(settings)
        ...     outcomes = {"cirq": prepared | qt.RunRoutes("cirq", settings)}
        ...     batches, raw = (prepared, outcomes) | qt.JoinBranches() | qt.Examine(settings)
        ...     _ = raw | beam.Map(lambda each: print(each.fault.route, each.fault.kind))
        imported refused
    """

    def expand(self, joined: Any) -> Any:
        dispatch = self.dispatch
        outputs = joined | FlatMapInWorkers(
            lambda pair: examine(pair[0], pair[1], dispatch), dispatch
        )
        return tuple(outputs | beam.Partition(_count_examined, 2))


def _count_examined(output: Any, _outputs: int) -> int:
    if isinstance(output, RawFinding):
        return 1
    count_case(output)
    return 0


class ShrinkFaults(Stage):
    """Shrinks the raw findings that `Examine` emits, and merges those with one cause.

    Args:
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        A dict for each distinct fault, as in `schemas/finding.avsc`.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> import pathlib, tempfile
        >>> folder = pathlib.Path(tempfile.mkdtemp())
        >>> _ = (folder / "p.qasm").write_text("OPENQASM 2.0; qreg q[1]; U(1,0,0) q; barrier q;")
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     prepared = pipeline | qt.ReadCases(programs=folder) | qt.ExpandMutants(settings)
        ...     outcomes = {"cirq": prepared | qt.RunRoutes("cirq", settings)}
        ...     batches, raw = (prepared, outcomes) | qt.JoinBranches() | qt.Examine(settings)
        ...     _ = raw | qt.ShrinkFaults(settings) | beam.Map(lambda each: print(each["features"]))
        ['barrier']
    """

    def expand(self, raw_findings: Any) -> Any:
        dispatch = self.dispatch
        return (
            raw_findings
            | beam.Map(lambda raw: (raw_finding_key(raw), raw)).with_output_types(KEYED)
            | "MergeRawFindings" >> beam.CombinePerKey(Merge(merge_raw_findings))
            | beam.MapTuple(_count_due)
            | beam.Reshuffle()
            | FlatMapInWorkers(lambda raw: [shrink_finding(raw, dispatch)], dispatch)
            | beam.Map(_count_done).with_output_types(KEYED)
            | "MergeFindings" >> beam.CombinePerKey(Merge(merge_findings))
            | beam.MapTuple(_by_route).with_output_types(KEYED)
            | "GatherByRoute" >> beam.GroupByKey()
            | beam.FlatMapTuple(lambda _, findings: absorb_aliases(findings))
        )


def _by_route(_id: str, finding: Any) -> Any:
    return f"{finding['branch']}/{finding['route']}", finding


def _count_due(_key: str, raw: Any) -> Any:
    progress.counts[progress.WORK_DUE] += 1
    return raw


def _count_done(finding: Any) -> Any:
    progress.counts[progress.WORK_DONE] += 1
    return finding["id"], finding


class DifferentialOutputs(NamedTuple):
    batches: Any
    findings: Any


class RunDifferentialTest(Stage):
    """The whole differential graph, from `ExpandMutants` to `ShrinkFaults`. It takes `Case`s.

    Args:
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        `(batches, findings)`.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> import pathlib, tempfile
        >>> folder = pathlib.Path(tempfile.mkdtemp())
        >>> _ = (folder / "p.qasm").write_text("OPENQASM 2.0; qreg q[1]; U(1,0,0) q; barrier q;")
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     cases = pipeline | qt.ReadCases(programs=folder)
        ...     batches, findings = cases | qt.RunDifferentialTest(settings)
        ...     _ = findings | beam.Map(lambda each: print(each["kind"], each["features"]))
        refused ['barrier']
    """

    def expand(self, cases: Any) -> Any:
        settings = self.settings.model_copy(update={"operators": ()})
        prepared_cases = cases | ExpandMutants(settings, self.checkpoints)
        outcomes = {
            name: prepared_cases | RunRoutes(name, settings, self.checkpoints)
            for name in settings.specs
        }
        batches, raw_findings = (
            (prepared_cases, outcomes) | JoinBranches() | Examine(self.settings, self.checkpoints)
        )
        return DifferentialOutputs(
            batches, raw_findings | ShrinkFaults(self.settings, self.checkpoints)
        )


class WriteFindings(beam.PTransform):
    """Writes findings as `findings-*.avro`.

    Args:
        folder: On any Beam file system.

    Returns:
        The names of the files.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> import pathlib, tempfile
        >>> folder = pathlib.Path(tempfile.mkdtemp())
        >>> _ = (folder / "p.qasm").write_text("OPENQASM 2.0; qreg q[1]; U(1,0,0) q; barrier q;")
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     cases = pipeline | qt.ReadCases(programs=folder)
        ...     batches, findings = cases | qt.RunDifferentialTest(settings)
        ...     _ = findings | qt.WriteFindings(folder)
        >>> len(list(folder.glob("findings-*.avro")))
        1
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        super().__init__()
        self.folder = os.fspath(folder)

    def expand(self, findings: Any) -> Any:
        check_reachable(findings.pipeline, "WriteFindings", self.folder)
        return write_blocks(findings | encode_blocks("finding"), self.folder, FINDING_FILES)
