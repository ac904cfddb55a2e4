"""What the stages of both graphs share: their arguments, and Beam's counters."""

from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from quantum_transforms.errors import UsageError
from quantum_transforms.records.batch import Batch
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.verdicts.status import Status

METRICS_NAMESPACE = "quantum_transforms"

KEYED: Any = tuple[str, Any]
"""The type of what is grouped. Keys are strings, which every runner encodes alike."""


class Stage(beam.PTransform):
    """Give all stages of one pipeline the same `settings`. `checkpoints` lets them resume."""

    def __init__(
        self, settings: Settings | None = None, checkpoints: Checkpoints | None = None
    ) -> None:
        super().__init__()
        self.settings = settings or Settings()
        if not isinstance(self.settings, Settings):
            raise UsageError(f"{type(self).__name__} got {settings!r}, but expected a Settings.")
        self.checkpoints = checkpoints
        self.dispatch = Dispatch(self.settings, BeamStorage(), checkpoints)


class Merge(beam.CombineFn):
    """Combines with a function that merges any values, in any order, into one of their kind."""

    def __init__(self, merge: Any) -> None:
        self.merge = merge

    def create_accumulator(self) -> Any:
        return None

    def add_input(self, merged: Any, more: Any) -> Any:
        return self.merge_accumulators([merged, more])

    def merge_accumulators(self, parts: Any) -> Any:
        present = [part for part in parts if part is not None]
        return self.merge(present) if present else None

    def extract_output(self, merged: Any) -> Any:
        return merged


def count_case(batch: Batch) -> None:
    """Only the first batch of a case has tallies."""
    Metrics.counter(METRICS_NAMESPACE, "cases").inc(int(bool(batch.tallies)))
    count_records(batch)


def count_records(batch: Batch) -> None:
    counters = {
        "mutants": batch.count_mutants(),
        "kills": batch.count(Status.KILLED),
        "failures": batch.count(Status.ERROR, Status.CONTROL_DISSENT),
    }
    for name, amount in counters.items():
        Metrics.counter(METRICS_NAMESPACE, name).inc(amount)
