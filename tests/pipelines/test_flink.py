"""Flink: the local cluster of `run_flink.sh`, and the standalone one of `run_cluster.sh`."""

import contextlib
import os
import subprocess
import sys
import time

import psutil

from tests.pipelines.test_runners import FLAGS, MIXED, assert_same_run
from tests.support.needs import needs_programs, prepared_path
from tests.support.runs import ROOT, Run, run_process


@needs_programs("java", "mvn", "unshare", why="Flink")
def test_a_local_cluster_gives_the_same_run_and_is_out_of_reach(mutate, write, tmp_path):
    flags = (*FLAGS, "--branches", "qiskit,cirq")
    where = ("--matrix", write("m.json", MIXED), "--output", tmp_path, "--run_id", "flink")
    process = psutil.Popen(
        [ROOT / "run_flink.sh", *flags, *where],
        env=os.environ | {"QUANTUM_TRANSFORMS_PYTHON": sys.executable},
        stdout=subprocess.DEVNULL,
        stderr=(tmp_path / "said").open("w"),
    )
    networks = set()
    while process.poll() is None:
        with contextlib.suppress(psutil.Error, OSError):
            for java in (each for each in process.children() if "-jar" in each.cmdline()):
                with open(f"/proc/{java.pid}/net/fib_trie") as routes:
                    networks |= {line.split()[-1] for line in routes if "|--" in line}
        time.sleep(1)
    run = Run(process.returncode, tmp_path / "flink", "", (tmp_path / "said").read_text())
    assert_same_run(run, mutate(*flags, rows=MIXED))
    assert {address.split(".")[0] for address in networks} == {"127"}


def test_without_a_namespace_it_is_refused(write, tmp_path):
    site = write(
        "site/sitecustomize.py",
        "import quantum_transforms.isolation as i\ni.is_isolated = lambda: False",
    ).parent
    flags = ("--runner=FlinkRunner", f"--flink_job_server_jar={write('server.jar', '')}")
    run = run_process(tmp_path, *flags, path=[site], env=os.environ | {"PATH": str(site)})
    assert (run.code, "this system gives none" in run.err, run.folder.exists()) == (2, True, False)


@needs_programs("java", "mvn", "ip", "unshare", why="A cluster")
def test_all_that_is_promised_of_a_standalone_cluster():
    prepared_path("FLINK", "It needs Flink's distribution")
    done = subprocess.run([sys.executable, "-m", "flink"], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("\nyes ")) == (0, 13), done.stdout + done.stderr
