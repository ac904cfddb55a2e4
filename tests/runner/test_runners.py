"""Beam's options and runners."""

import threading

import apache_beam as beam
import pytest

from quantum_transforms.errors import RunFailedError, UsageError
from quantum_transforms.runner.runners import beam_options, new_pipeline
from quantum_transforms.runner.running import run_to_end


def test_an_exception_in_another_thread_is_not_the_runs(monkeypatch):
    def fail_elsewhere(_):
        thread = threading.Thread(target=lambda: 1 / 0)
        thread.start()
        thread.join()

    seen = []
    monkeypatch.setattr(threading, "excepthook", lambda info: seen.append(info.exc_type))
    pipeline = new_pipeline(beam_options([], []))
    pipeline | beam.Create([1]) | beam.Map(fail_elsewhere)
    run_to_end(pipeline)
    assert seen == [ZeroDivisionError]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--runer=x"], "Did you mean --runner"),
        (["--orakle=x"], "Did you mean --oracle"),
        (["--streaming"], "this is a batch job"),
        (["--runner=DataflowRunner"], "needs --project"),
    ],
)
def test_options_that_beam_would_pass_over_are_refused(arguments, words):
    with pytest.raises(UsageError, match=words):
        new_pipeline(beam_options(arguments, ["--oracle"]))


def test_a_failed_job_gives_its_cause_in_one_line():
    pipeline = new_pipeline(beam_options([], []))
    pipeline | beam.Create([0]) | beam.Map(lambda number: 1 / number)
    with pytest.raises(RunFailedError, match=r"^[^\n]*division by zero[^\n]*$"):
        run_to_end(pipeline)
