"""The bytes that Beam shuffles, its largest element, and what goes through the store instead.

python -m benchmarks.shuffle
"""

import contextlib
import functools
import io
import json
import pickle
import tempfile
from pathlib import Path
from unittest import mock

from apache_beam.runners.portability.fn_api_runner.execution import GroupingBuffer

from benchmarks.random_programs import write_random_programs
from benchmarks.timing import print_heading, print_row
from pipelines import mutation
from quantum_transforms import RunResult
from quantum_transforms.runner.concurrency import _Concurrently
from quantum_transforms.store.checkpoints import Checkpoints

HEAD = 'OPENQASM 2.0; include "qelib1.inc";'


def suite(folder, qubits, rows):
    """Every outcome has a probability, so that each distribution is as large as it can be."""
    gates = "".join(f"ry(1.{i}) q[{i}]; cx q[{i}], q[{(i + 1) % qubits}];" for i in range(qubits))
    (program := folder / f"{qubits}.qasm").write_text(f"{HEAD} qreg q[{qubits}]; {gates}")
    shared = {"circuit.path": program.name, "circuit.inputs": "0,1,2"}
    listed = [shared | {"test.input": f"{number:03b}"} for number in range(rows)]
    (matrix := folder / f"{qubits}.json").write_text(json.dumps(listed))
    return "--matrix", matrix, "--branches", "qiskit,cirq", "--mutants_per_row", 20


def jobs(folder):
    write_random_programs(folder / "mixed", [(qubits, 60) for qubits in range(4, 15, 2)])
    yield "6 programs of 4 to 14 qubits", ("--programs", folder / "mixed")
    for qubits in (18, 22):
        yield f"8 rows of {qubits} qubits", suite(folder, qubits, 8)
    chain = "".join(f"cx q[{i}], q[{i + 1}];" for i in range(399))
    (folder / "ghz.qasm").write_text(f"{HEAD} qreg q[400]; h q[0]; {chain}")
    yield "A GHZ state of 400 qubits", ("--programs", folder / "ghz.qasm")


@contextlib.contextmanager
def sizes(kind, method, size_of):
    """Gathers the size of the first argument of each call."""
    found, usual = [], getattr(kind, method)

    def measured(self, first, *more, **named):
        found.append(size_of(first))
        return usual(self, first, *more, **named)

    with mock.patch.object(kind, method, functools.wraps(usual)(measured)):
        yield found


def main(folder):
    print_heading("Job", "Mutants", "MB shuffled", "Largest element", "Spilled", "Avro written")
    for number, (name, flags) in enumerate(jobs(folder)):
        with (
            # Every GroupByKey of the in-process runner, a Reshuffle's too, fills this buffer.
            sizes(GroupingBuffer, "append", len) as shuffled,
            sizes(_Concurrently, "process", lambda each: len(pickle.dumps(each))) as elements,
            sizes(Checkpoints, "spill", len) as spilled,
            contextlib.redirect_stdout(io.StringIO()),
        ):
            mutation.main([*map(str, flags), "--output", str(folder), "--run_id", str(number)])
        run = folder / str(number)
        written = sum(path.stat().st_size for path in run.glob("*.avro"))
        mutants = RunResult(run).summary["mutation"]["mutants"]
        figures = sum(shuffled), max(elements), sum(spilled), written
        print_row(name, f"{mutants:,}", *(f"{each / 1e6:,.1f}" for each in figures))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
