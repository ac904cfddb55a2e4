"""Enters namespaces of its own, starts the cluster there, and does what is asked on it."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from flink.cluster import ROOT, Cluster
from flink.cost import measure_cost
from flink.proof import prove

NAMESPACES = ("--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child")


def shell(cluster):
    """For trying things by hand. Without a terminal, it runs the commands on standard input."""
    flags = shlex.join(cluster.flags)
    print(f"The cluster's flags are in $CLUSTER:\n{flags}\nIts bucket is s3://work.", flush=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(["bash"], env=os.environ | {"CLUSTER": " ".join(cluster.flags), "PATH": path})


def main(task="proof", *arguments):
    tasks = {"proof": prove, "cost": measure_cost, "shell": shell}
    if task not in tasks or (arguments and task != "cost"):
        raise SystemExit("usage: ./run_cluster.sh [proof | cost [OPTIONS] | shell]")
    for program in ("ip", "java", "nsenter", "taskset", "unshare"):
        if not shutil.which(program):
            raise SystemExit(f"error: {program} is not installed, and the cluster needs it.")
    # As the first process of its namespace, this one takes all the others with it when it ends.
    if os.getpid() != 1:
        as_root = ("--user", "--map-root-user") if os.geteuid() else ()
        os.chdir(ROOT)
        os.execvp("unshare", ["unshare", *as_root, *NAMESPACES, sys.executable, *sys.orig_argv[1:]])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="flink-cluster-"))
    print(f"If this fails, the logs are in {folder}.", flush=True)
    with Cluster(folder) as cluster:
        tasks[task](cluster, *arguments)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
