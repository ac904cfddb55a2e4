"""Scores a suite that only adds zeros, appends the suggested rows, and scores it again."""

import json
import sys
from pathlib import Path

from pipelines.mutation import main
from quantum_transforms import RunResult

HERE = Path(__file__).resolve().parent


def score(matrix, output, run_id):
    main(
        [
            "--matrix",
            str(matrix),
            "--oracle",
            "expected",
            "--output",
            str(output),
            "--run_id",
            run_id,
        ]
    )
    return RunResult(output / run_id)


def mend(output):
    weak = score(HERE / "weak_suite.jsonl", output, "adder-weak")
    rows = [json.loads(line) for line in (HERE / "weak_suite.jsonl").read_text().splitlines()]
    rows = [row | {"circuit.path": str(HERE / row["circuit.path"])} for row in rows]
    (output / "mended_suite.json").write_text(json.dumps(rows + weak.suggested_tests, indent=1))
    mended = score(output / "mended_suite.json", output, "adder-mended")
    added = len(weak.suggested_tests)
    print(f"{added} more rows lift the score from {weak.score:.0%} to {mended.score:.0%}.")


if __name__ == "__main__":
    mend(Path(sys.argv[1] if len(sys.argv) > 1 else "reports"))
