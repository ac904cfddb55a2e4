"""The commands as a user starts them, here or on the cluster, and what they leave."""

import contextlib
import json
import re
import subprocess
import sys
import threading
from collections import defaultdict

import fastavro
import psutil

from flink.cluster import TASK_MANAGERS
from flink.store import BUCKET


def start(cluster, command, run_id, *flags, is_local=False):
    """Both kinds read their programs from the store, so that their records name the same paths."""
    where = [*cluster.flags, "--output", f"s3://{BUCKET}/out"]
    if is_local:
        where = [f"--s3_endpoint_url={cluster.store.address}", "--output", cluster.folder / "local"]
    return subprocess.Popen(
        [
            sys.executable,
            "-m",
            f"pipelines.{command}",
            *map(str, flags),
            *where,
            "--run_id",
            run_id,
        ],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def job_of(process):
    """Waits for the id that the command prints."""
    line = process.stderr.readline()
    if not (found := re.match(r"Started the job (\w+) \(http", line)):
        raise SystemExit(f"The job did not start: {line}{process.stderr.read()}")
    return found[1]


def finish(process, code=0):
    """Gives what is left of its standard error."""
    said = process.stderr.read()
    if process.wait() != code:
        raise SystemExit(f"It exited {process.returncode}, and not {code}: {said}")
    return said


def fetched(cluster, run_id):
    cluster.store.download(f"out/{run_id}", folder := cluster.folder / "fetched" / run_id)
    return folder


def records(folder, files):
    """Read with fastavro alone, by the glob of the manual, in an order of their own."""
    found = []
    for path in folder.glob(f"{files}-*.avro"):
        with path.open("rb") as file:
            found += (json.dumps(each, sort_keys=True) for each in fastavro.reader(file))
    return sorted(found)


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


class Watch:
    """Counts each TaskManager's worker processes, and their processor time, while it is entered."""

    def __init__(self, cluster):
        self.cluster, self._is_over = cluster, threading.Event()
        self.most, self._seconds = defaultdict(int), defaultdict(dict)

    def __enter__(self):
        threading.Thread(target=self._count, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._is_over.set()

    def seconds(self, name):
        return sum(self._seconds[name].values())

    def _count(self):
        while not self._is_over.wait(0.5):
            for name in TASK_MANAGERS:
                with contextlib.suppress(psutil.Error):
                    now = {
                        each.pid: each.cpu_times().user
                        for each in self.cluster.processes(name)
                        if "loky.backend.popen_loky_posix" in each.cmdline()
                    }
                    self._seconds[name] |= now
                    self.most[name] = max(self.most[name], len(now))
