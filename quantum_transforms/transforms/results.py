"""From batches to records and scores."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from quantum_transforms.store import avro
from quantum_transforms.store.run_folder import DISSENT_FILES
from quantum_transforms.store.summary import headline, survival_record
from quantum_transforms.transforms.stage import KEYED
from quantum_transforms.verdicts.estimates import stratum_terms
from quantum_transforms.verdicts.tally import Group, Tally, add
from quantum_transforms.work.batches import STRATUM


class ExtractVerdicts(beam.PTransform):
    """`Batch` in, one dict out for each control and mutant, as in `schemas/verdict.avsc`."""

    def expand(self, batches: Any) -> Any:
        return batches | beam.FlatMap(lambda batch: batch.records())


class ExtractDissent(beam.PTransform):
    """`Batch` in, the verdict records of the dissenting controls out."""

    def expand(self, batches: Any) -> Any:
        return batches | beam.FlatMap(
            lambda b: avro.decode("verdict", b.blocks.get(DISSENT_FILES, b""))
        )


class _AddTallies(beam.CombineFn):
    def create_accumulator(self) -> Any:
        return {}

    def add_input(self, total: Any, tally: Any) -> Any:
        return add(total, tally)

    def merge_accumulators(self, totals: Iterable[Any]) -> Any:
        merged: Tally = {}
        for total in totals:
            add(merged, total)
        return merged

    def extract_output(self, total: Any) -> Any:
        return total


class SumTallies(beam.PTransform):
    """`Batch` in, `(group key, tally)` out: the totals of the run along every dimension."""

    def expand(self, batches: Any) -> Any:
        # The variance of a stratum needs its whole sample, so strata are summed in a first round.
        return (
            batches
            | "Tallies"
            >> beam.FlatMap(lambda batch: batch.tallies.items()).with_output_types(KEYED)
            | "SumStrata" >> beam.CombinePerKey(_AddTallies())
            | "Weigh" >> beam.FlatMapTuple(_weigh_stratum).with_output_types(KEYED)
            | "SumGroups" >> beam.CombinePerKey(_AddTallies())
        )


def _weigh_stratum(key: str, tally: Any) -> Iterator[Any]:
    group = Group.of(key)
    if group.dimension != STRATUM:
        yield key, tally
    elif terms := stratum_terms(tally):
        yield Group("all", group.kind).key, terms
        yield Group("operator", group.kind, group.value.partition("|")[0]).key, terms


def survival_records(key: str, tally: Any) -> Iterator[Any]:
    if (group := Group.of(key)).dimension == "operator":
        yield survival_record(group, tally)


class SumSurvival(beam.PTransform):
    """`Batch` in, one dict out for each operator, as in `schemas/survival.avsc`."""

    def expand(self, batches: Any) -> Any:
        return batches | SumTallies() | beam.FlatMapTuple(survival_records)


class SumScores(beam.PTransform):
    """`Batch` in, one dict out for each window: the `mutation` part of `summary.json`."""

    def expand(self, batches: Any) -> Any:
        gather = beam.CombineGlobally(beam.combiners.ToDictCombineFn())
        return (
            batches
            | SumTallies()
            | beam.Filter(lambda pair: Group.of(pair[0]).dimension == "all")
            | gather.with_defaults(batches.windowing.is_default())
            | beam.Map(lambda totals: headline({Group.of(key): t for key, t in totals.items()}))
        )
