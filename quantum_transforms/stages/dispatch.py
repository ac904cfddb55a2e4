"""Hands work to the workers, with what it needs loaded and with the run's timeout."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from quantum_transforms.branches.registry import load_branch
from quantum_transforms.circuit.reading import load_parsers
from quantum_transforms.settings import Settings
from quantum_transforms.storage import Storage
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.workers.pool import WorkerSetup, shared_workers
from quantum_transforms.workers.process import TaskError

_LONGEST_TIMEOUT = 1e6

UNTIMED = 1000
"""A timeout, in cases, for work that runs no framework."""


def _load_engines() -> None:
    # This module is imported before `--help` answers, and the engines take a second to import.
    from quantum_transforms.engines.selection import load_engines

    load_engines()


WITH_PARSERS, WITH_ENGINES = WorkerSetup(load_parsers), WorkerSetup(_load_engines)


class Dispatch(NamedTuple):
    """What every stage is given. A function that it calls gets the settings last."""

    settings: Settings
    storage: Storage
    checkpoints: Checkpoints | None = None

    def framework(self, branch: str) -> WorkerSetup:
        return WorkerSetup(load_branch, (self.settings.specs[branch],))

    def call[Result](
        self,
        setups: list[WorkerSetup],
        function: Callable[..., Result],
        *args: Any,
        cases: float = 1,
    ) -> Result:
        """Allows the time of that many `cases`. Raises `TaskError`."""
        workers = shared_workers(self.settings.workers, self.settings.verbose)
        timeout = min(self.settings.timeout * cases, _LONGEST_TIMEOUT)
        return workers.call(setups, timeout, function, *args, self.settings)

    def call_for_each[Item, Result](
        self,
        setups: list[WorkerSetup],
        function: Callable[..., list[Result]],
        items: Sequence[Item],
        *args: Any,
    ) -> list[Result | TaskError]:
        """Runs the items as one batch and, if that fails, one by one: only those at fault fail."""
        if not items:
            return []
        try:
            return list(self.call(setups, function, items, *args))
        except TaskError as error:
            if len(items) == 1:
                return [error]
        return [self.call_for_each(setups, function, [item], *args)[0] for item in items]

    def restore(self, name: str) -> bytes | None:
        return self.checkpoints.load(name) if self.checkpoints else None

    def has_kept(self, name: str) -> bool:
        return bool(self.checkpoints and self.checkpoints.load(name, keep=False))

    def keep(self, name: str, data: bytes) -> None:
        if self.checkpoints:
            self.checkpoints.save(name, data)


def preload(settings: Settings) -> None:
    """Starts to import the frameworks, from the last, which by default is the slowest."""
    workers = shared_workers(settings.workers, settings.verbose)
    threads = ThreadPoolExecutor(workers.size)
    for spec in reversed(settings.branches):
        threads.submit(workers.call, [WorkerSetup(load_branch, (spec,))], settings.timeout, int)
    threads.shutdown(wait=False)
