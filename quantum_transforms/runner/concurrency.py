"""Keeps several elements in flight, so that one Beam thread can feed every worker process."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

import apache_beam as beam
from apache_beam.utils.windowed_value import WindowedValue

from quantum_transforms.runner.harness import HarnessCheck
from quantum_transforms.runner.runners import is_single_threaded
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.workers.pool import available_cores


class FlatMapInWorkers(beam.PTransform):
    """Like `FlatMap`, for a function that mostly waits for the workers.

    A runner with parallelism of its own gets one element at a time.
    """

    def __init__(self, function: Callable[[Any], Iterable[Any]], dispatch: Dispatch) -> None:
        super().__init__()
        self.function, self.dispatch = function, dispatch

    def expand(self, elements: Any) -> Any:
        if not is_single_threaded(elements.pipeline):
            check = HarnessCheck.of(elements.pipeline, self.dispatch)
            return elements | "Wait" >> beam.ParDo(_InTurn(self.function, check))
        # Two for each worker, so that none is idle while its last result is being passed on.
        in_flight = 2 * (self.dispatch.settings.workers or available_cores())
        return elements | "Wait" >> beam.ParDo(_Concurrently(self.function, in_flight))


class _InTurn(beam.DoFn):
    def __init__(self, function: Callable[[Any], Iterable[Any]], check: HarnessCheck) -> None:
        self.function, self.check = function, check

    def setup(self) -> None:
        self.check.run()

    def process(self, element: Any) -> Iterator[Any]:
        yield from self.function(element)


class _Concurrently(beam.DoFn):
    def __init__(self, function: Callable[[Any], Iterable[Any]], in_flight: int) -> None:
        self.function, self.in_flight = function, in_flight

    def start_bundle(self) -> None:
        self.threads = ThreadPoolExecutor(self.in_flight)
        self.pending: set[Future[list[Any]]] = set()

    def process(
        self,
        element: Any,
        timestamp: Any = beam.DoFn.TimestampParam,
        window: Any = beam.DoFn.WindowParam,
        pane: Any = beam.DoFn.PaneInfoParam,
    ) -> Iterator[Any]:
        def outputs() -> list[Any]:
            # They leave with a later element, and would otherwise take on its time and window.
            return [
                WindowedValue(each, timestamp, (window,), pane) for each in self.function(element)
            ]

        self.pending.add(self.threads.submit(outputs))
        yield from self._finished(until=self.in_flight - 1)

    def finish_bundle(self) -> Iterator[Any]:
        yield from self._finished(until=0)
        self.threads.shutdown()

    def _finished(self, until: int) -> Iterator[Any]:
        while len(self.pending) > until:
            done, self.pending = wait(self.pending, return_when=FIRST_COMPLETED)
            for future in done:
                yield from future.result()
