"""The paths beside the main one, each as a whole command, and as a multiple of the demo's time.

python -m benchmarks.paths [word of a name ...]
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.command import measure, measure_process, write_programs
from benchmarks.timing import print_heading, print_row
from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS

FROM_PYTHON = """
import sys, apache_beam as beam, quantum_transforms as qt
with beam.Pipeline(qt.local_runner()) as pipeline:
    pipeline | qt.ReadCases(programs=sys.argv[1]) | qt.RunMutationTest() | qt.ExtractVerdicts()
"""


def paths(folder):
    def matrix(name, rows):
        (folder / f"{name}.json").write_text(json.dumps(rows))
        return "--matrix", folder / f"{name}.json"

    def programs(name, *circuits):
        write_programs(folder / name, circuits)
        return "--programs", folder / name

    searches = [
        {"grover.marked_state": state, "grover.num_iterations": turns, "test.expected": state}
        for size in (4, 5, 6, 7, 8)
        for state in (f"{number:0{size}b}" for number in range(2**size))
        for turns in (1, 2, 3)
    ][:1000]
    columns = {
        "grover.shots": 1024,
        "grover.insert_barriers": False,
        "circuit.output_format": "qasm2",
    }
    usual = programs("usual", "qft:8", "qaoa:8", "vqe_su2:8", "hhl:8")
    programs("noisy", "qaoa:4", "qft:6", "wstate:8")
    noise = {"circuit.path": [f"noisy/{index}.qasm" for index in range(3)]}
    yield "1,000 Grover rows, controls", (*matrix("grover", searches), "--operators", "none")
    yield "1,000 Grover rows, all gate mutants", matrix("grover", searches)
    yield (
        "Grover on 12 qubits, 50 iterations, control",
        (
            *matrix("wide", {"grover.marked_state": "011011100100", "grover.num_iterations": 50}),
            *("--operators", "none"),
        ),
    )
    yield (
        "100 Grover rows, all config mutants",
        (
            *matrix("config", [row | columns for row in searches[:100]]),
            *("--operators", ",".join(CONFIG_OPERATORS)),
        ),
    )
    for model in ("depolarizing", "readout"):
        yield f"{model} noise, 4 to 8 qubits", matrix(model, noise | {"sim.noise_model": model})
    yield "dynamic circuits", programs("dynamic", "dynamic_qft:8", "iqpe:8", "teleportation:9")
    yield "8 qubits", usual
    yield "8 qubits, --engine native", (*usual, "--engine", "native")
    yield "8 qubits, --list", (*usual, "--list")
    yield "8 qubits, --export_mutants", (*usual, "--export_mutants", folder / "exported")
    yield "8 qubits, from Python", ("-c", FROM_PYTHON, usual[1])
    wide = programs("wide", "qft:16", "qaoa:18", "vqe_su2:20")
    for branch in ("qiskit", "cirq", "qrisp"):
        yield (
            f"controls of 16 to 20 qubits, {branch}",
            (*wide, "--operators", "none", "--branches", branch),
        )


def main(folder, words):
    demo = min(measure().seconds for _ in range(1 if words else 2))
    print_heading("Path", "Mutants", "Seconds", "Times the demo")
    for name, flags in paths(folder):
        if not words or any(word in name for word in words):
            run = measure_process(flags) if "-c" in flags else measure(*flags)
            mutants = f"{run.mutants:,}" if run.mutants else ""
            print_row(name, mutants, f"{run.seconds:.1f}", f"{run.seconds / demo:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
