"""A job that would outlive its launcher: what it is called, how it ended, and how it is stopped."""

import re
import time
from typing import Any

import apache_beam as beam
import requests
from apache_beam.options.pipeline_options import (
    FlinkRunnerOptions,
    GoogleCloudOptions,
    PortableOptions,
)
from apache_beam.runners import PipelineState
from apache_beam.utils.retry import with_exponential_backoff

from quantum_transforms.errors import RunFailedError, UsageError, describe
from quantum_transforms.runner.beam_internals import portable_job_id, take_flink_job_id
from quantum_transforms.runner.placement import runs_on

_SECONDS_TO_ANSWER, _SECONDS_TO_CANCEL, _SECONDS_BETWEEN_POLLS = 30, 60, 0.5
_REFUSAL = f"{RunFailedError.__name__}: "
_FLINK_ENDS = {
    "FINISHED": PipelineState.DONE,
    "FAILED": PipelineState.FAILED,
    "CANCELED": PipelineState.CANCELLED,
}


class JobLostError(RunFailedError):
    """The job failed in a way that may pass, and its runner does not try again."""


class Job:
    """Of any runner. `name` has its id, and any address at which it can be seen."""

    def __init__(self, result: Any, name: str) -> None:
        self.result, self.name = result, name

    def wait(self) -> str:
        """Gives its last state."""
        self.result.wait_until_finish()
        return str(self.result.state)

    def has_ended(self) -> bool:
        return bool(PipelineState.is_terminal(self.result.state))

    def cancel(self) -> None:
        self.result.cancel()


class FlinkJob(Job):
    """Beam's handle cancels by a request that Flink does not have, and polls once a minute."""

    def __init__(self, result: Any, cluster: str) -> None:
        job_id = take_flink_job_id(result)
        super().__init__(result, f"{job_id} ({cluster}/#/job/running/{job_id}/overview)")
        self._address = f"{cluster}/v1/jobs/{job_id}"

    def _state(self) -> str | None:
        return _FLINK_ENDS.get(_ask("GET", f"{self._address}/status")["status"])

    def has_ended(self) -> bool:
        return self._state() is not None

    def wait(self) -> str:
        # A JobManager that is starting again, or a brief break in the network, ends no job.
        patiently = with_exponential_backoff(num_retries=6, initial_delay_secs=2)(self._state)
        while (state := patiently()) is None:
            time.sleep(_SECONDS_BETWEEN_POLLS)
        if state == PipelineState.FAILED:
            raise self._failure()
        return str(state)

    def _failure(self) -> RunFailedError:
        history = _ask("GET", f"{self._address}/exceptions")["exceptionHistory"]["entries"]
        trace = history[0]["stacktrace"] if history else "the job failed"
        if "NoResourceAvailableException" in trace:
            return RunFailedError("the cluster has too few free slots. Lower --parallelism.")
        if found := re.search(r"Cannot run program .*", trace):
            return RunFailedError(f"a TaskManager says: {found[0]}. Check --environment_config.")
        # What our own checks refuse, they would refuse again.
        _, is_ours, words = last_words(trace).rpartition(_REFUSAL)
        return RunFailedError(words) if is_ours else JobLostError(words)

    def cancel(self) -> None:
        _ask("PATCH", f"{self._address}?mode=cancel")
        end = time.monotonic() + _SECONDS_TO_CANCEL
        while not self.has_ended():
            if time.monotonic() > end:
                raise TimeoutError(f"it had not stopped after {_SECONDS_TO_CANCEL} s")
            time.sleep(_SECONDS_BETWEEN_POLLS)


def last_words(trace: str) -> str:
    """Runners wrap a cause in tracebacks. Their last line that is no Java frame says the most."""
    lines = (line.strip() for line in trace.splitlines())
    telling = [line for line in lines if not re.match(r"$|None$|at \S+\(|\.\.\. \d+ ", line)]
    return "".join(telling[-1:]).removeprefix("Caused by: ")[:1000]


def _ask(method: str, address: str) -> Any:
    response = requests.request(method, address, timeout=_SECONDS_TO_ANSWER)
    response.raise_for_status()
    return response.json()


def check_flink_cluster(pipeline: beam.Pipeline, cluster: str) -> None:
    """Raises `UsageError` unless it answers, and has the version that the jar is for."""
    try:
        version = re.sub(
            r"(\d+\.\d+).*", r"\1", _ask("GET", f"{cluster}/v1/config")["flink-version"]
        )
    except (requests.RequestException, LookupError, TypeError) as error:
        raise UsageError(
            f"--flink_master: no Flink cluster answers at {cluster} ({describe(error)}). Expected "
            "the address of a JobManager's REST port, like HOST:8081."
        ) from None
    # Without a jar, Beam fetches the one for the cluster's version.
    flink = pipeline.options.view_as(FlinkRunnerOptions)
    if flink.flink_job_server_jar and flink.flink_version != version:
        raise UsageError(
            f"--flink_version: it is {flink.flink_version}, but the cluster at {cluster} runs "
            f"{version}. Give that, and a --flink_job_server_jar that was made for it."
        )


def submit(pipeline: beam.Pipeline, cluster: str | None) -> Job:
    """`cluster` is the address of Flink's, if the job goes straight to one."""
    result = pipeline.run()
    if cluster:
        return FlinkJob(result, cluster)
    if runs_on(pipeline, "Dataflow") and result.has_job:
        cloud = pipeline.options.view_as(GoogleCloudOptions)
        console = f"https://console.cloud.google.com/dataflow/jobs/{cloud.region}/{result.job_id()}"
        return Job(result, f"{result.job_id()} ({console}?project={cloud.project})")
    if runs_on(pipeline, "Portable"):
        server = pipeline.options.view_as(PortableOptions).job_endpoint or "this machine"
        return Job(result, f"{portable_job_id(result)} (by the job server at {server})")
    return Job(result, f"of {type(pipeline.runner).__name__}")
