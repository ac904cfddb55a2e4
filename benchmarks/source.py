"""`pytest --mutate-source` against mutmut: whole commands, on the same files, tests and cores.

python -m benchmarks.source                          the projects in benchmarks/projects
python -m benchmarks.source FOLDER SOURCE TEST...    a project of your own, on a copy
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import psutil

from benchmarks.timing import print_heading, print_row
from quantum_transforms.workers.pool import available_cores

PROJECTS = Path(__file__).with_name("projects")
PYTEST = [sys.executable, "-m", "pytest"]
MUTMUT = [Path(sys.executable).with_name("mutmut"), "run", f"--max-children={available_cores()}"]
MUTMUT_MODES = ("fork", "forkserver")
MUTMUT_PATIENCE = 6
"""A mode is given up when it has taken this many times as long for each mutant as we did."""

TWO_GATES = {
    "bell.py": (
        "from qiskit import QuantumCircuit\n"
        "def bell():\n"
        "    circuit = QuantumCircuit(2)\n"
        "    circuit.h(0)\n"
        "    circuit.cx(0, 1)\n"
        "    return circuit\n"
    ),
    "test_bell.py": (
        "from bell import bell\n"
        "from qiskit.quantum_info import Statevector\n"
        "def test_bell():\n"
        "    assert Statevector(bell()).equiv([2**-0.5, 0, 0, 2**-0.5])\n"
    ),
}


def timed(command, folder, limit=None):
    """None if it fails, or runs past the limit."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, **quiet) as process:
        try:
            return None if process.wait(limit) else time.perf_counter() - started
        except subprocess.TimeoutExpired:
            for each in (*psutil.Process(process.pid).children(recursive=True), process):
                each.kill()
            return None


def ours(folder, source, tests):
    """The number of mutants, and the seconds."""
    seconds = timed([*PYTEST, *tests, f"--mutate-source={source}", "--mutate-run-id=r"], folder)
    summary = json.loads((folder / "reports/r/summary.json").read_text())
    shutil.rmtree(folder / "reports")
    return summary["mutation"]["mutants"], seconds


def mutmut(folder, source, tests, mode, limit):
    # It runs in a copy of its own, which needs every file that the tests import.
    shutil.rmtree(folder / "mutants", ignore_errors=True)
    settings = {
        "source_paths": [source],
        "also_copy": [each.name for each in folder.iterdir() if each.name != "pyproject.toml"],
        "pytest_add_cli_args_test_selection": tests,
        "process_isolation": mode,
    }
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    (folder / "pyproject.toml").write_text("[tool.mutmut]\n" + "".join(lines))
    seconds = timed(MUTMUT, folder, limit)
    results = (json.loads(each.read_text()) for each in (folder / "mutants").rglob("*.meta"))
    return sum(len(each["exit_code_by_key"]) for each in results), seconds


def compare(name, folder, source, tests):
    """Both sides start with the frameworks' caches warm. mutmut gets its faster mode."""
    plain = min(timed([*PYTEST, *tests], folder) for _ in range(2))
    count, seconds = ours(folder, source, tests)
    limit = 30 + MUTMUT_PATIENCE * seconds
    runs = [(*mutmut(folder, source, tests, mode, limit), mode) for mode in MUTMUT_MODES]
    cells = (name, f"{plain:.1f}", count, f"{seconds:.1f}")
    if not (finished := [run for run in runs if run[1]]):
        print_row(*cells, runs[0][0], f"not done in {limit:.0f}", "")
        return None
    theirs, their_seconds, mode = min(finished, key=lambda run: run[1])
    ratio = (count / seconds) / (theirs / their_seconds)
    print_row(*cells, theirs, f"{their_seconds:.1f} ({mode})", f"{ratio:.1f}")
    return ratio


def two_gates(folder):
    folder.mkdir()
    for name, text in TWO_GATES.items():
        (folder / name).write_text(text)
    plain = min(timed(PYTEST, folder) for _ in range(3))
    seconds = min(ours(folder, "bell.py", [])[1] for _ in range(3))
    print(f"Two gates: {seconds:.1f} s, and {plain:.1f} s for the plain tests.")


def main(scratch, arguments):
    print_heading("Project", "Tests, s", "Mutants", "Seconds", "mutmut's", "Seconds", "Ratio")
    if arguments:
        folder, source, *tests = arguments
        compare(source, shutil.copytree(folder, scratch / "project"), source, tests)
        return
    ratios = [
        compare(
            each.name,
            shutil.copytree(each, scratch / each.name),
            "circuits.py",
            ["test_circuits.py"],
        )
        for each in sorted(PROJECTS.iterdir())
    ]
    print(f"\nGeometric mean of mutants a second: {geometric_mean(filter(None, ratios)):.1f}")
    two_gates(scratch / "two_gates")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), sys.argv[1:])
