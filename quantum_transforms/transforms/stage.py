"""What the stages of both graphs share: their arguments, and Beam's counters."""

from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from quantum_transforms.errors import UsageError
from quantum_transforms.settings import Settings
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.verdicts import names
from quantum_transforms.work.batches import Batch
from quantum_transforms.work.dispatch import Dispatch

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
        self.dispatch = Dispatch(self.settings, checkpoints)


def count_case(batch: Batch) -> None:
    Metrics.counter(METRICS_NAMESPACE, "cases").inc()
    count_records(batch)


def count_records(batch: Batch) -> None:
    counters = {
        "mutants": batch.count_mutants(),
        "kills": batch.count(names.KILLED),
        "failures": batch.count(names.ERRED, names.CONTROL_DISSENT),
    }
    for name, amount in counters.items():
        Metrics.counter(METRICS_NAMESPACE, name).inc(amount)
