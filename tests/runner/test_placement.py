"""What workers elsewhere cannot reach is refused, and what they need is pinned and checked."""

import socket
from importlib.metadata import version
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import SetupOptions

import quantum_transforms as qt
from quantum_transforms.errors import OpenPortsError, RunFailedError, UsageError
from quantum_transforms.runner import harness, ports
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.runner.pinning import pin_versions
from quantum_transforms.runner.placement import check_reachable, workers_are_elsewhere
from quantum_transforms.runner.runners import beam_options, new_pipeline
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.workers import pool
from tests.support.branches import Model
from tests.support.circuits import ghz
from tests.support.remote import RemoteFileSystem

CLUSTER = ["--runner=FlinkRunner", "--flink_master=127.0.0.1:1", "--environment_config=image"]
JOB_SERVER = ["--runner=PortableRunner", "--job_endpoint=127.0.0.1:1"]
LOCAL_FLINK = ["--runner=FlinkRunner", f"--flink_job_server_jar={__file__}"]


def pipeline_of(*flags):
    return new_pipeline(beam_options(flags, []))


@pytest.mark.parametrize(
    ("flags", "is_elsewhere"),
    [
        ([], False),
        (["--runner=BundleBasedDirectRunner"], False),
        (["--direct_running_mode=multi_processing"], False),
        (LOCAL_FLINK, False),
        ([*LOCAL_FLINK, "--environment_type=DOCKER"], True),
        (CLUSTER, True),
        ([*CLUSTER, "--environment_type=PROCESS"], True),
        ([*CLUSTER[:2], "--environment_type=LOOPBACK"], False),
        (JOB_SERVER, True),
        (["--runner=SparkRunner", "--spark_master_url=spark://127.0.0.1:1"], True),
    ],
)
def test_where_the_workers_are(flags, is_elsewhere):
    assert workers_are_elsewhere(pipeline_of(*flags)) == is_elsewhere


@pytest.mark.parametrize("runner", [CLUSTER, JOB_SERVER])
@pytest.mark.parametrize("flag", ["--output", "--export_mutants", "--mutants", "--reuse"])
def test_a_local_path_is_refused_before_anything_is_submitted(
    write, tmp_path, capsys, runner, flag
):
    from pipelines.mutation import main

    write("local/run.json", {"format_version": 2})
    write("local/Origin_programs/p.qasm", ghz(2))
    write("local/Mutated_programs/Mutants_p/m.qasm", ghz(2))
    given = {"--output": f"{RemoteFileSystem.scheme()}://b/out", flag: str(tmp_path / "local")}
    assert main([*runner, *(word for pair in given.items() for word in pair)]) == 2
    said = capsys.readouterr().err
    assert (said.startswith(f"error: {flag}: "), "is on this machine" in said) == (True, True), said


def test_the_transforms_refuse_local_paths_too(tmp_path, write):
    batches = pipeline_of(*CLUSTER) | beam.Impulse()
    own_pass = qt.Settings(passes=[write("mine.py", "")])
    for number, (transform, name) in enumerate(
        [
            (qt.WriteResults(tmp_path), "WriteResults"),
            (qt.WriteFindings(tmp_path), "WriteFindings"),
            (qt.ExportMutants(tmp_path, qt.Settings()), "ExportMutants"),
            (qt.RunRoutes("cirq", own_pass), "--passes"),
        ]
    ):
        with pytest.raises(UsageError, match=f"{name}: .* is on this machine"):
            batches | str(number) >> transform


def test_a_shared_folder_covers_only_what_is_in_it(tmp_path):
    pipeline = pipeline_of(*CLUSTER, f"--shared_folder={tmp_path}")
    check_reachable(pipeline, "--output", str(tmp_path / "deep/out"))
    (tmp_path / "link").symlink_to(tmp_path.parent)
    for outside in (f"{tmp_path}2", f"{tmp_path}/../out", f"{tmp_path}/link/out"):
        with pytest.raises(UsageError, match="--output"):
            check_reachable(pipeline, "--output", outside)


def check_of(*flags):
    dispatch = Dispatch(qt.Settings(branches="cirq"), BeamStorage())
    return harness.HarnessCheck.of(pipeline_of(*flags), dispatch)


def test_a_worker_with_other_versions_or_without_the_shared_folder_does_no_work(write):
    file = write("shared/file", "")
    check = check_of(*CLUSTER, f"--shared_folder={file.parent}")
    words = f"on {socket.gethostname()} has numpy {version('numpy')} in place of 0.1"
    with pytest.raises(RunFailedError, match=words):
        check._replace(versions=check.versions | {"numpy": "0.1"}).run()
    file.unlink()
    with pytest.raises(RunFailedError, match="does not see"):
        check.run()


def test_a_branch_of_the_launchers_script_is_not_held_against_the_workers():
    own = type("Own", (Model,), {"name": "own", "__module__": "__main__"})
    dispatch = Dispatch(qt.Settings(branches=[Model, own]), BeamStorage())
    checked = harness.HarnessCheck.of(pipeline_of(*CLUSTER), dispatch).versions
    assert ("model" in checked, "own" in checked) == (True, False)


@pytest.mark.parametrize(("processes", "each"), [(1, 8), (2, 4), (3, 2), (16, 1), (0, 1)])
def test_the_harnesses_of_a_machine_share_its_cores(monkeypatch, processes, each):
    monkeypatch.setattr("loky.cpu_count", lambda: 8)
    monkeypatch.setattr(pool, "_shared", {})
    monkeypatch.setattr(pool, "_pools_on_this_machine", 1)
    check_of(*CLUSTER, f"--sdk_worker_parallelism={processes}").run()
    assert pool.shared_workers(None).size == each


def test_workers_that_install_the_package_get_the_launchers_versions(write):
    flags = [
        "--extra_package=dist/Qiskit_Aer-1.0.tar.gz",
        f"--requirements_file={write('own.txt', 'mine>=1')}",
    ]
    pin_versions(options := beam_options(flags, []), "pytket")
    lines = Path(options.view_as(SetupOptions).requirements_file).read_text().split()
    wanted = ("qiskit", "cirq-core", "numba", "llvmlite", "antlr4-python3-runtime", "pytket")
    assert {"mine>=1", *(f"{name}=={version(name)}" for name in wanted)} <= set(lines)
    unwanted = ("apache-beam", "quantum-transforms", "qiskit-aer", "pytest=")
    assert not [line for line in lines if line.startswith(unwanted)]


@pytest.mark.parametrize(
    ("flags", "paths", "error", "words"),
    [
        (LOCAL_FLINK, ["out"], OpenPortsError, "listens on every interface"),
        (LOCAL_FLINK, ["s3://b/out"], UsageError, "s3://b/out cannot be reached.*--allow_open"),
        (["--runner=FlinkRunner"], [], UsageError, "cannot be downloaded"),
        (["--runner=SparkRunner"], [], UsageError, "--allow_open_ports"),
    ],
)
def test_a_job_server_starts_only_in_isolation_or_with_leave(
    monkeypatch, flags, paths, error, words
):
    monkeypatch.setattr(ports, "is_isolated", lambda: False)
    with pytest.raises(error, match=words):
        ports.check_ports(pipeline_of(*flags), paths)
    ports.check_ports(pipeline_of(*flags, "--allow_open_ports"), paths)
