"""Launches one run into its folder: claims it, stages the inputs, and runs a graph to its end."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from rich.console import Console

from quantum_transforms.cases.case import Case
from quantum_transforms.errors import RunFailedError, UsageError
from quantum_transforms.records.summary import Summary
from quantum_transforms.report.estimate import show_estimate
from quantum_transforms.report.files import finish_run
from quantum_transforms.report.progress_display import show_progress
from quantum_transforms.runner.files import BeamStorage, absolute
from quantum_transforms.runner.runners import (
    has_remote_workers,
    is_dry_run,
    is_single_threaded,
    new_pipeline,
    run_to_end,
)
from quantum_transforms.settings import Destination, Settings
from quantum_transforms.storage import is_local
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.integrity import find_damage
from quantum_transforms.store.manifest import build_manifest, checkpoint_salt
from quantum_transforms.store.run_folder import (
    CASES,
    CHECKPOINTS,
    MANIFEST,
    RunFolder,
)
from quantum_transforms.workers.pool import available_cores, rest_shared_workers

Graph = Callable[[Any, str, Checkpoints], object]
"""Builds on the cases, given the run's folder as the workers see it, and its checkpoints."""

_MUTANTS_OF_A_LARGE_RUN = 100_000


class Launch:
    """`deciding` are more options that identify the run."""

    def __init__(
        self,
        command: str,
        settings: Settings,
        cases: Sequence[Case],
        options: PipelineOptions,
        destination: Destination,
        **deciding: Any,
    ) -> None:
        output, reuse = destination
        if has_remote_workers(options) and is_local(output):
            raise UsageError(
                f"--output: Dataflow's workers cannot write to {output!r}. Give gs://..."
            )
        self.storage, self.settings = BeamStorage(), settings
        self.pipeline, self.is_dry_run = new_pipeline(options), is_dry_run(options)
        self.num_cases, self.inputs = len(cases), "".join(f"{case.to_json()}\n" for case in cases)
        self.manifest = build_manifest(command, settings, self.inputs, **deciding)
        self.folder = RunFolder(self.storage, self.storage.join(output, settings.run_id))
        self.earlier = [] if reuse is None or self.is_dry_run else [self._find_run(reuse, output)]

    def _find_run(self, name: str, output: str) -> RunFolder:
        """A run may be named by its folder, or by its id within `--output`."""
        by_id = RunFolder(self.storage, self.storage.join(output, name))
        try:
            return RunFolder.open(self.storage, by_id.path if by_id.has(MANIFEST) else name)
        except UsageError as error:
            raise UsageError(f"--reuse: {error}") from None

    def complete(
        self,
        graph: Graph,
        conclude: Callable[[RunFolder], Summary],
        is_due_again: Callable[[Summary], bool],
        before_work: Callable[[], None] = lambda: None,
    ) -> RunFolder | None:
        """Brings the run to its end, unless it is there. A dry run only builds the job."""
        if self.is_dry_run:
            self._run(graph, self.folder)
            print("Dry run: the job was built, and nothing was run or written.")
            return None
        with self._claimed() as folder:
            if folder.is_finished and not (find_damage(folder) or is_due_again(folder.summary())):
                return folder
            before_work()
            attempt = folder.start_attempt()
            attempt.write_text(CASES, self.inputs)
            self._run(graph, attempt)
            summary = conclude(attempt)
            if summary["mutation"]["mutants"] > _MUTANTS_OF_A_LARGE_RUN:
                # Its report needs the memory, and a restart costs little beside such a run.
                rest_shared_workers()
            finish_run(attempt, summary)
            folder.adopt(attempt)
        return folder

    @contextlib.contextmanager
    def _claimed(self) -> Iterator[RunFolder]:
        """Holds the folder, so that no other process writes to it."""
        with contextlib.ExitStack() as held:
            try:
                if self.folder.claim(self.manifest):
                    self.earlier.insert(0, self.folder)
                if not held.enter_context(self.folder.locked()):
                    raise UsageError(
                        f"--run_id: another process is running {self.folder.path}. Wait for it."
                    )
            except OSError as error:
                raise UsageError(
                    f"--output: {self.folder.path} cannot be written: {error}"
                ) from None
            try:
                yield self.folder
            except (RunFailedError, OSError, KeyboardInterrupt) as error:
                run_id = self.manifest["run_id"]
                error.add_note(f"To go on from here, run the same command with --run_id {run_id}")
                raise

    def _run(self, graph: Graph, attempt: RunFolder) -> None:
        work = "faults" if self.manifest["command"] == "differential" else "mutants"
        checkpoints = Checkpoints(
            self.storage,
            absolute(self.folder.file(CHECKPOINTS)),
            tuple(absolute(folder.file(CHECKPOINTS)) for folder in self.earlier),
            checkpoint_salt(self.manifest),
        )
        cases = self.pipeline | _ReadStagedCases(absolute(attempt.file(CASES)))
        graph(cases, absolute(attempt.path), checkpoints)
        if is_single_threaded(self.pipeline):
            console, settings = Console(stderr=True), self.settings
            workers = min(settings.workers or available_cores(), available_cores())
            is_sample = settings.mutants_per_row is not None
            with (
                show_estimate(self.num_cases, workers, is_sample, console),
                show_progress(self.num_cases, len(settings.branches), work, console) as tick,
            ):
                run_to_end(self.pipeline, tick)
        else:
            run_to_end(self.pipeline)


class _ReadStagedCases(beam.PTransform):
    """Emits the cases in a file of `Case.to_json` lines, which keeps them out of the graph."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path

    def expand(self, begin: Any) -> Any:
        lines = begin | beam.Create([self.path]) | beam.FlatMap(_lines)
        return lines | beam.Reshuffle() | beam.Map(Case.from_json)


def _lines(path: str) -> list[str]:
    return BeamStorage().read(path).decode().splitlines()
