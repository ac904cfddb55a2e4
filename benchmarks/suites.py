"""A suite against single runs, and the pytest plug-in against the tests that it reruns.

python -m benchmarks.suites
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from benchmarks.circuits import mqt_circuit
from benchmarks.timing import print_heading, print_row, seconds
from quantum_transforms import score_circuits
from quantum_transforms.circuit.qasm.writer import write_qasm

PROJECT = """
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit_aer import AerSimulator
from quantum_transforms import mutate

@mutate
def ghz():
    circuit = QuantumCircuit(5)
    circuit.h(0)
    for qubit in range(4):
        circuit.cx(qubit, qubit + 1)
    circuit.measure_all()
    return circuit

def test_ghz():
    simulator = AerSimulator()
    counts = simulator.run({circuit}, shots=1000).result().get_counts()
    assert set(counts) == {{"00000", "11111"}}
"""


def suite_seconds(output, count, **options):
    """In one process whose workers are warm, so that neither side pays for imports."""
    program, random = write_qasm(mqt_circuit("qpeinexact", 12), define_gates=False), Random(1)
    inputs = ["".join(random.choices("01", k=12)) for _ in range(count)]
    rows = [{"circuit.inputs": list(range(12)), "test.input": letters} for letters in inputs]
    return seconds(lambda: score_circuits(program, rows, output=output, **options), budget=3)


def plug_in_timing(folder, circuit):
    folder.mkdir()
    (folder / "test_it.py").write_text(PROJECT.format(circuit=circuit))
    command = [sys.executable, "-m", "pytest", "--mutate", "--mutate-run-id=r"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return json.loads((folder / "reports/r/summary.json").read_text())["pytest"]


def main(folder):
    suite_seconds(folder, 1)
    singles = 32 * suite_seconds(folder, 1)
    print_heading("Job", "Seconds", "Against, s", "Ratio")
    for name, options in {
        "": {},
        ", stopping at the first kill": {"stop_at_first_kill": True},
    }.items():
        own = suite_seconds(folder, 32, **options)
        print_row(
            f"32 inputs on 12 qubits{name}; 32 single runs",
            f"{own:.1f}",
            f"{singles:.1f}",
            f"{own / singles:.2f}",
        )
    for name, circuit in {
        "transpiles": "transpile(ghz(), simulator)",
        "only runs Aer": "ghz()",
    }.items():
        timing = plug_in_timing(folder / name, circuit)
        own, tests = timing["seconds"], timing["seconds_in_tests"]
        print_row(
            f"The plug-in, on a test that {name}; its reruns",
            f"{own:.2f}",
            f"{tests:.2f}",
            f"{own / tests:.2f}",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
