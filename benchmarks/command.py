"""Runs the real command, and measures its time and memory."""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.circuits import mqt_circuit
from quantum_transforms.circuit.qasm.writer import write_qasm


class Measured(NamedTuple):
    seconds: float
    mutants: int
    total_megabytes: int
    largest_megabytes: int


def measure_process(arguments, cores=None):
    """Memory is resident memory, of all processes together and of the largest."""
    started, total, largest = time.perf_counter(), 0, 0
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    if cores:
        process.cpu_affinity(process.cpu_affinity()[:cores])
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            sizes = [
                each.memory_info().rss for each in [process, *process.children(recursive=True)]
            ]
            total, largest = max(total, sum(sizes)), max(largest, *sizes)
        time.sleep(0.1)
    assert process.returncode in (0, 3), arguments
    return Measured(time.perf_counter() - started, 0, total >> 20, largest >> 20)


def measure(*flags, cores=None, keep_report=None):
    with tempfile.TemporaryDirectory() as output:
        where = ["--output", output, "--run_id", "run"]
        measured = measure_process(["-m", "pipelines.mutation", *flags, *where], cores)
        if keep_report:
            shutil.copy(Path(output, "run/report.html"), keep_report)
        summary = Path(output, "run/summary.json")
        kinds = json.loads(summary.read_text())["by_kind"].values() if summary.exists() else ()
        return measured._replace(mutants=sum(kind["mutants"] for kind in kinds))


def write_programs(folder, names):
    """Writes `family:qubits` circuits into a new folder, and returns them."""
    folder.mkdir()
    circuits = [mqt_circuit(name.split(":")[0], int(name.split(":")[1])) for name in names]
    for index, circuit in enumerate(circuits):
        (folder / f"{index}.qasm").write_text(write_qasm(circuit, define_gates=False))
    return circuits
