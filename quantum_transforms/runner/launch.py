"""Launches one run into its folder: claims it, stages the inputs, and runs a graph to its end."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from quantum_transforms.runner.harness import check_code_reachable
from quantum_transforms.runner.jobs import JobLostError, check_flink_cluster
from quantum_transforms.runner.parts_sink import WriteParts
from quantum_transforms.runner.pinning import pin_versions
from quantum_transforms.runner.placement import (
    check_reachable,
    flink_cluster,
    workers_are_elsewhere,
)
from quantum_transforms.runner.ports import check_ports
from quantum_transforms.runner.runners import is_dry_run, is_single_threaded, new_pipeline
from quantum_transforms.runner.running import run_to_end, say
from quantum_transforms.settings import Destination, Settings
from quantum_transforms.store.attempts import SCRATCH, Attempt
from quantum_transforms.store.checkpoints import Checkpoints
from quantum_transforms.store.integrity import find_damage
from quantum_transforms.store.locks import CheckHeld, locked
from quantum_transforms.store.manifest import build_manifest, checkpoint_salt
from quantum_transforms.store.run_folder import (
    CASES,
    CHECKPOINTS,
    MANIFEST,
    RunFolder,
)
from quantum_transforms.workers.pool import available_cores, rest_shared_workers

Graph = Callable[[Any, str, Checkpoints], Mapping[str, Any]]
"""Builds on the cases, given the attempt's folder as the workers see it, and its checkpoints.
It gives the blocks of each kind of Avro file."""

_MUTANTS_OF_A_LARGE_RUN = 100_000
# Together they outlast the 50 seconds for which Flink may go on counting on a lost TaskManager.
_SECONDS_BETWEEN_JOBS = (2, 5, 15, 30, 60)


class Launch:
    """`written` has, by flag, more folders that workers write. `deciding` identifies the run."""

    def __init__(
        self,
        command: str,
        settings: Settings,
        cases: Sequence[Case],
        options: PipelineOptions,
        destination: Destination,
        written: Mapping[str, str] | None = None,
        **deciding: Any,
    ) -> None:
        output, reuse = destination
        self.storage, self.settings = BeamStorage(), settings
        self.options, pipeline = options, new_pipeline(options)
        self.is_dry_run, self.is_elsewhere = is_dry_run(pipeline), workers_are_elsewhere(pipeline)
        paths = [("--output", output), *(written or {}).items()]
        paths += [("--mutants", case.folder.path) for case in cases if case.folder]
        for flag, path in paths:
            check_reachable(pipeline, flag, path)
        check_code_reachable(pipeline, settings)
        # Programs are read again by a command that starts anew without a network.
        programs = [case.source.path for case in cases if case.source]
        check_ports(pipeline, [*(path for _, path in paths), *programs, reuse or ""])
        self.earlier = [] if reuse is None else self._to_reuse(reuse, output, pipeline)
        self.num_cases, self.inputs = len(cases), "".join(f"{case.to_json()}\n" for case in cases)
        self.manifest = build_manifest(command, settings, self.inputs, **deciding)
        self.folder = RunFolder(self.storage, self.storage.join(output, settings.run_id))
        if cluster := flink_cluster(pipeline):
            check_flink_cluster(pipeline, cluster)

    def _to_reuse(self, name: str, output: str, pipeline: beam.Pipeline) -> list[RunFolder]:
        """A run may be named by its folder, or by its id within `--output`."""
        by_id = RunFolder(self.storage, self.storage.join(output, name))
        try:
            # A dry run asks no store, so it takes what is no folder here for an id.
            is_id = not os.path.dirname(name) and (
                not os.path.exists(name) if self.is_dry_run else by_id.has(MANIFEST)
            )
            path = by_id.path if is_id else name
            found = [] if self.is_dry_run else [RunFolder.open(self.storage, path)]
        except (UsageError, OSError) as error:
            raise UsageError(f"--reuse: {error}") from None
        check_reachable(pipeline, "--reuse", path, "Copy that run into --output")
        return found

    def complete(
        self,
        graph: Graph,
        conclude: Callable[[RunFolder], Summary],
        is_due_again: Callable[[Summary], bool],
        before_work: Callable[[], None] = lambda: None,
    ) -> RunFolder | None:
        """Brings the run to its end, unless it is there. A dry run only builds the job."""
        if self.is_dry_run:
            self._run(graph, Attempt(self.folder))
            print("Dry run: the job was built, and nothing was run or written.")
            return None
        folder = self.folder
        with self._claimed() as check_held:
            if folder.is_finished and not (find_damage(folder) or is_due_again(folder.summary())):
                return folder
            before_work()
            folder.write_text(CASES, self.inputs)
            attempt = self._attempt(graph)
            summary = conclude(attempt)
            if workers := attempt.workers():
                summary["workers"] = workers
            if summary["mutation"]["mutants"] > _MUTANTS_OF_A_LARGE_RUN:
                # Its report needs the memory, and a restart costs little beside such a run.
                rest_shared_workers()
            finish_run(attempt, summary)
            attempt.publish(check_held)
        return folder

    def _attempt(self, graph: Graph) -> Attempt:
        """Flink gives a batch job up when it loses a TaskManager, so another attempt follows."""
        pauses, last_cause = iter(_SECONDS_BETWEEN_JOBS), None
        while True:
            attempt = Attempt(self.folder)
            for job in attempt.start():
                say(f"The job {job} of an earlier attempt may still be running. Cancel it.")
            try:
                attempt.name_shards(self._run(graph, attempt))
                return attempt
            except JobLostError as error:
                if (pause := next(pauses, None)) is None or str(error) == last_cause:
                    raise
                last_cause = str(error)
                say(f"The job failed, and another takes its work up in {pause} s: {error}")
                time.sleep(pause)

    @contextlib.contextmanager
    def _claimed(self) -> Iterator[CheckHeld]:
        """Holds the folder, so that no other process writes to it."""
        with contextlib.ExitStack() as held:
            try:
                # A runner that does work again finds what this very run has finished.
                if self.folder.claim(self.manifest) or self.is_elsewhere:
                    self.earlier.insert(0, self.folder)
                check_held = held.enter_context(locked(self.storage, self.folder.path))
                if check_held is None:
                    raise UsageError(
                        f"--run_id: another process is running {self.folder.path}. Wait for it."
                    )
                # Another run may have claimed the empty folder at the same moment.
                self.folder.claim(self.manifest)
            except OSError as error:
                raise UsageError(
                    f"--output: {self.folder.path} cannot be written: {error}"
                ) from None
            try:
                yield check_held
            except (RunFailedError, OSError, KeyboardInterrupt) as error:
                run_id = self.manifest["run_id"]
                error.add_note(f"To go on from here, run the same command with --run_id {run_id}")
                raise

    def _run(self, graph: Graph, attempt: Attempt) -> list[str]:
        """Gives the kinds of Avro file that the graph has."""
        work = "faults" if self.manifest["command"] == "differential" else "mutants"
        checkpoints = Checkpoints(
            self.storage,
            absolute(self.folder.file(CHECKPOINTS)),
            tuple(absolute(folder.file(CHECKPOINTS)) for folder in self.earlier),
            checkpoint_salt(self.manifest),
            absolute(attempt.file(SCRATCH)),
        )
        pipeline = new_pipeline(self.options)
        if self.is_elsewhere:
            pin_versions(pipeline.options, *self.manifest["versions"])
        cases = pipeline | _ReadStagedCases(absolute(self.folder.file(CASES)))
        blocks = graph(cases, absolute(attempt.path), checkpoints)
        _ = blocks | WriteParts(absolute(attempt.path))
        if is_single_threaded(pipeline):
            console, settings = Console(stderr=True), self.settings
            workers = min(settings.workers or available_cores(), available_cores())
            is_sample = settings.mutants_per_row is not None
            with (
                show_estimate(self.num_cases, workers, is_sample, console),
                show_progress(self.num_cases, len(settings.branches), work, console) as tick,
            ):
                run_to_end(pipeline, tick)
        else:
            run_to_end(pipeline, note_job=attempt.note_job)
        return list(blocks)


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
