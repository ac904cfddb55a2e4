"""Beam's options and runners, made safe: no silent typo, no download and no hang."""

import os
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import (
    DirectOptions,
    GoogleCloudOptions,
    PipelineOptions,
    SetupOptions,
    StandardOptions,
    TestOptions,
    WorkerOptions,
)
from apache_beam.runners import PipelineState, create_runner

from quantum_transforms.errors import RunFailedError, UsageError, nearest_name
from quantum_transforms.runner.beam_internals import (
    in_process_runner,
    is_direct,
    is_worker_death,
    unknown_flags,
)


def local_runner(options: PipelineOptions | None = None) -> Any:
    """What `--runner=DirectRunner` means here: Beam's in-process engine.

    Beam's own `DirectRunner` first tries to download another engine, Prism, and to run that.

    Args:
        options: The pipeline's, if its transforms are to see them.

    Returns:
        A runner for `beam.Pipeline`.

    Example:
        >>> import apache_beam as beam
        >>> import quantum_transforms as qt
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     _ = pipeline | beam.Create([1]) | beam.Map(print)
        1
    """
    return in_process_runner(options or PipelineOptions([]))


def is_single_threaded(pipeline: beam.Pipeline) -> bool:
    """Whether the runner leaves it to us to use the machine's cores."""
    mode = pipeline.options.view_as(DirectOptions).direct_running_mode
    return is_direct(pipeline.runner) and mode == "in_memory"


def beam_options(arguments: Sequence[str], own_flags: Sequence[str]) -> PipelineOptions:
    """Beam ignores a flag that it does not know, and completes a prefix; here both are errors."""
    unknown, known = unknown_flags(arguments)
    if unknown:
        flag = unknown[0].partition("=")[0]
        near = nearest_name(flag, own_flags, 0.7) or nearest_name(flag, known, 0.7)
        hint = f"Did you mean {near}?" if near else "A program goes after --programs; see --help."
        raise UsageError(f"unknown option {flag!r}. {hint}")
    options = PipelineOptions(list(arguments))
    if options.view_as(StandardOptions).streaming:
        raise UsageError("--streaming: this is a batch job. Remove the flag.")
    if (setup := options.view_as(SetupOptions)).setup_file:
        setup.setup_file = os.path.abspath(setup.setup_file)
    FileSystems.set_options(options)
    return options


def new_pipeline(options: PipelineOptions) -> beam.Pipeline:
    name = options.view_as(StandardOptions).runner or "DirectRunner"
    if "dask" in name.lower():
        raise UsageError(
            f"--runner: {name} computes only the last of a pipeline's outputs, and still reports "
            "success. Use DirectRunner, FlinkRunner or DataflowRunner."
        )
    if has_remote_workers(options):
        _check_dataflow(options)
    try:
        runner = create_runner(name)
        if is_direct(runner):
            runner = local_runner(options)
        return beam.Pipeline(runner, options)
    except (ValueError, ImportError) as error:
        raise UsageError(f"--runner {name}: {error}") from None


def _check_dataflow(options: PipelineOptions) -> None:
    """Without these Beam asks Google for defaults, or starts workers that cannot import us."""
    cloud, setup = options.view_as(GoogleCloudOptions), options.view_as(SetupOptions)
    if not (cloud.project and cloud.region and (cloud.temp_location or "").startswith("gs://")):
        raise UsageError("Dataflow needs --project, --region and a gs:// --temp_location.")
    image = options.view_as(WorkerOptions).sdk_container_image
    if not (image or setup.setup_file or setup.extra_packages):
        raise UsageError(
            "Dataflow's workers need this package. Give --sdk_container_image, --setup_file with "
            "the path of setup.py, or --extra_package with a wheel."
        )


def has_remote_workers(options: PipelineOptions) -> bool:
    return "dataflow" in (options.view_as(StandardOptions).runner or "").lower()


def is_dry_run(options: PipelineOptions) -> bool:
    return has_remote_workers(options) and bool(options.view_as(TestOptions).dry_run)


def run_to_end(pipeline: beam.Pipeline, tick: Callable[[], None] = lambda: None) -> None:
    """Raises `RunFailedError` unless the job succeeds. A local run calls `tick` as it goes."""
    try:
        state = _watch(pipeline, tick) if is_direct(pipeline.runner) else _final_state(pipeline)
    except Exception as error:
        raise RunFailedError(_cause(error)) from error
    if state != PipelineState.DONE:
        raise RunFailedError(f"the job ended in the state {state}")


def _final_state(pipeline: beam.Pipeline) -> str:
    result = pipeline.run()
    result.wait_until_finish()
    return result.state


def _watch(pipeline: beam.Pipeline, tick: Callable[[], None]) -> str:
    """When a worker process of Beam's dies, the error is raised in a side thread and the run waits
    for ever. So the run gets a thread too, and this one waits for whichever ends first."""
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def run() -> None:
        try:
            ended.put(_final_state(pipeline))
        except BaseException as error:
            ended.put(error)

    with _catching_worker_deaths(ended.put) if not is_single_threaded(pipeline) else nullcontext():
        threading.Thread(target=run, daemon=True).start()
        while True:
            try:
                outcome = ended.get(timeout=0.2)
            except queue.Empty:
                tick()
                continue
            if isinstance(outcome, BaseException):
                raise outcome
            return outcome


@contextmanager
def _catching_worker_deaths(report: Callable[[Any], None]) -> Iterator[None]:
    """An exception in any other thread is none of the run's business."""
    usual = threading.excepthook

    def hook(info: Any) -> None:
        if is_worker_death(info.exc_traceback):
            report(info.exc_value)
        else:
            usual(info)

    threading.excepthook = hook
    try:
        yield
    finally:
        threading.excepthook = usual


def _cause(error: BaseException) -> str:
    """Runners wrap the cause in tracebacks, of which the last line says the most."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return (lines or [type(error).__name__])[-1][:500]
