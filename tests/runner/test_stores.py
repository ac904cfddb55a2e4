"""Beam's real clients for GCS and S3, against servers on loopback."""

import threading
from urllib.parse import unquote

import pytest
from apache_beam.io.filesystems import FileSystems
from apache_beam.io.gcp.gcsio import GcsIO

from flink.store import CREDENTIALS, Store
from quantum_transforms.runner import store_errors
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.runner.runners import beam_options
from tests.support.circuits import ghz
from tests.support.runs import ROOT, start_process
from tests.support.servers import answering

OBJECTS = {
    "good.qasm": ghz(2),
    "lacks.qasm": ghz(2).replace("qreg", 'include "missing.inc"; qreg', 1),
    "denied.qasm": ghz(2).replace("qreg", 'include "secret.inc"; qreg', 1),
}


@pytest.fixture(autouse=True)
def fresh_clients(monkeypatch):
    monkeypatch.setattr(store_errors, "_schemes_reached", set())
    monkeypatch.setattr(FileSystems, "_pipeline_options", None)
    # Even with --no_auth, Beam would ask Google's metadata service for credentials.
    monkeypatch.setattr("apache_beam.internal.gcp.auth.get_service_credentials", lambda _: None)


def as_gcs(request):
    """The bucket `b` can be read, but for one object, and any other bucket is forbidden."""

    def metadata(name):
        size = str(len(OBJECTS[name]))
        return {"name": name, "bucket": "b", "size": size, "updated": "2026-01-01T00:00:00.000Z"}

    bucket, _, name = request.path.partition("/b/")[2].partition("/o")
    name = unquote(name[1:])
    if bucket != "b" or name == "secret.inc":
        return 403, {"error": {"message": "Access denied."}}
    if not name:
        start = request.args.get("prefix", "")
        return 200, {"items": [metadata(each) for each in OBJECTS if each.startswith(start)]}
    if name not in OBJECTS:
        return 404, {"error": {"message": "No such object."}}
    return 200, OBJECTS[name].encode() if request.args.get("alt") == "media" else metadata(name)


@pytest.fixture
def on_gcs(mutate, monkeypatch):
    flags = ("--branches", "model", "--operators", "none")
    with answering(as_gcs) as address:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", address)
        yield lambda *more: mutate(*flags, *more)


def test_a_bare_bucket_is_a_folder_and_a_bad_include_costs_only_its_program(on_gcs):
    run = on_gcs("--programs", "gs://b")
    said = {each["test"]["program"]: each["assert"]["message"] for each in run.records()}
    assert (run.code, run.statuses) == (3, {"control": 1, "error": 2})
    assert "'missing.inc': it cannot be read: [Errno 2]" in said["gs://b/lacks.qasm"]
    assert "'secret.inc': it cannot be read: [Errno 13]" in said["gs://b/denied.qasm"]


@pytest.mark.parametrize(
    ("flag", "path", "words"),
    [
        ("--programs", "gs://theirs/p.qasm", "Access denied"),
        ("--programs", "gs://theirs", "Access denied"),
        ("--programs", "gs://b/none", "matches nothing"),
        ("--matrix", "gs://b", "matches nothing"),
        ("--matrix", "gs://theirs/m.csv", "Access denied"),
        ("--mutants", "gs://theirs", "Access denied"),
        ("--reuse", "gs://theirs/run", "Access denied"),
        ("--export_mutants", "gs://theirs", "Access denied"),
    ],
)
def test_what_a_store_refuses_is_one_line_that_names_the_flag(on_gcs, flag, path, words):
    run = on_gcs(flag, path)
    assert (run.code, f"error: {flag}" in run.err, words in run.err) == (2, True, True), run.err


def test_a_name_with_brackets_deletes_no_other_object(monkeypatch):
    asked = []
    monkeypatch.setattr(GcsIO, "delete_batch", lambda _, paths: asked.extend(paths) or [])
    for name in ("a1", "a[1]"):
        monkeypatch.setitem(OBJECTS, name, "")
    with answering(as_gcs) as address:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", address)
        BeamStorage().delete(["gs://b/a[1]"])
    assert asked == ["gs://b/a[1]"]


@pytest.fixture
def s3(monkeypatch):
    for name, value in (CREDENTIALS | {"AWS_MAX_ATTEMPTS": "1"}).items():
        monkeypatch.setenv(name, value)
    store = Store("127.0.0.1")
    beam_options([f"--s3_endpoint_url={store.address}"], [])
    yield store
    store.close()


def test_a_write_outlasts_an_outage_and_odd_names_are_no_globs(s3):
    storage = BeamStorage()
    storage.write("s3://work/a1/x", b"other")
    (outage := threading.Thread(target=s3.fail_for, args=(1,))).start()
    storage.write("s3://work/a[1]/x", b"data")
    outage.join()
    assert (s3.refused > 0, storage.walk("s3://work/a[1]")) == (True, ["s3://work/a[1]/x"])
    assert (storage.read("s3://work/a[1]/x", 3), storage.is_file("s3://work")) == (b"dat", False)
    with pytest.raises(FileNotFoundError):
        storage.read("s3://work/none")
    with pytest.raises(OSError, match="no bucket 'none'"):
        storage.write("s3://none/x", b"data")


def test_a_report_is_built_in_a_store_with_no_options_of_beams(s3, monkeypatch):
    s3.upload(ROOT / "tests/stored/format-2/mutation", "run")
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.address)
    assert start_process("s3://work/run", module="pipelines.report").wait() == 0
    assert b"<html" in BeamStorage().read("s3://work/run/report.html")


def test_a_store_that_is_not_there_is_not_waited_for(s3):
    s3._is_down = True
    with pytest.raises(OSError, match="503"):
        BeamStorage().is_file("s3://work/x")
    s3.close()
    with pytest.raises(OSError, match="Could not connect"):
        BeamStorage().is_file("s3://work/x")
