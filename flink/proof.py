"""What the manual promises of a cluster, tried on one. It stops at the first claim that fails."""

import signal
import time

from benchmarks.random_programs import write_random_programs
from flink.cluster import SLOTS, TASK_MANAGERS, cores_of, wait_until
from flink.runs import Watch, fetched, finish, job_of, records, start, summary
from flink.store import BUCKET

_SECONDS_OF_OUTAGE = 5
_SIZES = [(4, 10), (6, 20), *[(18, 50)] * 4]
_MUTATION = ("--programs", f"s3://{BUCKET}/programs", "--branches", "qiskit,cirq")
_DIFFERENTIAL = ("--count", 6, "--family", "language", "--branches", "cirq")


def claim(is_true, what):
    print("yes" if is_true else "NO ", what, flush=True)
    if not is_true:
        raise SystemExit(1)


def prove(cluster):
    programs = write_random_programs(cluster.folder / "programs", _SIZES)
    cluster.store.upload(programs, "programs")
    finish(start(cluster, "mutation", "m", *_MUTATION, is_local=True))
    claim(_sees_no_shared_folder(cluster), "No node sees the launcher's folder, or another's.")
    with Watch(cluster) as watch:
        _cancel(cluster)
        _resume_through_faults(cluster)
        _differential(cluster)
    for name in TASK_MANAGERS:
        seconds, most, cores = watch.seconds(name), watch.most[name], len(cores_of(name))
        claim(seconds > 2, f"{name} did work: its workers used {seconds:.0f} s.")
        claim(
            most <= cores, f"With {SLOTS} slots, it had at most {most} of them for {cores} cores."
        )


def _sees_no_shared_folder(cluster):
    nodes = {name: cluster.processes(name)[0].pid for name in cluster.nodes}
    roots = [cluster.folder.joinpath(f"/proc/{pid}/root") for pid in nodes.values()]
    disks = {(root / "tmp").stat().st_ino for root in roots}
    is_seen = any((root / cluster.folder.relative_to("/")).exists() for root in roots)
    return len(disks) == len(nodes) and not is_seen


def _wait_for_checkpoints(cluster, process, more):
    def count():
        if process.poll() is not None:
            raise SystemExit(f"The run ended too soon: {process.stderr.read()}")
        return len(cluster.store.names("out/m/checkpoints/"))

    wanted = count() + more
    wait_until(lambda: count() >= wanted, "checkpoints")


def _cancel(cluster):
    process = start(cluster, "mutation", "m", *_MUTATION)
    job = job_of(process)
    _wait_for_checkpoints(cluster, process, len(_SIZES) + 1)
    process.send_signal(signal.SIGINT)
    said = finish(process, 130)
    is_cancelled = cluster.ask(f"jobs/{job}/status")["status"] == "CANCELED"
    claim(is_cancelled and f"Cancelled the job {job}" in said, "Ctrl-C cancels the job.")


def _resume_through_faults(cluster):
    process = start(cluster, "mutation", "m", *_MUTATION)
    job = job_of(process)
    _wait_for_checkpoints(cluster, process, 1)
    cluster.store.fail_for(_SECONDS_OF_OUTAGE)
    _wait_for_checkpoints(cluster, process, 1)
    killed_at = time.time()
    cluster.kill(TASK_MANAGERS[0])
    cluster.start(TASK_MANAGERS[0])
    said = finish(process)
    (failure,) = cluster.ask(f"jobs/{job}/exceptions")["exceptionHistory"]["entries"]
    refused, is_in_order = cluster.store.refused, failure["timestamp"] / 1000 > killed_at
    claim(refused > 1 and is_in_order, f"The store refused {refused} requests. The job went on.")
    claim("another takes its work up" in said, "A TaskManager was killed, and a new job followed.")
    there, here = fetched(cluster, "m"), cluster.folder / "local/m"
    claim(summary(there)["reused"]["mutants"], "The same command resumed the cancelled run.")
    verdicts = records(there, "verdicts")
    is_same = all(records(there, each) == records(here, each) for each in ("verdicts", "survival"))
    claim(verdicts and is_same, f"Its {len(verdicts):,} verdicts are those of a local run.")
    claim(summary(there)["mutation"] == summary(here)["mutation"], "So is its summary.")
    (workers,) = summary(there)["workers"]
    is_checked = workers["versions"] == summary(here)["versions"]
    claim(is_checked and workers["hosts"] == [*TASK_MANAGERS], "Both have noted their versions.")


def _differential(cluster):
    process = start(cluster, "differential", "d", *_DIFFERENTIAL)
    finish(start(cluster, "differential", "d", *_DIFFERENTIAL, is_local=True), 3)
    finish(process, 3)
    there, here = fetched(cluster, "d"), cluster.folder / "local/d"
    findings = records(there, "findings")
    is_same = all(records(there, each) == records(here, each) for each in ("verdicts", "findings"))
    claim(
        findings and is_same, f"A differential run has the {len(findings)} findings of a local one."
    )
