"""All that is used of Beam's private API.

`setup.py` bounds the version, and a contract test holds each function.
"""

import traceback
from collections.abc import Sequence
from functools import cache
from types import ModuleType, SimpleNamespace, TracebackType
from typing import Any, NoReturn

from apache_beam.io.filesystems import FileSystems
from apache_beam.options import pipeline_options
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.direct.direct_runner import SwitchingDirectRunner
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.runners.portability.local_job_service import SubprocessSdkWorker
from apache_beam.runners.portability.portable_runner import JobServiceHandle

from quantum_transforms.errors import UsageError


def in_process_runner(options: PipelineOptions) -> Any:
    # Without these, the workers of the runner would see no options at all.
    encoded = JobServiceHandle.encode_pipeline_options(options.get_all_options())
    provision = beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded)
    return fn_runner.FnApiRunner(provision_info=fn_runner.ExtendedProvisionInfo(provision))


def is_direct(runner: object) -> bool:
    """Whether it is the in-process runner, or Beam's `DirectRunner`, which may choose that."""
    return isinstance(runner, fn_runner.FnApiRunner | SwitchingDirectRunner)


def unknown_flags(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The arguments that Beam would ignore, and the flags that it knows."""

    class StrictParser(pipeline_options._BeamArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(message)

    parser = StrictParser(allow_abbrev=False, add_help=False, conflict_handler="resolve")
    for kind in PipelineOptions.__subclasses__():
        kind._add_argparse_args(parser)
    return parser.parse_known_args(arguments)[1], list(parser._option_string_actions)


def portable_job_id(result: Any) -> str:
    return str(result._job_id)


def take_flink_job_id(result: Any) -> str:
    """Flink's own id of a job that was uploaded as a jar. Flink has copied that, so it can go."""
    job = result._job_service._jobs[result._job_id]
    job.delete_jar()
    return str(job._flink_job_id)


def connect_to_s3(path: str) -> None:
    """Raises soon if the store is not there, where Beam would try for ten minutes in silence.

    Beam also makes a new client for each call, which takes longer than scoring a slice.
    """
    from apache_beam.io.aws.clients.s3 import boto3_client, messages

    if (boto3 := boto3_client.boto3) is None:
        raise ImportError("s3:// needs this package's extra `aws`. Install it.")
    if isinstance(boto3, ModuleType):
        session = SimpleNamespace(client=cache(lambda **how: boto3.Session().client(**how)))
        boto3_client.boto3 = SimpleNamespace(session=SimpleNamespace(Session=lambda: session))
    # Beam makes no client without options, and `report` has none.
    if FileSystems.get_filesystem(path)._options is None:
        FileSystems.set_options(PipelineOptions([]))
    client = boto3_client.Client(FileSystems.get_filesystem(path)._options)
    try:
        client.get_object_metadata(messages.GetRequest(path.split("/")[2], "run.json"))
    except messages.S3ClientError as error:
        if error.code is None or error.code >= 500:
            raise


def is_worker_death(trace: TracebackType | None) -> bool:
    """Whether an exception ended the thread that watches one of Beam's own worker processes."""
    frames = (frame for frame, _ in traceback.walk_tb(trace))
    return any(frame.f_code is SubprocessSdkWorker.run.__code__ for frame in frames)
