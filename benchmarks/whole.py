"""The whole command against a batched Aer loop, on all cores; and its start-up, scaling and memory.

    python -m benchmarks.whole [--full]

The loop runs an even sample of each program's mutants, and its time is scaled up. With --full it
runs every mutant of the large job, which takes over ten minutes.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import peers
from benchmarks.circuits import all_edits, sample_of_mutants
from benchmarks.command import measure, measure_process, write_programs
from benchmarks.timing import print_heading, print_row, seconds
from quantum_transforms.workers.pool import available_cores

LARGE = ["qft:16", "qaoa:16", "vqe_su2:16", "ae:16", "qpeinexact:18", "qnn:18", "wstate:18"]
_SMALL_FAMILIES = ("qft", "qaoa", "vqe_su2", "vqe_two_local", "qnn", "ae", "hhl", "randomcircuit")
SMALL = [f"{family}:{qubits}" for family in _SMALL_FAMILIES for qubits in (4, 5, 6, 7, 8)]
_BATCH = 200


def aer_loop_seconds(circuits, full=False):
    total = 0.0
    for circuit in circuits:
        size = len(all_edits(circuit))
        mutants = sample_of_mutants(circuit, size if full else min(size, 60))
        batches = (mutants[start : start + _BATCH] for start in range(0, len(mutants), _BATCH))
        spent = sum(seconds(peers.aer(batch, available_cores()), budget=1e-9) for batch in batches)
        total += spent * size / len(mutants)
    return total


def seconds_to_open(report):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        return seconds(lambda: page.goto(report.as_uri()), budget=1e-9)


def compare(what, ours, theirs):
    print_row(what, f"{ours:,.1f}", f"{theirs:,.1f}", f"{theirs / ours:.2f}")


def main(folder, full):
    measure()
    print_heading("Job", "Ours, s", "Other side, s", "Ratio")
    imports = measure_process(["-c", "import apache_beam, qiskit, qiskit_aer, cirq, qrisp"])
    demo = measure()
    compare("The demo; importing Beam and the frameworks", demo.seconds, imports.seconds)

    circuits = write_programs(folder / "large", LARGE)
    large = measure("--programs", folder / "large")
    loop = aer_loop_seconds(circuits, full)
    compare(f"{large.mutants:,} mutants, 16 to 18 qubits; Aer loop", large.seconds, loop)

    copies = 17
    circuits = write_programs(folder / "small", SMALL)
    for copy in range(1, copies):
        for path in sorted((folder / "small").glob("*.qasm")):
            (folder / f"small/{copy}").mkdir(exist_ok=True)
            (folder / f"small/{copy}" / path.name).write_text(f"{path.read_text()}// {copy}\n")
    small = measure("--programs", folder / "small", keep_report=folder / "report.html")
    loop = aer_loop_seconds(circuits) * copies
    what = f"{small.mutants:,} mutants, 4 to 8 qubits, less the demo's time; Aer loop"
    compare(what, small.seconds - demo.seconds, loop)

    write_programs(folder / "wide", ["qftentangled:20", "qaoa:20", "vqe_su2:20"])
    one, two = (measure("--programs", folder / "wide", cores=cores) for cores in (1, 2))
    compare(f"{two.mutants:,} mutants, 20 qubits, on two cores; on one", two.seconds, one.seconds)

    write_programs(folder / "widest", ["qnn:22"])
    widest = measure("--programs", folder / "widest", "--mutants_per_row", 200)
    print(f"\nMemory for the small circuits, all processes: {small.total_megabytes:,} MiB")
    print(f"Memory at 22 qubits, the largest process: {widest.largest_megabytes:,} MiB")
    size, opening = (folder / "report.html").stat().st_size, seconds_to_open(folder / "report.html")
    print(f"The report of the small circuits: {size / 1e6:.1f} MB, opens in {opening:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), "--full" in sys.argv)
