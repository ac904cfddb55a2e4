"""The report of a differential run, in a real browser."""

import ast
import json
import shutil
from collections import Counter

import pytest

from pipelines import differential, report
from quantum_transforms.report import findings
from tests.report.support import PHONE, STORED, assert_fits_a_phone, in_browser, is_inside, rows_of
from tests.support.circuits import CASES, HEADER
from tests.support.runs import Run

pytestmark = in_browser

PROGRAMS = {
    "negative.qasm": (CASES / "cu3_negative_angle.qasm").read_text(),
    "positive.qasm": f"{HEADER}qreg q[2]; h q[0]; cu3(1,0,0) q[0],q[1];",
    "barrier.qasm": f"{HEADER}qreg q[2]; x q[0]; barrier q;",
}


@pytest.fixture(scope="module")
def found(shared_run):
    flags = ("--branches", "cirq,qiskit", "--routes", "translated,imported,exported_qasm2")
    return shared_run(PROGRAMS, *flags, "--programs", *PROGRAMS, main=differential.main)


def finding_of(run, kind):
    (finding,) = (each for each in run.findings if each["kind"] == kind)
    return finding


def test_a_framework_that_ran_nothing_is_named(differential, open_report):
    run = differential("--family", "noise", "--count", 2, "--routes", "translated,imported")
    page = open_report(run)
    trust = page.locator("#answers article").first.inner_text()
    assert "Only in part" in trust
    assert "2 of 6 routes ran at least one program" in trust
    assert "every route that ran them, which was 2 for each" in trust
    assert "qrisp ran no program" in trust
    assert "qrisp ran no program" in run.out
    row = next(
        row for row in rows_of(page.locator("#routes table")) if row[0] == "qrisp/translated"
    )
    assert row[1:6] == ["0", "0", "0", "2", "0"]
    assert "noise" in row[-1]


def test_each_route_and_gate_counts_its_failures(found, open_report):
    page = open_report(found)
    first = rows_of(page.locator("#routes table"))[1]
    assert first[:6] == ["cirq/imported", "1", "1", "3", "0", "0"]
    assert "barrier" in first[-1]
    by_gate = {row[0]: row[1:] for row in rows_of(page.locator("#features table").first)}
    assert by_gate["cu3"] == ["1 of 2 right finding", "✓ 2", "✓ 2"]
    assert by_gate["cswap"] == ["not tried"]


def test_headers_stay_in_view(found, open_report):
    page = open_report(found, "#features")
    frame = page.locator("#features .scroll").first
    frame.evaluate("frame => frame.scrollTo(0, 500)")
    assert frame.evaluate("frame => frame.scrollTop") > 300
    assert is_inside(frame.locator("thead th").first, frame)
    page = open_report(found, "#routes", viewport=PHONE)
    assert is_inside(page.locator("#routes tr[data-of]").first, PHONE)


def test_a_finding_and_its_programs_lead_to_each_other(found, open_report):
    name = finding_of(found, "wrong_result")["id"]
    page = open_report(found, f"#finding={name}", viewport=PHONE)
    card = page.locator(".chosen")
    assert is_inside(card.locator("h3"), PHONE)
    assert "first classical bit leftmost" in page.inner_text("#findings")
    assert all(row[1] != row[2] for row in rows_of(card))
    card.get_by_role("link", name="negative.qasm").click()
    assert "cirq/imported" in card.inner_text()
    assert is_inside(card.locator(".meter").first, PHONE)
    assert_fits_a_phone(page)
    card.get_by_role("link", name=name).click()
    assert page.url.endswith(f"#finding={name}")
    page.go_back()
    page.wait_for_selector(".program.chosen[open]")


def test_findings_are_filtered_and_searched_by_the_address(found, open_report):
    def shown():
        return Counter(each.get_attribute("data-kind") for each in cards.all())

    page = open_report(found)
    cards = page.locator(".finding:visible")
    page.select_option("#kind", "refused")
    page.reload()
    assert (shown(), page.input_value("#kind")) == ({"refused": 1}, "refused")
    assert rows_of(cards) == [
        ["outcome", "expected"],
        [next(iter(finding_of(found, "refused")["expected"])), "1"],
    ]
    page.select_option("#framework", "qiskit")
    assert not shown()
    assert page.inner_text("#caption").startswith("0 of the 2 findings")
    page = open_report(found, f"#search={finding_of(found, 'wrong_result')['id'][-8:]}")
    cards = page.locator(".finding:visible")
    assert shown() == {"wrong_result": 1}


def test_a_script_is_copied_whole(found, open_report):
    finding = finding_of(found, "wrong_result")
    page = open_report(found, permissions=["clipboard-read", "clipboard-write"])
    page.locator("button.copy").first.click()
    page.wait_for_selector("text=Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == (found.folder / finding["script"]).read_text()
    assert ast.parse(copied).body


def test_a_script_without_room_is_named_and_not_cut(open_report, tmp_path, monkeypatch):
    monkeypatch.setattr(findings, "_SCRIPT_BYTES", 100)
    run = Run(0, shutil.copytree(STORED / "format-1/differential", tmp_path / "run"))
    assert report.main([str(run.folder)]) == 0
    (finding,) = json.loads((run.folder / "findings.json").read_text())
    page = open_report(run)
    assert f"no room for its script, which is {finding['script']}" in page.inner_text(".finding")
    assert page.locator("button.copy").count() == 0
