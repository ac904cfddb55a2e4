"""Two attempts at one run never mix, on a disk or in an object store."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from quantum_transforms.errors import RunFailedError
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.store import locks
from quantum_transforms.store.attempts import LIST_OF_PARTS, PARTS, Attempt
from quantum_transforms.store.run_folder import MUTANT_FILES, RunFolder
from tests.support.remote import OBJECTS

STORAGE = BeamStorage()


@pytest.fixture(autouse=True)
def quick_leases(monkeypatch):
    monkeypatch.setattr(locks, "SECONDS_BETWEEN_RENEWALS", 0.1)


@pytest.fixture
def remote():
    return f"remote://{secrets.token_hex(4)}/run"


@pytest.fixture(params=["local", "remote"])
def run(request, tmp_path, remote):
    folder = RunFolder(STORAGE, str(tmp_path / "run") if request.param == "local" else remote)
    folder.write_json("run.json", {})
    return folder


def work(attempt, *parts, lost=()):
    for name in (*parts, *lost):
        attempt.write_text(f"{PARTS}/{name}", name)
    attempt.write_json(LIST_OF_PARTS, [(MUTANT_FILES, name) for name in parts])
    attempt.name_shards([MUTANT_FILES])
    attempt.write_json("summary.json", parts)


def shards(run):
    return [STORAGE.read(path).decode() for path in run.shards(MUTANT_FILES)]


def test_a_finished_run_stays_until_the_next_attempt_replaces_all_its_shards(run):
    (first := Attempt(run)).start()
    work(first, "a", "b", "c", lost=["twice"])
    first.write_text("repros/cirq-json-0123abcd.py", "")
    first.publish(lambda: None)
    run.write_text("repros/notes.py", "mine")
    (second := Attempt(run)).start()
    work(second, "x", "y")
    assert (shards(run), run.summary()) == ([*"abc"], [*"abc"])
    second.publish(lambda: None)
    assert (shards(run), run.summary()) == ([*"xy"], [*"xy"])
    assert STORAGE.walk(run.file("repros")) == [run.file("repros/notes.py")]
    assert STORAGE.walk(run.file("attempts")) == []


def test_a_job_that_outlives_its_launcher_is_named_left_alone_and_never_read(run):
    (orphan := Attempt(run)).start()
    orphan.note_job("job-1")
    orphan.write_text(f"{PARTS}/early", "")
    second = Attempt(run)
    assert second.start() == ["job-1"]
    assert orphan.has(f"{PARTS}/early")
    work(second, "x")
    second.publish(lambda: None)
    work(orphan, "a", "b")
    assert (shards(run), run.summary()) == (["x"], ["x"])


def test_an_attempt_that_is_over_is_cleared_away_and_a_users_file_is_not(run):
    (ended := Attempt(run)).start()
    ended.note_job("job-1")
    ended.note_job(None)
    run.write_text("attempts/notes/monday.txt", "mine")
    assert Attempt(run).start() == []
    assert (STORAGE.walk(ended.path), run.has("attempts/notes/monday.txt")) == ([], True)


def test_a_remote_folder_is_held_by_one_at_a_time(remote):
    with locks.locked(STORAGE, remote) as first:
        with locks.locked(STORAGE, remote) as second:
            assert (bool(first), second) == (True, None)
        first()
    with locks.locked(STORAGE, remote) as third:
        assert third
    assert STORAGE.walk(remote) == []


def test_of_those_that_start_together_at_most_one_holds_it(remote):
    gate, holders = threading.Barrier(6), []

    def hold(_):
        gate.wait()
        with locks.locked(STORAGE, remote) as check:
            holders.append(bool(check))
            gate.wait()

    list(ThreadPoolExecutor(6).map(hold, range(6)))
    assert (len(holders), sum(holders) <= 1) == (6, True)


def test_a_holder_that_was_silent_loses_the_folder_and_publishes_nothing(remote):
    class Asleep(BeamStorage):
        def write(self, path, data):
            if path not in OBJECTS:
                super().write(path, data)

    (run := RunFolder(STORAGE, remote)).write_json("run.json", {})
    with locks.locked(Asleep(), remote) as check_sleeper:
        (late := Attempt(run)).start()
        with locks.locked(STORAGE, remote) as check:
            (prompt := Attempt(run)).start()
            work(prompt, "x")
            prompt.publish(check)
        work(late, "a", "b")
        with pytest.raises(RunFailedError, match="took the run over"):
            late.publish(check_sleeper)
    assert (shards(run), run.summary()) == (["x"], ["x"])
