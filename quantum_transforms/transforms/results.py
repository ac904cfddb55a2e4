"""From batches to records and scores."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from quantum_transforms.records import avro
from quantum_transforms.records.estimates import weigh_stratum
from quantum_transforms.records.summary import headline
from quantum_transforms.records.survival import survival_records
from quantum_transforms.records.tally import Dimension, Group, Tally, add
from quantum_transforms.transforms.stage import KEYED


class ExtractVerdicts(beam.PTransform):
    """Opens batches.

    Returns:
        A dict for each control and mutant, as in `schemas/verdict.avsc`.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     records = batches | qt.ExtractVerdicts()
        ...     _ = records | beam.Map(lambda record: print(record["assert"]["verdict"]))
        PASS
    """

    def expand(self, batches: Any) -> Any:
        return batches | beam.FlatMap(
            lambda batch: avro.decode("verdict", batch.controls + batch.mutants)
        )


class ExtractDissent(beam.PTransform):
    """Takes from batches the controls that did not pass.

    Returns:
        A dict for each dissenting control, as in `schemas/verdict.avsc`.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "01"}]
        >>> settings = qt.Settings(branches="cirq", operators="none")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     records = batches | qt.ExtractDissent()
        ...     _ = records | beam.Map(lambda record: print(record["assert"]["verdict"]))
        FAIL
    """

    def expand(self, batches: Any) -> Any:
        return batches | beam.FlatMap(lambda batch: avro.decode("verdict", batch.dissent))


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
            | "Tallies" >> beam.FlatMap(_keyed_tallies).with_output_types(KEYED)
            | "SumStrata" >> beam.CombinePerKey(_AddTallies())
            | "Weigh" >> beam.FlatMapTuple(_weigh_stratum).with_output_types(KEYED)
            | "SumGroups" >> beam.CombinePerKey(_AddTallies())
        )


def _keyed_tallies(batch: Any) -> Iterator[Any]:
    for group, tally in batch.tallies.items():
        yield group.key, tally


def _weigh_stratum(key: str, tally: Any) -> Iterator[Any]:
    for group, terms in weigh_stratum(Group.from_key(key), tally):
        yield group.key, terms


def survival_of(key: str, tally: Any) -> Iterator[Any]:
    return survival_records(Group.from_key(key), tally)


class SumSurvival(beam.PTransform):
    """Adds up batches by operator, with `CombinePerKey`.

    Returns:
        A dict for each operator, as in `schemas/survival.avsc`.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="marked_state.bitflip")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     operators = batches | qt.SumSurvival()
        ...     _ = operators | beam.Map(lambda each: print(each["operator"], each["survived"]))
        marked_state.bitflip 0
    """

    def expand(self, batches: Any) -> Any:
        return batches | SumTallies() | beam.FlatMapTuple(survival_of)


class SumScores(beam.PTransform):
    """Adds up batches into the scores of the run.

    Returns:
        One dict for each window: the `mutation` part of `summary.json`.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="marked_state.bitflip")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     _ = batches | qt.SumScores() | beam.Map(lambda each: print(each["adjusted_score"]))
        1.0
    """

    def expand(self, batches: Any) -> Any:
        gather = beam.CombineGlobally(beam.combiners.ToDictCombineFn())
        return (
            batches
            | SumTallies()
            | beam.Filter(lambda pair: Group.from_key(pair[0]).dimension is Dimension.ALL)
            | gather.with_defaults(batches.windowing.is_default())
            | beam.Map(
                lambda totals: headline({Group.from_key(key): t for key, t in totals.items()})
            )
        )
