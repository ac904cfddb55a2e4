"""What each of Beam's Python processes checks before it does any of a run's work."""

import os
import platform
import socket
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import apache_beam as beam

from quantum_transforms.branches.external import ExternalBranch
from quantum_transforms.errors import RunFailedError
from quantum_transforms.runner.placement import (
    ONE_FOR_EACH_CORE,
    check_reachable,
    harnesses_on_a_machine,
    shared_folders,
    workers_are_elsewhere,
)
from quantum_transforms.seeds import digest
from quantum_transforms.settings import Settings
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.store.attempts import note_worker
from quantum_transforms.store.manifest import versions
from quantum_transforms.workers.pool import available_cores, share_cores

_passed: set[str] = set()


class HarnessCheck(NamedTuple):
    """Made by the launcher. Without `versions`, the workers are the launcher's own."""

    dispatch: Dispatch
    harnesses: int
    versions: Mapping[str, str] = {}
    shared: Mapping[str, Sequence[str]] = {}
    """What the launcher sees in each shared folder."""

    @classmethod
    def of(cls, pipeline: beam.Pipeline, dispatch: Dispatch) -> "HarnessCheck":
        check = cls(dispatch, harnesses_on_a_machine(pipeline))
        if not workers_are_elsewhere(pipeline):
            return check
        check_code_reachable(pipeline, dispatch.settings)
        # A class of the launcher's script travels with the job, and is in no module there.
        specs = dispatch.settings.specs.items()
        sent = [name for name, spec in specs if getattr(spec, "__module__", "") == "__main__"]
        return check._replace(
            versions={k: v for k, v in versions(dispatch.settings).items() if k not in sent},
            shared={each: os.listdir(each) for each in shared_folders(pipeline)},
        )

    def run(self) -> None:
        """Raises `RunFailedError`, which fails the job."""
        share_cores(available_cores() if self.harnesses == ONE_FOR_EACH_CORE else self.harnesses)
        kept = self.dispatch.checkpoints
        if not self.versions or (name := digest(self[2:], kept and kept.scratch)) in _passed:
            return
        host, found = socket.gethostname(), versions(self.dispatch.settings)
        if others := [
            f"{each} {found.get(each, 'not at all')} in place of {version}"
            for each, version in self.versions.items()
            if found.get(each) != version
        ]:
            raise RunFailedError(
                f"the worker on {host} has {', '.join(others)}, so its verdicts could differ. "
                "Install on the workers what the launcher has."
            )
        for path, names in self.shared.items():
            # The place where a shared disk should be mounted may exist without it, but is empty.
            if not any(os.path.lexists(os.path.join(path, each)) for each in names or [""]):
                raise RunFailedError(f"--shared_folder: the worker on {host} does not see {path}.")
        if kept and kept.scratch:
            machine = f"{platform.system()} {platform.machine()}"
            facts = {"python": platform.python_version(), "platform": machine, "versions": found}
            note_worker(kept.storage, kept.scratch, host, facts)
        _passed.add(name)


def check_code_reachable(pipeline: beam.Pipeline, settings: Settings) -> None:
    """Raises `UsageError` for a pass or an environment that only the launcher has."""
    for own in settings.passes:
        if own.folder:
            remedy = "Install it on the workers, and name it as a module"
            path = os.path.join(own.folder, f"{own.module}.py")
            check_reachable(pipeline, "--passes", path, remedy)
    for spec in settings.branches:
        if isinstance(spec, ExternalBranch):
            check_reachable(pipeline, "--branches", spec.python, "Run that branch on this machine")
