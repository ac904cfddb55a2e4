"""A job elsewhere is named when it starts, and does not outlive its launcher."""

import _thread
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import apache_beam as beam
import pytest
from apache_beam.runners.dataflow.dataflow_runner import DataflowRunner

from quantum_transforms.errors import RunFailedError, UsageError
from quantum_transforms.runner.jobs import check_flink_cluster
from quantum_transforms.runner.runners import beam_options
from quantum_transforms.runner.running import run_to_end
from tests.support.servers import answering

CONSOLE = "https://console.cloud.google.com/dataflow/jobs/europe-west1/J1?project=p"


def fail(error):
    raise error


def on_dataflow(monkeypatch, wait, cancel=None, submit=lambda: None):
    """The service cannot be had in a test, so its handle is a mock. Gives that too."""
    job = SimpleNamespace(has_job=True, job_id=lambda: "J1", state="RUNNING")
    job.wait_until_finish = lambda: wait(job)
    job.cancel = cancel or (lambda: setattr(job, "state", "CANCELLED"))
    monkeypatch.setattr(beam.Pipeline, "run", lambda _: submit() or job)
    pipeline = beam.Pipeline(options=beam_options(["--project=p", "--region=europe-west1"], []))
    pipeline.runner = DataflowRunner()
    return pipeline, job


def test_the_id_and_the_console_are_printed_and_noted(monkeypatch, capsys):
    pipeline, _ = on_dataflow(monkeypatch, lambda job: setattr(job, "state", "DONE"))
    run_to_end(pipeline, note_job=(notes := []).append)
    assert f"Started the job J1 ({CONSOLE})" in capsys.readouterr().err
    assert notes == [f"J1 ({CONSOLE})", None]


@pytest.mark.parametrize(
    ("error", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, RunFailedError)]
)
def test_a_launcher_that_stops_waiting_cancels_the_job(monkeypatch, error, raised):
    pipeline, job = on_dataflow(monkeypatch, lambda _: fail(error))
    with pytest.raises(raised) as stopped:
        run_to_end(pipeline)
    assert (job.state, stopped.value.__notes__) == (
        "CANCELLED",
        [f"Cancelled the job J1 ({CONSOLE})."],
    )


def test_ctrl_c_during_the_submission_cancels_the_job_once_it_has_an_id(monkeypatch):
    def submit():
        time.sleep(0.2)
        signal.pthread_kill(main, signal.SIGINT)
        time.sleep(0.5)

    # Tests that were started in the background ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    main = _thread.get_ident()
    pipeline, job = on_dataflow(monkeypatch, lambda _: fail(AssertionError), submit=submit)
    with pytest.raises(KeyboardInterrupt):
        run_to_end(pipeline)
    assert job.state == "CANCELLED"


HUNG_UP = """
import os, signal
from pipelines.command import run_and_exit

def main():
    try:
        os.kill(os.getpid(), signal.SIGHUP)
    except KeyboardInterrupt:
        os.kill(os.getpid(), signal.SIGHUP)
        print("cancelled")
    return 0

signal.signal(signal.SIGHUP, signal.SIG_DFL)
run_and_exit(main)
"""


def test_the_second_signal_of_a_closing_terminal_does_not_break_off_the_cancelling():
    done = subprocess.run([sys.executable, "-c", HUNG_UP], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "cancelled\n")


def test_a_submission_whose_answer_is_lost_may_have_started_a_job(monkeypatch):
    pipeline, _ = on_dataflow(monkeypatch, None, submit=lambda: fail(ConnectionError("reset")))
    with pytest.raises(RunFailedError, match="may have started"):
        run_to_end(pipeline)


def test_a_job_that_cannot_be_cancelled_is_said_to_run_on(monkeypatch):
    pipeline, _ = on_dataflow(
        monkeypatch, lambda _: fail(KeyboardInterrupt), lambda: fail(OSError("no route"))
    )
    with pytest.raises(KeyboardInterrupt) as stopped:
        run_to_end(pipeline, note_job=(notes := []).append)
    assert "may still be running (OSError: no route)" in stopped.value.__notes__[0]
    assert notes == [f"J1 ({CONSOLE})"]


@pytest.mark.parametrize(
    ("reply", "flags", "words"),
    [
        ((200, {"flink-version": "1.20.5"}), ["--flink_version=2.2"], "is 2.2, but .* runs 1.20"),
        ((200, {"flink-version": "2.0.0"}), [], "is 2.1, but .* runs 2.0"),
        ((404, {}), [], "no Flink cluster answers"),
        ((200, {"another": "service"}), [], "no Flink cluster answers"),
    ],
)
def test_another_flink_or_none_is_refused(reply, flags, words):
    pipeline = beam.Pipeline(options=beam_options([*flags, "--flink_job_server_jar=ours.jar"], []))
    with answering(lambda _: reply) as address, pytest.raises(UsageError, match=words):
        check_flink_cluster(pipeline, address)
