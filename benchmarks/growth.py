"""Time and memory at ten times the rows, gates and mutants.

python -m benchmarks.growth
"""

import json
import tempfile
from pathlib import Path
from random import Random

from benchmarks.command import measure
from benchmarks.timing import print_heading, print_row


def random_program(path, gates):
    random = Random(path.name)
    pairs = (random.sample(range(8), 2) for _ in range(gates // 2))
    lines = (f"ry({random.random():.3f}) q[{a}]; cx q[{a}],q[{b}];" for a, b in pairs)
    path.write_text('OPENQASM 2.0; include "qelib1.inc"; qreg q[8];\n' + "\n".join(lines))
    return path


def jobs(folder, factor):
    rows = [{"grover.marked_state": f"{n % 32:05b}"} for n in range(200 * factor)]
    (folder / "rows.json").write_text(json.dumps(rows))
    yield f"{len(rows):,} rows", ("--matrix", folder / "rows.json", "--operators", "none")
    deep = random_program(folder / "deep.qasm", 2000 * factor)
    yield f"{2000 * factor:,} gates", ("--programs", deep, "--mutants_per_row", 1000)
    many = [random_program(folder / f"{n}.qasm", 100) for n in range(10 * factor)]
    yield f"{len(many)} programs", ("--programs", *many)


def main(folder):
    print_heading("Job", "Mutants", "Seconds", "MiB, all processes")
    for factor in (1, 10):
        for name, flags in jobs(folder, factor):
            run = measure(*flags)
            print_row(name, f"{run.mutants:,}", f"{run.seconds:.1f}", f"{run.total_megabytes:,}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
