"""A JobManager and two TaskManagers, each with a network, a disk and a name of its own."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import requests

from flink.store import CREDENTIALS, Store
from quantum_transforms.kernels.cache import cache_folder

ROOT = Path(__file__).parents[1]
TASK_MANAGERS = ("taskmanager-1", "taskmanager-2")
ADDRESSES = {
    name: f"10.77.0.{number}"
    for number, name in enumerate(("launcher", "jobmanager", *TASK_MANAGERS), 1)
}
REST = f"http://{ADDRESSES['jobmanager']}:8081"
SLOTS = 2

_PACKAGE = ("pipelines", "quantum_transforms", "schemas", "setup.py", "pyproject.toml", "README.md")
_OPENED = ("lang", "io", "net", "nio", "util", "util.concurrent", "util.concurrent.atomic")
_JAVA = (
    *("java", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", "/run/flink/*"),
    *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in _OPENED),
    "-Dorg.apache.logging.log4j.level=INFO",
)
_MEMORY = {
    **dict.fromkeys(("task.heap.size", "task.off-heap.size", "managed.size"), "512m"),
    **dict.fromkeys(("framework.heap.size", "framework.off-heap.size"), "128m"),
    **dict.fromkeys(("network.min", "network.max", "jvm-metaspace.size"), "256m"),
    **dict.fromkeys(("jvm-overhead.min", "jvm-overhead.max"), "256m"),
}
_SETTINGS = {
    "jobmanager.rpc.address": ADDRESSES["jobmanager"],
    "rest.address": ADDRESSES["jobmanager"],
    "taskmanager.numberOfTaskSlots": SLOTS,
    "taskmanager.cpu.cores": 1,
    **{f"taskmanager.memory.{name}": size for name, size in _MEMORY.items()},
}


def run(*command):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def wait_until(condition, what, seconds=300):
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.2)


def cores_of(name):
    """The TaskManagers share this machine's cores out between them."""
    cores = sorted(os.sched_getaffinity(0))
    return (cores[TASK_MANAGERS.index(name) :: 2] if name in TASK_MANAGERS else []) or cores


class Cluster:
    """This process must have a network namespace and a mount namespace of its own."""

    def __init__(self, folder):
        self.folder, self.nodes = folder, {}

    def __enter__(self):
        os.environ.update(CREDENTIALS, NO_PROXY="*", no_proxy="*")
        self._connect()
        self.store = Store(ADDRESSES["launcher"])
        self._install()
        for name in ("jobmanager", *TASK_MANAGERS):
            self.start(name)
        wait_until(lambda: self._task_managers() == len(TASK_MANAGERS), "the TaskManagers")
        return self

    def __exit__(self, *_):
        for name in list(self.nodes):
            self.kill(name)
        self.store.close()

    @property
    def flags(self):
        """Those of the recipe in docs/scale.md."""
        worker = {"command": str(ROOT / "bin/quantum-transforms-worker")}
        return [
            *("--runner=FlinkRunner", f"--flink_master={REST}", "--flink_version=2.1"),
            f"--flink_job_server_jar={ROOT / 'flink/target/job-server-cluster.jar'}",
            f"--parallelism={SLOTS * len(TASK_MANAGERS)}",
            "--environment_type=PROCESS",
            f"--environment_config={json.dumps(worker, separators=(',', ':'))}",
            f"--s3_endpoint_url={self.store.address}",
        ]

    def _connect(self):
        run("mount", "-t", "tmpfs", "none", "/run")
        run("ip", "link", "set", "lo", "up")
        run("ip", "link", "add", "switch", "up", "type", "bridge")
        run("ip", "address", "add", f"{ADDRESSES['launcher']}/24", "dev", "switch")
        for name, address in list(ADDRESSES.items())[1:]:
            run("ip", "netns", "add", name)
            run("ip", "link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", name)
            run("ip", "link", "set", name, "master", "switch", "up")
            within = ("nsenter", f"--net=/run/netns/{name}", "ip")
            run(*within, "address", "add", f"{address}/24", "dev", "eth0")
            run(*within, "link", "set", "eth0", "up")
            run(*within, "link", "set", "lo", "up")

    def _install(self):
        """From a wheel. Its requirements are those of this environment, which nodes only read."""
        (source := self.folder / "source").mkdir()
        run("cp", "--recursive", *(ROOT / name for name in _PACKAGE), source)
        pip = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
        run(*pip, "wheel", "--no-deps", "--no-index", "--no-build-isolation", "-w", source, source)
        (wheel,) = source.glob("*.whl")
        run(*pip, "install", "--no-deps", "--no-index", "--target", self.folder / "package", wheel)

    def start(self, name):
        """On a fresh disk."""
        disk = self.folder / name
        shutil.rmtree(disk, ignore_errors=True)
        shutil.copytree(self.folder / "package", disk / "package")
        # Other processes may be renaming files there, and what is missed is compiled again.
        with contextlib.suppress(shutil.Error):
            shutil.copytree(cache_folder(), disk / "kernels")
        (disk / "tmp").mkdir()
        hosts = ADDRESSES | {"localhost": "127.0.0.1"}
        (disk / "hosts").write_text("".join(f"{at} {host}\n" for host, at in hosts.items()))
        settings = _SETTINGS | {"taskmanager.host": ADDRESSES[name]}
        (disk / "config.yaml").write_text("".join(f"{k}: {v}\n" for k, v in settings.items()))
        kind = "taskexecutor.TaskManagerRunner"
        if name not in TASK_MANAGERS:
            kind = "entrypoint.StandaloneSessionClusterEntrypoint"
        command = [
            *("taskset", "--cpu-list", ",".join(map(str, cores_of(name)))),
            *("nsenter", f"--net=/run/netns/{name}"),
            *("unshare", "--mount", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"),
            *(ROOT / "flink/node.sh", name, disk, ROOT, sys.prefix),
            os.environ["QUANTUM_TRANSFORMS_FLINK"],
            *(*_JAVA, f"org.apache.flink.runtime.{kind}", "--configDir", "/run/disk"),
        ]
        with (self.folder / f"{name}.log").open("a") as log:
            self.nodes[name] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )

    def kill(self, name):
        """With all its processes at once, as when a machine fails."""
        node = self.nodes.pop(name)
        node.kill()
        node.wait()

    def processes(self, name):
        node = self.nodes.get(name)
        return psutil.Process(node.pid).children(recursive=True) if node else []

    def ask(self, path):
        return requests.get(f"{REST}/v1/{path}", timeout=30).json()

    def _task_managers(self):
        for name, node in self.nodes.items():
            if node.poll() is not None:
                raise RuntimeError(f"{name} has ended. See {self.folder / name}.log.")
        try:
            return self.ask("overview").get("taskmanagers")
        except requests.ConnectionError:
            return 0
