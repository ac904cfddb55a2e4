"""The reports in the formats of other tools, and those of stored runs."""

import csv
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

from pipelines import report
from quantum_transforms import RunResult, UsageError
from quantum_transforms.records.avro import FORMAT_VERSION
from tests.report.support import STORED
from tests.support.needs import prepared_path
from tests.support.runs import Run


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
    assert result.findings or result.suggested_tests or scores["oracle"] == "pytest"


def test_there_is_a_stored_run_of_every_format_and_a_later_one_is_refused(tmp_path):
    assert {path.name for path in STORED.glob("format-*")} == {
        f"format-{n}" for n in range(1, FORMAT_VERSION + 1)
    }
    (tmp_path / "run.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(UsageError, match="Upgrade"):
        RunResult(tmp_path)
