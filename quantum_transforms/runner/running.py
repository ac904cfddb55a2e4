"""Runs a pipeline to its end, with no hang, and leaves no job behind."""

import queue
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import apache_beam as beam
from apache_beam.runners import PipelineState

from quantum_transforms.errors import RunFailedError, describe
from quantum_transforms.runner.beam_internals import is_direct, is_worker_death
from quantum_transforms.runner.jobs import Job, last_words, submit
from quantum_transforms.runner.placement import flink_cluster, job_runs_here
from quantum_transforms.runner.ports import on_loopback
from quantum_transforms.runner.runners import is_dry_run, is_single_threaded

NoteJob = Callable[[str | None], None]
"""It is told the name of a job that has started elsewhere, and None once that is over."""


def run_to_end(
    pipeline: beam.Pipeline,
    tick: Callable[[], None] = lambda: None,
    note_job: NoteJob = lambda _: None,
) -> None:
    """Raises `RunFailedError` unless the job succeeds. A local run calls `tick` as it goes."""
    try:
        with on_loopback(pipeline):
            if is_direct(pipeline.runner):
                state = _watch(pipeline, tick)
            elif job_runs_here(pipeline) or is_dry_run(pipeline):
                state = _final_state(pipeline)
            else:
                state = _run_elsewhere(pipeline, note_job)
    except RunFailedError:
        raise
    except Exception as error:
        failure = RunFailedError(last_words(str(error)) or type(error).__name__)
        for note in getattr(error, "__notes__", []):
            failure.add_note(note)
        raise failure from error
    if state != PipelineState.DONE:
        raise RunFailedError(f"the job ended in the state {state}")


def say(text: str) -> None:
    """The terminal may be gone, and the job must be cancelled even so."""
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)


def _final_state(pipeline: beam.Pipeline) -> str:
    return Job(pipeline.run(), "").wait()


def _in_thread(function: Callable[..., Any], *args: Any) -> Future[Any]:
    """Unlike an executor's thread, this one does not keep the process from ending."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(function(*args))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _run_elsewhere(pipeline: beam.Pipeline, note_job: NoteJob) -> str:
    # Ctrl-C in the middle of the submission would leave a job whose id nobody knows.
    submitting = _in_thread(submit, pipeline, flink_cluster(pipeline))
    try:
        job: Job = submitting.result()
        say(f"Started the job {job.name}. Ctrl-C cancels it.")
        note_job(job.name)
        state = job.wait()
    except BaseException as error:
        _stop(submitting, error, note_job)
        raise
    note_job(None)
    return state


def _stop(submitting: Future[Job], cause: BaseException, note_job: NoteJob) -> None:
    """Adds to the `cause` what became of the job."""
    name = "that was being submitted"
    try:
        if not submitting.done():
            say("Waiting for the job's id, to cancel it.")
        if failure := submitting.exception():
            if isinstance(failure, OSError) or getattr(failure, "code", None) in range(500, 600):
                cause.add_note("The job may have started even so. Look in the runner's console.")
            return
        job = submitting.result()
        name = job.name
        if isinstance(cause, KeyboardInterrupt) or not job.has_ended():
            job.cancel()
            cause.add_note(f"Cancelled the job {name}.")
    except (Exception, KeyboardInterrupt) as error:
        why = describe(error)
        cause.add_note(f"The job {name} may still be running ({why}). Cancel it yourself.")
    else:
        note_job(None)


def _watch(pipeline: beam.Pipeline, tick: Callable[[], None]) -> str:
    """When a worker process of Beam's dies, the error is raised in a side thread and the run waits
    for ever. So the run gets a thread too, and this one waits for whichever ends first."""
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    with _catching_worker_deaths(ended.put) if not is_single_threaded(pipeline) else nullcontext():
        run = _in_thread(_final_state, pipeline)
        run.add_done_callback(lambda done: ended.put(done.exception() or done.result()))
        while True:
            try:
                outcome = ended.get(timeout=0.2)
            except queue.Empty:
                tick()
                continue
            if isinstance(outcome, BaseException):
                raise outcome
            return str(outcome)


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
