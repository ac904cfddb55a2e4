"""The worker pool, with real processes."""

import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from quantum_transforms.workers.pool import ShutDownError, Workers, WorkerSetup
from quantum_transforms.workers.process import TaskError


class _TooLargeToUnpack:
    def __reduce__(self):
        return bytearray, (2**60,)


def test_a_task_that_runs_out_of_memory_on_its_way_says_so():
    workers = Workers(1)
    try:
        with pytest.raises(TaskError, match="It ran out of memory"):
            workers.call([], 60, id, _TooLargeToUnpack())
        with pytest.raises(TaskError, match="It ran out of memory"):
            workers.call([], 60, _TooLargeToUnpack)
    finally:
        workers.close()


@pytest.fixture
def workers():
    pool = Workers(2)
    yield pool
    pool.close()


def test_a_task_runs_in_another_process_that_is_used_again(workers):
    first, second = (workers.call([], 60, os.getpid) for _ in range(2))
    assert first == second != os.getpid()


def test_no_more_processes_start_than_the_pool_may_have(workers):
    def slow_pid():
        time.sleep(1)
        return os.getpid()

    with ThreadPoolExecutor(4) as threads:
        pids = set(threads.map(lambda _: workers.call([], 60, slow_pid), range(8)))
    assert 1 <= len(pids) <= 2


@pytest.mark.parametrize(
    ("task", "words", "timed_out", "crashed"),
    [
        ((int, "x"), "It raised ValueError: invalid literal", False, False),
        ((sys.exit, 1), "It raised SystemExit", False, False),
        ((time.sleep, 60), "It timed out after 3 s", True, False),
        ((signal.raise_signal, signal.SIGSEGV), "segmentation fault", False, True),
        ((signal.raise_signal, signal.SIGKILL), "ran out of memory", False, True),
    ],
)
def test_a_failure_is_named_and_the_pool_goes_on(workers, task, words, timed_out, crashed):
    before = workers.call([], 60, os.getpid)
    with pytest.raises(TaskError, match=words) as error:
        workers.call([], 3, *task)
    assert (error.value.timed_out, error.value.crashed) == (timed_out, crashed)
    assert (workers.call([], 60, os.getpid) != before) == (timed_out or crashed)


def test_a_setup_is_made_once_and_is_not_timed(workers, tmp_path):
    def slow_setup(path):
        time.sleep(1.5)
        with open(path, "a") as log:
            log.write("x")

    setup = WorkerSetup(slow_setup, (str(tmp_path / "log"),))
    assert [workers.call([setup], 1, abs, -n) for n in range(3)] == [0, 1, 2]
    assert (tmp_path / "log").read_text() == "x"


def test_a_setup_that_failed_is_tried_again(workers, tmp_path):
    setup = WorkerSetup(os.chdir, (str(tmp_path / "late"),))
    with pytest.raises(TaskError, match="FileNotFoundError"):
        workers.call([setup], 60, os.getcwd)
    (tmp_path / "late").mkdir()
    assert workers.call([setup], 60, os.getcwd) == str(tmp_path / "late")


def test_resting_ends_idle_processes_and_closing_ends_the_pool(workers):
    before = workers.call([], 60, os.getpid)
    workers.rest()
    assert not psutil.pid_exists(before)
    with ThreadPoolExecutor(1) as threads:
        assert workers.call([], 60, os.getpid) != before
        waiting = threads.submit(workers.call, [], 60, time.sleep, 60)
        time.sleep(0.5)
        workers.close()
        assert isinstance(waiting.exception(10), ShutDownError)
    with pytest.raises(ShutDownError):
        workers.call([], 60, int)
