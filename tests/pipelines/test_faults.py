"""Crashes, hangs, kills and full disks, each really injected."""

import os
import resource
import signal
import time
from ipaddress import ip_address

import psutil
import pytest

from tests.support.circuits import ghz
from tests.support.runs import run_process, start_process


@pytest.fixture
def programs(write):
    paths = [write(f"in/ghz{size}.qasm", ghz(size)) for size in range(2, 7)]
    return paths[0].parent


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def session_of(process):
    """The live processes that a command started, even if it has died."""
    found = []
    for each in psutil.process_iter():
        try:
            if os.getsid(each.pid) == process.pid and each.status() != psutil.STATUS_ZOMBIE:
                found.append(each)
        except (psutil.Error, OSError):
            continue
    return found


def test_retried_bundles_count_nothing_twice(mutate, programs):
    flags = ("--programs", programs, "--mutants_per_row", 30, "--branches", "model,twin")
    once, repeated = mutate(*flags), mutate(*flags, "--direct_runner_bundle_repeat=2")
    assert repeated.comparable == once.comparable
    assert repeated.summary["mutation"] == once.summary["mutation"]


SLOW = ("--branches", "slow", "--engine", "native", "--mutants_per_row", 6, "--workers", 1)


def start_slow_run(tmp_path, programs, *flags):
    where = ("--output", tmp_path / "out", "--run_id", "r")
    environment = os.environ | {"SECONDS_FOR_A_JOB": "0.2"}
    process = start_process("--programs", programs, *SLOW, *flags, *where, env=environment)
    wait_until(lambda: len(list(tmp_path.glob("out/r/checkpoints/*.zst"))) > 5)
    return process


@pytest.mark.parametrize("how", ["ctrl-c", "terminate", "terminate all", "kill -9"])
def test_an_interrupted_run_resumes(tmp_path, programs, mutate, how):
    # Tests that were started in the background ignore Ctrl-C, and would pass that on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    process = start_slow_run(tmp_path, programs)
    assert not [
        c for each in session_of(process) for c in each.net_connections() if c.status == "LISTEN"
    ]
    assert "another process is running" in mutate("--programs", programs, *SLOW, run_id="r").err
    if how == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    elif how == "terminate":
        process.terminate()
    elif how == "terminate all":
        os.killpg(process.pid, signal.SIGTERM)
    else:
        process.kill()
    _, err = process.communicate(timeout=60)
    wait_until(lambda: not session_of(process), 30)
    if how != "kill -9":
        assert (process.returncode, "--run_id r" in err, "Traceback" in err) == (130, True, False)
    assert not (tmp_path / "out/r/summary.json").exists()
    resumed = mutate("--programs", programs, *SLOW[:-2], run_id="r")
    assert resumed.code == 0
    assert resumed.summary["reused"]["cases"] == 5
    assert 0 < resumed.summary["reused"]["mutants"] < 30
    assert resumed.comparable == mutate("--programs", programs, *SLOW[:-2]).comparable
    assert not (resumed.folder / "attempts").exists()


def test_a_hung_worker_does_not_outlive_a_killed_run(tmp_path, write):
    program = write("p.qasm", ghz(3))
    process = start_process(
        "--programs", program, "--branches", "hangs", "--timeout", 600, "--output", tmp_path / "out"
    )
    wait_until(lambda: list(tmp_path.glob("out/*/cases.jsonl")))
    time.sleep(6)
    process.kill()
    wait_until(lambda: not session_of(process), 20)


def test_a_full_disk_leaves_a_run_that_resumes(tmp_path, programs, mutate):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    flags = ("--programs", programs, "--branches", "model")
    unbroken = mutate(*flags)
    broken = run_process(tmp_path / "out", *flags, preexec_fn=fill_disk)
    assert broken.code == 4
    assert "File too large" in broken.err
    assert "Traceback" not in broken.err
    assert not (broken.folder / "summary.json").exists()
    assert mutate(*flags, run_id="run").comparable == unbroken.comparable


def test_beams_own_processes_listen_on_loopback_and_a_dead_one_ends_the_run(tmp_path, programs):
    process = start_slow_run(tmp_path, programs, "--direct_running_mode=multi_processing")
    listening = [c for each in session_of(process) for c in each.net_connections() if not c.raddr]
    assert listening
    assert all(ip_address(c.laddr.ip.removeprefix("::ffff:")).is_loopback for c in listening)
    worker = "apache_beam.runners.worker.sdk_worker_main"
    next(each for each in session_of(process) if worker in each.cmdline()).kill()
    _, err = process.communicate(timeout=90)
    assert (process.returncode, "the run did not finish" in err) == (4, True)
    wait_until(lambda: not session_of(process), 30)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_used_run_id_takes_only_the_same_run(mutate, programs):
    flags = ("--programs", programs, "--branches", "model", "--mutants_per_row", 3)
    first = mutate(*flags, run_id="r")
    before = snapshot(first.folder)
    assert mutate(*flags, run_id="r").code == 0
    other = mutate(*flags, "--seed", 1, run_id="r")
    assert (other.code, "seed was 2024, is 1" in other.err) == (2, True)
    (programs / "ghz2.qasm").write_text(ghz(7))
    assert "other inputs" in mutate(*flags, run_id="r").err
    assert snapshot(first.folder) == before


def test_a_folder_of_other_files_is_left_alone(mutate, write):
    notes = write("out/mine/verdicts-notes.txt", "precious")
    assert mutate(run_id="mine").code == 2
    assert list(notes.parent.iterdir()) == [notes]


def test_reuse_recomputes_only_what_changed(mutate, programs):
    flags = ("--programs", programs, "--branches", "model,twin")
    first = mutate(*flags)
    (programs / "a_new_first.qasm").write_text(ghz(7))
    (programs / "ghz2.qasm").write_text(ghz(2).replace("h q", "x q"))
    second = mutate(*flags, "--reuse", first.folder)
    unchanged = sum(43 * size + 7 for size in range(3, 7))
    assert second.summary["reused"] == {"cases": 4, "mutants": unchanged}
    assert second.comparable == mutate(*flags).comparable
    assert mutate(*flags, "--reuse", second.folder.name).summary["reused"]["cases"] == 6
    assert mutate(*flags, "--shots", 9, "--reuse", second.folder).summary["reused"]["cases"] == 0


def test_reuse_notices_a_new_version_and_a_damaged_checkpoint(mutate, programs, monkeypatch):
    flags = ("--programs", programs, "--branches", "model", "--mutants_per_row", 2)
    first = mutate(*flags)
    with monkeypatch.context() as patch:
        patch.setattr("quantum_transforms.store.manifest.package_versions", lambda _: {"x": "2"})
        assert mutate(*flags, "--reuse", first.folder).summary["reused"]["cases"] == 0
    for index, path in enumerate((first.folder / "checkpoints").iterdir()):
        path.write_bytes(path.read_bytes()[: 20 * (index % 2)])
    assert mutate(*flags, "--reuse", first.folder).comparable == first.comparable
