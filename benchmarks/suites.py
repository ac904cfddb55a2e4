"""A suite against single runs.

python -m benchmarks.suites
"""

import tempfile
from pathlib import Path
from random import Random

from benchmarks.circuits import mqt_circuit
from benchmarks.timing import print_heading, print_row, seconds
from quantum_transforms import score_circuits
from quantum_transforms.circuit.qasm.writer import write_qasm


def suite_seconds(output, count, **options):
    """In one process whose workers are warm, so that neither side pays for imports."""
    program, random = write_qasm(mqt_circuit("qpeinexact", 12), define_gates=False), Random(1)
    inputs = ["".join(random.choices("01", k=12)) for _ in range(count)]
    rows = [{"circuit.inputs": list(range(12)), "test.input": letters} for letters in inputs]
    return seconds(lambda: score_circuits(program, rows, output=output, **options), budget=3)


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
