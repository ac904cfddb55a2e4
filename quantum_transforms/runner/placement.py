"""Where a pipeline's workers run, and which of the launcher's paths they can reach."""

import os
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    DebugOptions,
    DirectOptions,
    FlinkRunnerOptions,
    PipelineOptions,
    PortableOptions,
    SparkRunnerOptions,
)
from apache_beam.runners.portability.portable_runner import PortableRunner

from quantum_transforms.errors import UsageError
from quantum_transforms.runner.beam_internals import is_direct
from quantum_transforms.storage import is_local

ONE_FOR_EACH_CORE = 0

_IN_PROCESS = tuple(f"apache_beam.runners.{each}" for each in ("direct", "interactive", "render"))


class ClusterOptions(PipelineOptions):
    """Being Beam's kind of options, they reach a pipeline of the user's own too."""

    @classmethod
    def _add_argparse_args(cls, parser: Any) -> None:
        parser.add_argument("--shared_folder", action="append", dest="shared_folders")
        parser.add_argument("--allow_open_ports", action="store_true")


def runs_on(pipeline: beam.Pipeline, runner: str) -> bool:
    return any(kind.__name__ == f"{runner}Runner" for kind in type(pipeline.runner).__mro__)


def flink_cluster(pipeline: beam.Pipeline) -> str | None:
    """The address of the Flink cluster that this process hands the job to, if there is one."""
    master = pipeline.options.view_as(FlinkRunnerOptions).flink_master.strip().rstrip("/")
    has_job_server = pipeline.options.view_as(PortableOptions).job_endpoint
    if not runs_on(pipeline, "Flink") or has_job_server or master in ("[local]", "[auto]"):
        return None
    return str(master if "://" in master else f"http://{master}")


def starts_job_server(pipeline: beam.Pipeline) -> bool:
    """Whether Beam would start a program that listens on every interface."""
    is_portable = isinstance(pipeline.runner, PortableRunner)
    has_job_server = pipeline.options.view_as(PortableOptions).job_endpoint
    return is_portable and not (has_job_server or flink_cluster(pipeline))


def job_runs_here(pipeline: beam.Pipeline) -> bool:
    """Whether the job ends when this process and its children do."""
    if is_direct(pipeline.runner) or type(pipeline.runner).__module__.startswith(_IN_PROCESS):
        return True
    if runs_on(pipeline, "Spark"):
        return str(pipeline.options.view_as(SparkRunnerOptions).spark_master_url)[:5] == "local"
    is_embedded = pipeline.options.view_as(PortableOptions).job_endpoint == "embed"
    return starts_job_server(pipeline) or (is_embedded and runs_on(pipeline, "Portable"))


def workers_are_elsewhere(pipeline: beam.Pipeline) -> bool:
    """Whether they may have another disk, and other versions. A container has."""
    if not isinstance(pipeline.runner, PortableRunner):
        return not job_runs_here(pipeline)
    usual = "LOOPBACK" if starts_job_server(pipeline) and job_runs_here(pipeline) else "DOCKER"
    kind = (pipeline.options.view_as(PortableOptions).environment_type or usual).upper()
    return kind != "LOOPBACK" and (kind in ("DOCKER", "EXTERNAL") or not job_runs_here(pipeline))


def harnesses_on_a_machine(pipeline: beam.Pipeline) -> int:
    """How many of Beam's Python processes share a machine's cores."""
    options = pipeline.options
    if runs_on(pipeline, "Dataflow"):
        is_single = options.view_as(DebugOptions).lookup_experiment(
            "no_use_multiple_sdk_containers"
        )
        return 1 if is_single else ONE_FOR_EACH_CORE
    if is_direct(pipeline.runner):
        direct = options.view_as(DirectOptions)
        return int(direct.direct_num_workers if "process" in direct.direct_running_mode else 1)
    portable = options.view_as(PortableOptions)
    are_threads = (portable.environment_type or "").upper() == "LOOPBACK"
    return 1 if are_threads else int(portable.sdk_worker_parallelism)


def shared_folders(pipeline: beam.Pipeline) -> list[str]:
    folders = pipeline.options.view_as(ClusterOptions).shared_folders or []
    for folder in folders:
        if not os.path.isdir(folder):
            raise UsageError(f"--shared_folder: {folder!r} is no folder on this machine.")
    return [os.path.realpath(folder) for folder in folders]


def check_reachable(pipeline: beam.Pipeline, flag: str, path: str, remedy: str = "") -> None:
    """Raises `UsageError` if the workers would look for a local `path` on disks of their own."""
    if not (is_local(path) and workers_are_elsewhere(pipeline)):
        return
    # The Python of an environment is a link that leaves it.
    folder = os.path.dirname(os.path.abspath(path)) if os.path.isfile(path) else path
    whole = os.path.join(os.path.realpath(folder), "")
    if not any(whole.startswith(os.path.join(each, "")) for each in shared_folders(pipeline)):
        raise UsageError(
            f"{flag}: {path!r} is on this machine, and the workers may be on others. "
            f"{remedy or 'Give a gs:// or s3:// path'}. If every worker has its folder "
            "under the same path, name that with --shared_folder."
        )
