"""Beam's options and runners, made safe: no silent typo, no download, and sound defaults."""

import os
from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import (
    DirectOptions,
    FlinkRunnerOptions,
    GoogleCloudOptions,
    PipelineOptions,
    PortableOptions,
    SetupOptions,
    StandardOptions,
    TestOptions,
    WorkerOptions,
)
from apache_beam.runners import create_runner

from quantum_transforms.errors import UsageError, nearest_name
from quantum_transforms.runner.beam_internals import in_process_runner, is_direct, unknown_flags
from quantum_transforms.runner.placement import flink_cluster, runs_on

_FLINK_VERSION = "2.1"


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
    # The later flag wins. Beam's default is the newest Flink, which the tests do not run.
    options = PipelineOptions([f"--flink_version={_FLINK_VERSION}", *arguments])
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
    if "dataflow" in name.lower():
        _check_dataflow(options)
    try:
        runner = create_runner(name)
        if is_direct(runner):
            runner = local_runner(options)
        pipeline = beam.Pipeline(runner, options)
    except (ValueError, ImportError) as error:
        raise UsageError(f"--runner {name}: {error}") from None
    if flink_cluster(pipeline):
        _prepare_for_flink(pipeline.options)
    return pipeline


def _prepare_for_flink(options: PipelineOptions) -> None:
    flink, portable = options.view_as(FlinkRunnerOptions), options.view_as(PortableOptions)
    if not (portable.environment_type or portable.environment_config):
        setup = options.view_as(SetupOptions)
        image = options.view_as(WorkerOptions).sdk_container_image
        if not (image or portable.environment_options or setup.setup_file or setup.extra_packages):
            raise UsageError(
                "--flink_master: the cluster's workers need this package. Name them with "
                "--environment_type and --environment_config, as docs/scale.md shows."
            )
    jar = flink.flink_job_server_jar
    if jar and "://" not in jar and not os.path.isfile(jar):
        raise UsageError(f"--flink_job_server_jar: {jar!r} is no file. Check the path.")
    # A job server would listen on every interface, and its jobs go on when it is told to cancel.
    flink.flink_submit_uber_jar = True


def _check_dataflow(options: PipelineOptions) -> None:
    """Without these Beam asks Google for defaults, or starts workers that cannot import us."""
    cloud, setup = options.view_as(GoogleCloudOptions), options.view_as(SetupOptions)
    if not (cloud.project and cloud.region and (cloud.temp_location or "").startswith("gs://")):
        raise UsageError("Dataflow needs --project, --region and a gs:// --temp_location.")
    if cloud.template_location:
        raise UsageError(
            "--template_location: a run needs its launcher to finish it. Remove the flag."
        )
    image = options.view_as(WorkerOptions).sdk_container_image
    if not (image or setup.setup_file or setup.extra_packages):
        raise UsageError(
            "Dataflow's workers need this package. Give --sdk_container_image, --setup_file with "
            "the path of setup.py, or --extra_package with a wheel."
        )


def is_dry_run(pipeline: beam.Pipeline) -> bool:
    return runs_on(pipeline, "Dataflow") and bool(pipeline.options.view_as(TestOptions).dry_run)
