"""Keeps the ports that Beam opens out of other machines' reach. None asks for a password."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import FlinkRunnerOptions

from quantum_transforms.errors import OpenPortsError, UsageError
from quantum_transforms.isolation import OPT_IN, is_isolated
from quantum_transforms.runner.placement import (
    ClusterOptions,
    runs_on,
    starts_job_server,
    workers_are_elsewhere,
)
from quantum_transforms.storage import is_local


def _may_open_ports(pipeline: beam.Pipeline) -> bool:
    return bool(pipeline.options.view_as(ClusterOptions).allow_open_ports)


def check_ports(pipeline: beam.Pipeline, paths: Iterable[str]) -> None:
    """Raises `OpenPortsError` if a run on these paths would be safe with no network."""
    if not starts_job_server(pipeline) or _may_open_ports(pipeline) or is_isolated():
        return
    problem = (
        "--runner: Beam's job server listens on every interface, and lets anyone run code. It is "
        "started only in a network namespace of its own"
    )
    jar = pipeline.options.view_as(FlinkRunnerOptions).flink_job_server_jar or ""
    if not (runs_on(pipeline, "Flink") and os.path.isfile(jar)):
        raise UsageError(
            f"{problem}, where it cannot be downloaded. For Flink, use run_flink.sh, or give a "
            f"file as --flink_job_server_jar. {OPT_IN}"
        )
    if workers_are_elsewhere(pipeline):
        raise UsageError(f"{problem}, where it cannot reach --environment_type. {OPT_IN}")
    for path in paths:
        if not is_local(path):
            raise UsageError(f"{problem}, where {path} cannot be reached. {OPT_IN}")
    raise OpenPortsError(problem)


@contextlib.contextmanager
def on_loopback(pipeline: beam.Pipeline) -> Iterator[None]:
    """Beam's own Python servers bind every interface too, and have no option for it."""
    usual = grpc.server

    def server(*args: Any, **kwargs: Any) -> Any:
        made = usual(*args, **kwargs)
        bind = made.add_insecure_port
        made.add_insecure_port = lambda address: bind(address.replace("[::]:", "localhost:"))
        return made

    grpc.server = usual if _may_open_ports(pipeline) else server
    try:
        yield
    finally:
        grpc.server = usual
