"""The outputs that concern a user's own tests."""

from collections.abc import Iterable
from typing import Any

import apache_beam as beam

from quantum_transforms.records.suite import merge_suite_kills
from quantum_transforms.runner.avro_sink import encode_blocks
from quantum_transforms.runner.concurrency import FlatMapInWorkers
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.stages.reviewing import review
from quantum_transforms.storage import file_name
from quantum_transforms.store.run_folder import KILL_FILES, SUITE_FILES
from quantum_transforms.transforms.stage import KEYED, Merge, Stage


class ReviewSuites(Stage):
    """From batches: what each row of a suite kills, and rows that would kill the survivors.

    Args:
        settings: The options of the run. Give all stages of one pipeline the same.
        checkpoints: Where finished work is kept, for resuming. The commands give this.

    Returns:
        A dict for each program, as in `schemas/suite.avsc`.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> import pathlib, tempfile
        >>> folder = pathlib.Path(tempfile.mkdtemp())
        >>> _ = (folder / "p.qasm").write_text("qubit q; U(pi, 0, 0) q;")
        >>> settings = qt.Settings(branches="cirq", operators="gate.remove")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(programs=folder) | qt.RunMutationTest(settings)
        ...     reviews = batches | qt.ReviewSuites(settings)
        ...     _ = reviews | beam.Map(lambda review: print(review["tests"]))
        [{'case_id': 'case-000', 'kills': 1, 'own_kills': 1}]
    """

    def expand(self, batches: Any) -> Any:
        dispatch = self.dispatch
        return (
            batches
            | beam.FlatMap(_kills_by_suite).with_output_types(KEYED)
            | beam.CombinePerKey(Merge(merge_suite_kills))
            | FlatMapInWorkers(
                lambda pair: [review(pair[1], dispatch)],
                dispatch,
            )
        )


def _kills_by_suite(batch: Any) -> Iterable[Any]:
    return [(kills.target.case.case_id, kills) for kills in batch.suite_kills]


class SuiteBlocks(Stage):
    """`Batch` in; out come the blocks of suites and kill matrices. It writes CSV into `folder`."""

    def __init__(self, folder: str, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.folder = folder

    def expand(self, batches: Any) -> Any:
        reviews = (
            batches
            | ReviewSuites(self.settings, self.checkpoints)
            | "Encode" >> encode_blocks("suite")
        )
        parts = batches | "Take parts" >> beam.FlatMap(lambda batch: batch.matrix_parts)
        _ = (
            parts
            | "By suite"
            >> beam.Map(lambda part: (part.suite, part._replace(block=b""))).with_output_types(
                KEYED
            )
            | beam.GroupByKey()
            | beam.Map(_write_table, self.folder)
        )
        blocks = parts | "Take blocks" >> beam.Map(lambda part: part.block)
        return {SUITE_FILES: reviews, KILL_FILES: blocks}


def _write_table(grouped: Any, folder: str) -> None:
    storage, suite, parts = BeamStorage(), grouped[0], sorted(grouped[1])
    text = "".join([parts[0].header, *(part.lines for part in parts)])
    storage.write(
        storage.join(folder, f"{KILL_FILES}-{file_name(suite)}.csv"), text.encode("utf-8-sig")
    )
