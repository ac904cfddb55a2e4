"""The reports: in a real browser, and in the formats of other tools."""

import csv
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from playwright.sync_api import sync_playwright

from pipelines import report
from quantum_transforms import RunResult, UsageError
from quantum_transforms.records.avro import FORMAT_VERSION
from tests.support.circuits import CASES, ghz
from tests.support.needs import needs_programs, prepared_path
from tests.support.runs import Run

MARKUP = "</script><img src=x onerror=alert(1)>[x](y)|\x1b[31m"
in_browser = needs_programs("chromium", why="The report's test")


@pytest.fixture
def open_report():
    """Any request, dialog or error of a page fails the test."""
    trouble = []
    with sync_playwright() as playwright:
        quiet = [
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)

        def open_page(run, **options):
            page = browser.new_page(**options)
            page.on(
                "request",
                lambda request: request.url.startswith("file:") or trouble.append(request.url),
            )
            for event in ("dialog", "pageerror", "console"):
                page.on(event, trouble.append)
            page.goto((run.folder / "report.html").as_uri())
            return page

        yield open_page
        browser.close()
    assert trouble == []


@pytest.fixture
def hostile(mutate, write):
    """A run with survivors, a dissent, an abstention and an error, and markup in every label."""
    write("<b>é.qasm", ghz(3))
    write("=bad.qasm", "OPENQASM 2.0; <i>")
    rows = [
        {
            "circuit.path": "<b>é.qasm",
            "test.case_id": MARKUP,
            "test.partition": "=1+1",
            "meta.@x": "-2",
        },
        {"circuit.path": "=bad.qasm", "test.partition": MARKUP},
        {"grover.marked_state": "01", "sim.noise_model": "readout"},
    ]
    return mutate("--oracle", "top", "--override", "cirq:grover.marked_state=00", rows=rows)


@in_browser
def test_choosing_a_place_lists_its_mutants(hostile, open_report):
    page = open_report(hostile)
    assert "Not all of it" in page.inner_text("#answers")
    assert page.locator("#drawing [role=button]").count() == 3 + 6
    page.locator("[aria-label^='h q[2]:']").click()
    cards = page.locator("#mutants article")
    assert cards.count() == 12
    page.select_option("#operator", "gate.remove")
    assert cards.count() == 1
    assert all(
        words in cards.inner_text()
        for words in ("- h q[2]", "survived", "The assertion is too weak")
    )
    assert [row.split() for row in cards.locator("tr").all_inner_texts()[1:]] == [
        ["000", "0.5", "1"],
        ["111", "0.5", "0"],
    ]
    page.select_option("#status", "killed")
    assert cards.count() == 0
    consensus = page.inner_text("#controls")
    assert all(word in consensus for word in ("dissents", "abstains", "=bad.qasm, line 1"))


@in_browser
def test_the_drawing_works_by_keyboard(hostile, open_report):
    page = open_report(hostile)
    page.focus("#operator")
    for key in ("Tab", "Enter", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert page.inner_text("#caption") == "19 of 19 mutants at the gap before cx q[2], q[1]."


@in_browser
def test_labels_stay_text(hostile, open_report):
    page = open_report(hostile)
    assert page.locator("img, main b").count() == 0
    assert MARKUP[:30] in page.inner_text("#controls")
    assert MARKUP[:30] in page.inner_text("#mutants")
    assert "\x1b" not in hostile.out


@in_browser
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_reports_fit_a_phone(hostile, differential, open_report, scheme):
    found = differential("--programs", CASES / "cu3_negative_angle.qasm", "--branches", "cirq")
    for run in (hostile, found):
        page = open_report(run, viewport={"width": 360, "height": 740}, color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        red = int(
            page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0]
        )
        assert (red > 128) == (scheme == "light")
    row = page.locator("#features tr", has_text="cu3")
    assert "wrong" in row.get_by_role("link").all_inner_texts()


@in_browser
def test_a_large_run_is_cut_and_says_so(mutate, write, open_report):
    layers = "".join(
        f"ry({0.01 * i}) q[{i % 3}]; cx q[{i % 3}],q[{(i + 1) % 3}];" for i in range(400)
    )
    run = mutate(
        "--programs",
        write("p.qasm", ghz(3).replace("measure", f"{layers} measure")),
        "--oracle",
        "top",
    )
    total = run.summary["mutation"]["mutants"]
    assert f"of the {total:,} mutants" in open_report(run).inner_text("#left-out")
    assert not (run.folder / "verdicts.csv").exists()
    assert report.main([str(run.folder)]) == 0
    assert len((run.folder / "verdicts.csv").read_text().splitlines()) == total + 2


def test_one_command_rebuilds_the_reports_from_the_records(hostile, tmp_path):
    names = ("report.html", "junit.xml", "summary.md", "verdicts.csv", "mutation-report.json")
    before = {name: (hostile.folder / name).read_bytes() for name in names}
    moved = shutil.copytree(
        hostile.folder, tmp_path / "moved", ignore=shutil.ignore_patterns(*names, "checkpoints")
    )
    assert report.main([str(moved)]) == 0
    assert {name: (moved / name).read_bytes() for name in names} == before
    (moved / "summary.json").unlink()
    assert report.main([str(moved)]) == 2


def test_junit(hostile):
    suites = {
        suite.get("name"): suite
        for suite in ElementTree.parse(hostile.folder / "junit.xml").getroot()
    }
    assert [suites["controls"].get(name) for name in ("tests", "failures", "errors")] == [
        "3",
        "1",
        "1",
    ]
    assert len(suites["mutants"].findall("*/failure")) == hostile.statuses["survived"] > 0
    results = [result for suite in suites.values() for case in suite for result in case]
    assert [result.text for result in results] == [result.get("message") for result in results]


def test_markdown_is_short_and_has_no_markup_of_the_user(hostile):
    text = (hostile.folder / "summary.md").read_text()
    assert len(text.splitlines()) < 40
    assert not any(mark in text for mark in ("<", "[", "\x1b"))


def test_no_cell_is_a_formula(hostile):
    with (hostile.folder / "verdicts.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    assert len(lines) == len(hostile.records())
    assert not any(
        cell.startswith(("=", "+", "-", "@")) for line in lines for cell in line.values()
    )
    assert {"'=1+1", "'-2", "'000"} <= {cell for line in lines for cell in line.values()}


def test_the_json_is_in_the_schema_of_mutation_testing_elements(hostile, mutate, tmp_path):
    modules = Path(prepared_path("NODE_MODULES", "This test needs npm"))
    schema = json.loads(next(modules.rglob("mutation-testing-report-schema.json")).read_text())
    of_source = Run(0, shutil.copytree(STORED / "format-2/pytest", tmp_path / "pytest"))
    assert report.main([str(of_source.folder)]) == 0
    for run in (of_source, mutate("--operators", "gate.remove,iterations.offbyone"), hostile):
        document = json.loads((run.folder / "mutation-report.json").read_text())
        jsonschema.validate(document, schema)
        assert sum(len(file["mutants"]) for file in document["files"].values()) == len(run.mutants)
    file = next(file for name, file in document["files"].items() if "é" in name)
    removal = next(each for each in file["mutants"] if each["id"].endswith("remove_1_cx"))
    assert file["source"].split("\n")[removal["location"]["start"]["line"] - 1] == "cx q[2], q[1]"


STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize(
    "folder", sorted(STORED.glob("format-*/*")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_stored_run_opens_whole(folder, tmp_path):
    """These folders were written once and are never written again."""
    copy = shutil.copytree(folder, tmp_path / "run")
    assert report.main([str(copy)]) == 0
    result = RunResult(copy)
    scores = result.summary["mutation"]
    assert len(result.to_pandas()) == scores["controls"] + sum(
        k["mutants"] for k in result.summary.get("by_kind", {}).values()
    )
    assert result.findings or result.score == scores["adjusted_score"] < 1
    assert result.findings or result.suggested_tests or scores["unviable"]


def test_there_is_a_stored_run_of_every_format_and_a_later_one_is_refused(tmp_path):
    assert {path.name for path in STORED.glob("format-*")} == {
        f"format-{n}" for n in range(1, FORMAT_VERSION + 1)
    }
    (tmp_path / "run.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(UsageError, match="Upgrade"):
        RunResult(tmp_path)
