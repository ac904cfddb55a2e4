"""Runs the commands, and reads what they wrote with fastavro alone."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import fastavro

ROOT = Path(__file__).parents[2]
PLUGINS = ROOT / "tests/support/plugins"
OWN_POOL = ("--workers", 1)
"""For a test that ends its workers, so that the usual pool keeps its frameworks loaded."""


class Run(NamedTuple):
    code: int
    folder: Path
    out: str = ""
    err: str = ""

    def records(self, files="verdicts"):
        found = []
        for path in self.folder.glob(f"{files}-*.avro"):
            with path.open("rb") as file:
                found += fastavro.reader(file)
        return sorted(found, key=lambda r: r["test"]["case_id"] if "test" in r else str(r))

    @property
    def controls(self):
        return [record for record in self.records() if not record["mut"]["applied"]]

    @property
    def mutants(self):
        return [record for record in self.records() if record["mut"]["applied"]]

    @property
    def statuses(self):
        return Counter(record["mutation"]["status"] for record in self.records())

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def findings(self):
        return json.loads((self.folder / "findings.json").read_text())

    @property
    def comparable(self):
        """The records, apart from the run's id."""
        return [record | {"test": record["test"] | {"run_id": ""}} for record in self.records()]


def branch(record, name):
    return next(each for each in record["branches"] if each["name"] == name)


def start_process(*arguments, module="pipelines.mutation", path=(), **options):
    """The command as a process of its own, in a session of its own, with the test branches."""
    environment = options.pop("env", os.environ) | {
        "PYTHONPATH": os.pathsep.join(map(str, (*path, ROOT, PLUGINS)))
    }
    return subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=environment,
        start_new_session=True,
        **options,
    )


def run_process(output, *arguments, run_id="run", **options):
    process = start_process(*arguments, "--output", output, "--run_id", run_id, **options)
    out, err = process.communicate(timeout=600)
    return Run(process.returncode, Path(output) / run_id, out, err)


def by_name(run):
    return {record["test"]["case_id"].partition("__")[2]: record for record in run.mutants}


def run_pytest(folder, output, *flags):
    where = (f"--mutate-output={output}", "--mutate-run-id=r", f"--rootdir={folder}")
    where += ("-p", "no:cacheprovider")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *map(str, (*where, *flags)), "."],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    return Run(done.returncode, output / "r", done.stdout, done.stderr)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def results(run):
    return {r["test"]["case_id"].partition("__")[2]: r["mutation"] for r in run.mutants}
