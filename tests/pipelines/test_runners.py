"""The same graph on other runners, other file systems and other installs."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from pipelines.mutation import main
from tests.support.circuits import CASES, ghz
from tests.support.needs import needs_programs
from tests.support.remote import OBJECTS
from tests.support.runs import ROOT, Run, run_process

MIXED = [
    {"grover.marked_state": "110", "grover.num_iterations": 2, "test.expected": "110"},
    {"circuit.path": str(CASES / "teleportation.qasm")},
    {"circuit.path": str(CASES / "many_small_amplitudes.qasm")},
    {"circuit.path": str(CASES / "bit_order.qasm"), "sim.noise_model": "bit_flip"},
]
FLAGS = ("--operators", "gate.add,gate.remove,iterations.offbyone", "--mutants_per_row", "150")


def assert_same_run(run, direct):
    assert run.code == direct.code == 0, run.err
    assert run.comparable == direct.comparable
    assert run.records("survival") == direct.records("survival")
    assert run.summary["mutation"] == direct.summary["mutation"]


def test_the_embedded_portable_runner(mutate):
    portable = ("--runner=PortableRunner", "--job_endpoint=embed", "--environment_type=LOOPBACK")
    assert_same_run(mutate(*FLAGS, *portable, rows=MIXED), mutate(*FLAGS, rows=MIXED))


NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        with open({log!r}, "a") as log:
            print(event, arguments, file=log)
        raise OSError("this test allows no connection")

sys.addaudithook(refuse)
"""
DATAFLOW = (
    "--runner=DataflowRunner",
    "--project=my-project",
    "--region=europe-west1",
    "--dry_run=True",
)


@pytest.fixture
def offline(write):
    """A folder for PYTHONPATH that stops every connection before it is made, and logs it."""
    log = write("connections.log", "")
    yield write("site/sitecustomize.py", NO_NETWORK.format(log=str(log))).parent
    assert log.read_text() == ""


def test_a_dataflow_job_is_built_offline(offline, tmp_path):
    flags = ("--temp_location=gs://bucket/tmp", "--sdk_container_image=example/worker:1")
    run = run_process("gs://bucket/reports", *DATAFLOW, *flags, path=[offline], cwd=tmp_path)
    assert run.code == 0, run.err
    assert "nothing was run or written" in run.out


@pytest.mark.parametrize(
    ("output", "flags", "words"),
    [
        ("gs://bucket/reports", (), "--temp_location"),
        ("reports", ("--temp_location=gs://bucket/tmp", "--sdk_container_image=i"), "--output"),
        ("gs://bucket/reports", ("--temp_location=gs://bucket/tmp",), "--setup_file"),
        ("gs://b/r", ("--temp_location=gs://b/t", "--template_location=gs://b/x"), "--template"),
    ],
)
def test_a_dataflow_job_that_cannot_work_is_refused(offline, tmp_path, output, flags, words):
    run = run_process(output, *DATAFLOW, *flags, path=[offline], cwd=tmp_path)
    assert (run.code, words in run.err) == (2, True)


def test_the_direct_runner_makes_no_connection(offline, tmp_path):
    assert (
        run_process(tmp_path, "--runner=DirectRunner", "--mutants_per_row", 3, path=[offline]).code
        == 0
    )


def test_all_input_and_output_on_another_file_system(mutate, write, tmp_path, monkeypatch):
    (empty := tmp_path / "empty").mkdir()
    monkeypatch.chdir(empty)
    program = ghz(3).replace("h q[2];", 'include "mine.inc"; spread q[2];')
    OBJECTS.update({
        "remote://b/in/m.csv": b"circuit.path\nlib/p.qasm\n",
        "remote://b/in/lib/p.qasm": program.encode(),
        "remote://b/in/lib/mine.inc": b"gate spread a { h a; }",
        "remote://b/more/deep/q.qasm": ghz(2).encode(),
    })  # fmt: skip
    flags = [
        "--matrix",
        "remote://b/in/m.csv",
        "--programs",
        "remote://b/more",
        "--output",
        "remote://b/out",
    ]
    assert main([*flags, "--run_id", "a", "--export_mutants", "remote://b/x"]) == 0
    assert main([*flags, "--run_id", "b", "--reuse", "remote://b/out/a"]) == 0
    assert main([*flags, "--run_id", "b", "--seed", "1"]) == 2
    local = mutate("--programs", write("p.qasm", ghz(3)), write("q.qasm", ghz(2))).summary[
        "mutation"
    ]
    summary = json.loads(OBJECTS["remote://b/out/b/summary.json"])
    assert (summary["mutation"], summary["reused"]["cases"]) == (local, 2)
    assert b"<html" in OBJECTS["remote://b/out/b/report.html"]
    assert sum(path.startswith("remote://b/x/") for path in OBJECTS) == local["mutants"]
    assert not list(empty.iterdir())


@pytest.fixture
def checkout(tmp_path):
    """A fresh git repository with the project's files as they are now."""
    folder = tmp_path / "checkout"
    folder.mkdir()
    for name in ("pipelines", "quantum_transforms", "schemas"):
        shutil.copytree(
            ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "all"],
    ):
        subprocess.run(["git", *step], cwd=folder, check=True, capture_output=True)
    return folder


@needs_programs("git", why="An install from a git URL")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_from_another_folder(checkout, tmp_path, source):
    """The wheel is built from the source archive, as `--setup_file` has workers do."""

    def python(*arguments, **options):
        subprocess.run([sys.executable, *map(str, arguments)], check=True, **options)

    package = f"git+file://{checkout}"
    if source == "wheel":
        python("-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", checkout)
        package = next((tmp_path / "dist").glob("*.whl"))
    site = tmp_path / "site"
    python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        package,
    )
    shutil.rmtree(checkout)
    installed = set(site.rglob("*"))
    # Without `site`, the editable install of this checkout is not found, and cannot help out.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    (elsewhere := tmp_path / "elsewhere").mkdir()
    # Mutants would have it compile its kernels anew. The cluster's workers score some from a wheel.
    flags = ("--branches", "qiskit", "--operators", "none", "--run_id", "r")
    python(
        "-S",
        "-m",
        "pipelines.mutation",
        *flags,
        cwd=elsewhere,
        env=os.environ | {"PYTHONPATH": path},
    )
    assert len(Run(0, elsewhere / "reports/r").records()) == 2
    assert set(site.rglob("*")) == installed


def test_kernels_need_no_writable_cache(write, monkeypatch):
    from quantum_transforms.kernels.cache import cache_folder

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(write("a_file", "") / "cache"))
    (cache_folder.__wrapped__() / "kernel").write_text("")
    assert cache_folder.__wrapped__().stat().st_mode & 0o077 == 0
