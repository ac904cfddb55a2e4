"""The console script, help, the options file and progress."""

import io
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console

from quantum_transforms import progress
from quantum_transforms.report import progress_display
from tests.support.circuits import ghz
from tests.support.runs import run_process

SCRIPT = Path(sys.executable).parent / "quantum-transforms"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["mutation", "--help"], 0),
        (["differential", "--help"], 0),
        (["report", "--help"], 0),
        (["mutation", "--shots", "0"], 2),
        (["mutate"], 2),
    ],
)
def test_help_and_usage_errors_load_nothing_heavy(arguments, code):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", SCRIPT, *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "argparse" in imported) == (code, True)
    assert not imported & {"apache_beam", "qiskit", "cirq", "qrisp", "numba", "scipy"}


def test_a_run_prints_nothing_of_beam_or_the_frameworks(tmp_path):
    run = run_process(tmp_path, "--mutants_per_row", 3)
    assert run.code == 0
    (estimate,) = (line for line in run.err.splitlines() if not line.startswith("Done: "))
    assert estimate.startswith("Scoring 6 gate mutants will take about a second on ")
    assert run.out.startswith("2 of 2 controls passed")
    assert run.out.endswith(f"Report: {run.folder}/report.html\n")


def test_options_come_from_a_file_and_flags_win(mutate, write):
    write("conf/p.qasm", ghz(2))
    lines = [
        'programs = "p.qasm"',
        'Operators = ["gate.remove", "gate.add"]',
        "mutants-per-row = 4",
        "shots = 64.0",
        "seed = 1",
    ]
    text = "\ufeff" + "\r\n".join([*lines, "fail_under = 10", "[beam]", "direct_num_workers = 1"])
    run = mutate("--config", write("conf/options.toml", text), "--seed", 2)
    options = run.summary["options"]
    assert (options["operators"], options["shots"], options["seed"]) == (
        ["gate.remove", "gate.add"],
        64,
        2,
    )
    assert (run.code, len(run.mutants)) == (0, 4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('oracel = "top"', "unknown key 'oracel'. Did you mean 'oracle'?"),
        ("oracle = top", "line 1"),
        ('list = "no"', "expected true or false"),
        ("shots = true", "expected what --shots takes"),
        ("seed = 1\nSeed = 2", "given twice"),
        ("[beam]\nparalelism = 2", "Did you mean --parallelism?"),
    ],
)
def test_a_mistake_in_the_file_is_named(mutate, write, text, words):
    run = mutate("--config", write("options.toml", text))
    assert (run.code, words in run.err) == (2, True)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_a_bar_on_a_terminal_and_lines_elsewhere(is_terminal, monkeypatch):
    monkeypatch.setattr(progress_display, "_SECONDS_BETWEEN_LINES", 0)
    screen = io.StringIO()
    console = Console(file=screen, force_terminal=is_terminal, width=80, _environ={"TERM": "xterm"})
    with progress_display.show_progress(2, 3, "mutants", console) as tick:
        for done in (100, 400):
            progress.counts.update(
                {progress.ANSWERS: 3, progress.WORK_DUE: 500, progress.WORK_DONE: done}
            )
            tick()
    if is_terminal:
        assert all(part in screen.getvalue() for part in ("━", "/s", "left", "500/1000"))
    else:
        assert screen.getvalue().endswith("Done: 2 of 2 cases, 500 of 1,000 mutants.\n")
