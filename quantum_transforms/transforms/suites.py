"""The outputs that concern a user's own tests."""

from collections.abc import Iterable
from typing import Any

import apache_beam as beam

from quantum_transforms.storage import file_name
from quantum_transforms.store.run_folder import KILL_FILES, SUITE_FILES
from quantum_transforms.transforms.concurrency import FlatMapInWorkers
from quantum_transforms.transforms.files import BeamStorage
from quantum_transforms.transforms.stage import KEYED, Merge, Stage
from quantum_transforms.transforms.writing import encode_blocks, write_blocks
from quantum_transforms.work.benches import load_engine
from quantum_transforms.work.suites import merge_facts, review_suite
from quantum_transforms.work.workers import Need


class ReviewSuites(Stage):
    """`Batch` in, one dict out for each program, as in `schemas/suite.avsc`.

    It has what each row kills, the smallest subset found, and rows that would kill the survivors.
    """

    def expand(self, batches: Any) -> Any:
        dispatch = self.dispatch
        needs: list[Need] = [(load_engine,)]
        if self.settings.engine == "native":
            needs.append(dispatch.framework(self.settings.mutated))
        return (
            batches
            | beam.FlatMap(_facts_by_suite).with_output_types(KEYED)
            | beam.CombinePerKey(Merge(merge_facts))
            | FlatMapInWorkers(
                lambda pair: [dispatch.call(needs, review_suite, pair[1], cases=1000)],
                self.settings,
            )
        )


def _facts_by_suite(batch: Any) -> Iterable[Any]:
    return [(facts.subject.rows[0].case_id, facts) for facts in batch.suite_facts]


class WriteSuites(Stage):
    """`Batch` in; writes `suites-*.avro`, and the kill matrices as Avro and CSV, into `folder`."""

    def __init__(self, folder: str, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.folder = folder

    def expand(self, batches: Any) -> Any:
        reviews = batches | ReviewSuites(self.settings) | "Encode" >> encode_blocks("suite")
        parts = batches | "Take parts" >> beam.FlatMap(lambda batch: batch.matrix_parts)
        tables = (
            parts
            | "By suite"
            >> beam.Map(lambda part: (part.suite, part._replace(block=b""))).with_output_types(
                KEYED
            )
            | beam.GroupByKey()
            | beam.Map(_write_table, self.folder)
        )
        blocks = parts | "Take blocks" >> beam.Map(lambda part: part.block)
        return (
            write_blocks(reviews, self.folder, SUITE_FILES),
            write_blocks(blocks, self.folder, KILL_FILES),
            tables,
        )


def _write_table(grouped: Any, folder: str) -> None:
    storage, suite, parts = BeamStorage(), grouped[0], sorted(grouped[1])
    text = "".join([parts[0].header, *(part.lines for part in parts)])
    storage.write(
        storage.join(folder, f"{KILL_FILES}-{file_name(suite)}.csv"), text.encode("utf-8-sig")
    )
