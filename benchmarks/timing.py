"""Timing, and the printing of tables."""

import platform
import time
from pathlib import Path

from quantum_transforms.workers.pool import available_cores


def seconds(work, budget=1.0):
    """The fastest of up to five runs, within about `budget` seconds."""
    times = []
    while len(times) < 5 and sum(times) < budget:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells):
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    model = next(
        (line.split(": ")[1] for line in lines if "model name" in line), platform.machine()
    )
    print(f"{model}, {available_cores()} cores, Python {platform.python_version()}\n")
    print_row(*cells)
    print_row(*["---"] * len(cells))
