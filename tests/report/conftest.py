"""Runs that several tests read, and a real browser."""

import contextlib
import io
import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from pipelines import mutation
from tests.report.support import MARKUP
from tests.support.circuits import ghz
from tests.support.runs import Run

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def open_report(browser):
    """Any request, dialog or error of a page fails the test."""
    trouble, pages = [], []

    def open_page(run, address="", **options):
        pages.append(page := browser.new_page(**options))
        page.set_default_timeout(20_000)
        page.on("request", lambda each: each.url.startswith("file:") or trouble.append(each.url))
        for event in ("dialog", "pageerror", "console"):
            page.on(event, trouble.append)
        page.goto((run.folder / "report.html").as_uri() + address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture(scope="session")
def shared_run(tmp_path_factory):
    """Runs a command in a folder with these files."""

    def run(files, *arguments, main=mutation.main):
        folder, out = tmp_path_factory.mktemp("report"), io.StringIO()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
        given = [str(folder / each if each in files else each) for each in arguments]
        with contextlib.redirect_stdout(out):
            code = main([*given, "--output", str(folder), "--run_id", "run"])
        return Run(code, folder / "run", out.getvalue())

    return run


@pytest.fixture(scope="session")
def hostile(shared_run):
    """A run with survivors, a dissent, an abstention and an error, and markup in every label."""
    labels = {"test.case_id": MARKUP, "test.partition": "=1+1", "meta.@x": "-2"}
    rows = [
        {"circuit.path": "<b>é.qasm", **labels},
        {"circuit.path": "=bad.qasm", "test.partition": MARKUP},
        {"grover.marked_state": "01", "sim.noise_model": "readout"},
    ]
    files = {"<b>é.qasm": ghz(3), "=bad.qasm": "OPENQASM 2.0; <i>", "rows.json": rows}
    broken = ("--override", "cirq:grover.marked_state=00")
    return shared_run(files, "--matrix", "rows.json", "--oracle", "top", *broken)
