"""The report of a mutation run, in a real browser."""

import shutil
from collections import Counter
from math import sin

import pytest

from pipelines import report
from tests.report.support import (
    MARKUP,
    PHONE,
    STORED,
    assert_fits_a_phone,
    in_browser,
    is_inside,
    rows_of,
)
from tests.support.circuits import HEADER, ghz
from tests.support.runs import Run

pytestmark = in_browser

FAINT = "a_folder_with_a_long_name/faint_turn_of_one_qubit.qasm"
PROGRAMS = {
    # Most of its mutants are equivalent, and all the others are killed.
    "a_folder_with_a_long_name/classical.qasm": f"""{HEADER}include "own.inc";
qreg data[3];
qreg flag[1];
creg out[1];
x data[0];
fan data[0],data[1],data[2];
swap data[1],data[2];
cz data[0],data[1];
measure data[0] -> out[0];
""",
    "a_folder_with_a_long_name/own.inc": "gate fan a,b,c {\n  cx a,b;\n  ccx a,b,c;\n}\n",
    FAINT: f"{HEADER}qreg q[4];\nh q[0];\nh q[1];\nh q[2];\nry(0.02) q[3];\n",
}


@pytest.fixture(scope="module")
def two(shared_run):
    paths = [name for name in PROGRAMS if name.endswith(".qasm")]
    return shared_run(PROGRAMS, "--branches", "qiskit,cirq", "--programs", *paths)


def mutant_of(run, ending):
    (found,) = (each for each in run.mutants if each["test"]["case_id"].endswith(ending))
    return found


def card_of(page):
    return page.locator("#mutants .chosen")


def test_a_run_without_a_passing_control_says_who_dissented_and_why(mutate, open_report):
    run = mutate("--override", "cirq:grover.marked_state=00", "--mutants_per_row", 2)
    page = open_report(run)
    trust, score, advice = page.locator("#answers article").all_inner_texts()
    assert "! No\n" in trust
    assert "cirq disagrees with the other frameworks on 2 controls" in trust
    assert "--override cirq:grover.marked_state=00" in trust
    assert "No score" in score
    assert "without --override" in advice
    assert "test.expected" not in advice
    assert "without --override" in run.out
    assert rows_of(page.locator("#controls table").first)[0][1] == "cirq"


def test_programs_are_ranked_by_their_adjusted_score(two, open_report):
    totals = {path.rpartition("/")[2]: each for path, each in two.summary["by_program"].items()}
    faint, classical = totals["faint_turn_of_one_qubit.qasm"], totals["classical.qasm"]
    assert classical["survival_rate"] > faint["survival_rate"]
    score = f"{faint['killed'] / (faint['killed'] + faint['survived']):.1%}"
    page = open_report(two)
    assert [(row[0], row[2]) for row in rows_of(page.locator("#programs table"))[1:]] == [
        ("faint_turn_of_one_qubit.qasm", score),
        ("classical.qasm", "100.0%"),
    ]
    by_operator = [row[2] for row in rows_of(page.locator("#scores table").first)[1:]]
    assert by_operator == sorted(by_operator, key=lambda text: float(text[:-1]))
    for text in (two.out, (two.folder / "summary.md").read_text()):
        assert "survival" not in text.lower()
        assert text.index(score) < text.index("classical.qasm")


def test_a_survivor_opens_by_its_address_on_its_line_and_gate(two, open_report):
    name = mutant_of(two, "remove_3_ry")["test"]["case_id"]
    page = open_report(two, f"#mutant={name}")
    assert is_inside(card_of(page), page.viewport_size)
    assert page.inner_text("#source [aria-selected=true] code") == "ry(0.02) q[3];"
    assert "gate 3, ry(0.02) q[3]" in page.text_content("#circuit [aria-selected=true]")
    assert all(words in card_of(page).inner_text() for words in ("- ry(0.02) q[3]", "To kill it: "))
    rare = sin(0.01) ** 2 / 8
    _, *rows, rest = rows_of(card_of(page))
    assert rest[0] == "all others (some differ)"
    for outcome, original, mutant in rows:
        expected = (rare, 0) if outcome.endswith("1") else (1 / 8 - rare, 1 / 8)
        assert (float(original), float(mutant)) == pytest.approx(expected, abs=rare / 10)
    page.click("#next")
    page.go_back()
    assert page.url.endswith(name)


def test_no_survivor_has_identical_columns(two, open_report):
    page = open_report(two, "#status=survived&shown=1000")
    tables = page.locator("#mutants table")
    assert tables.count() == two.statuses["survived"] > 5
    assert all(row[1] != row[2] for table in tables.all() for row in rows_of(table)[1:2])


def test_a_line_of_an_included_file_leads_to_its_mutants(two, open_report):
    page = open_report(two)
    page.get_by_role("link", name="classical.qasm").click()
    page.select_option("#file", "own.inc")
    page.locator("#source .line", has_text="ccx a,b,c").click()
    assert "line 3 of own.inc" in page.inner_text("#mutants h3")
    lines = [(each["mut"]["file"][-7:], each["mut"]["line"]) for each in two.mutants]
    assert page.inner_text("#caption").startswith(
        f"{lines.count(('own.inc', 3))} mutants on line 3."
    )


def test_the_circuit_has_the_usual_symbols_and_the_programs_own_names(two, open_report):
    page = open_report(two)
    page.select_option("#program", index=1)
    assert page.inner_text("#circuit .labels").split() == [
        *("data[0]", "data[1]", "data[2]", "flag[0]")
    ]
    parts = [
        [each.locator(part).count() for part in (".control", "circle.body", ".swap")]
        for each in page.locator("#circuit .operation").all()
    ]
    assert parts[:5] == [[0, 0, 0], [1, 1, 0], [2, 1, 0], [0, 0, 2], [2, 0, 0]]
    assert page.locator("#circuit .small").all_text_contents() == [*"01234", "out[0]"]
    ink = page.evaluate("getComputedStyle(document.body).color")
    assert page.locator(".control").first.evaluate("dot => getComputedStyle(dot).fill") == ink
    assert "killed or is equivalent" in page.inner_text("#legend")


def test_the_charts_say_what_they_count(two, open_report):
    page = open_report(two)
    oracles, shots = (rows_of(table) for table in page.locator("#oracles table").all())
    assert oracles[-1][0] == "expected"
    assert oracles[-1][1].startswith("does not apply")
    measured = two.summary["mutation"]["adjusted_score"]
    assert ["1,024, measured", "", f"{measured:.1%}"] in shots
    scores = [float(row[2].strip("~%")) for row in shots]
    assert scores == sorted(scores)
    assert "counts under the new gate" in page.inner_text("#scores")


def test_reload_and_back_keep_the_place(two, open_report, write):
    def state():
        pickers = [page.input_value(f"#{name}") for name in ("program", "status", "operator")]
        return pickers, page.inner_text("#title"), page.inner_text(".views")

    page = open_report(two)
    page.select_option("#program", index=1)
    page.select_option("#status", "killed")
    earlier = state()
    page.select_option("#operator", "gate.remove")
    chosen = state()
    assert "classical" in chosen[1]
    assert "- x data[0]" in chosen[2]
    assert chosen != earlier
    page.get_by_role("link", name="Oracles").click()
    page.goto(write("other.html", "Elsewhere").as_uri())
    page.go_back()
    assert state() == chosen
    page.reload()
    assert state() == chosen
    page.go_back()
    page.go_back()
    page.wait_for_selector("#operator option[value='']:checked", state="attached")
    assert state() == earlier


def test_an_id_is_found_in_any_program_and_an_unknown_one_is_named(two, open_report):
    page = open_report(two, "#mutant=nobody")
    assert page.inner_text("#notice") == "This run has no mutant nobody."
    page.fill("#search", "remove_2_CCX")
    assert page.locator("#mutants article").count() == 1
    page.press("#search", "Enter")
    assert page.url.endswith("remove_2_ccx")
    assert "classical" in page.input_value("#program")


def test_the_keyboard_reaches_places_and_keeps_its_focus(hostile, open_report):
    page = open_report(hostile)
    page.focus("#circuit")
    for key in ("Enter", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert page.inner_text("#caption") == "19 mutants at the gap before gate 1, cx q[2], q[1]."
    page.press("#everywhere", "Enter")
    assert page.evaluate("document.activeElement.id") == "caption"
    page.press("#more", "Enter")
    assert page.evaluate("[...mutants.children].indexOf(document.activeElement)") == 24


def test_labels_stay_text_and_make_addresses(hostile, open_report):
    page = open_report(hostile)
    assert page.locator("img, main b").count() == 0
    assert MARKUP[:30] in page.inner_text("#controls")
    assert all(each in page.inner_text("#controls") for each in ("dissents", "abstains", "=bad"))
    assert "Only in part" in page.inner_text("#answers")
    assert "\x1b" not in hostile.out
    page.locator("#mutants a").nth(3).click()
    page.reload()
    assert MARKUP[:30] in card_of(page).inner_text()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone(two, open_report, scheme):
    page = open_report(two, viewport=PHONE, color_scheme=scheme)
    assert_fits_a_phone(page)
    assert page.text_content("#program option").startswith("faint_turn_of_one_qubit.qasm")
    red = int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])
    assert (red > 128) == (scheme == "light")


def test_python_source_has_its_survivors_by_line(open_report, tmp_path):
    run = Run(0, shutil.copytree(STORED / "format-2/pytest", tmp_path / "run"))
    assert report.main([str(run.folder)]) == 0
    survivors = [each["mut"] for each in run.mutants if each["mutation"]["status"] == "survived"]
    page = open_report(run)
    marks = [text.split()[:2] for text in page.locator("#source .survived").all_inner_texts()]
    assert {int(line): int(count) for line, count in marks} == Counter(m["line"] for m in survivors)
    page.click("#next")
    line = page.inner_text("#source [aria-selected=true] code").strip()
    card = page.locator("#mutants article").first
    assert card.locator("del").inner_text() == f"- {line}"
    assert "To kill it: " in card.inner_text()
    assert "()" in card.inner_text()


def test_a_run_of_the_first_format_lists_its_operations(open_report, tmp_path):
    run = Run(0, shutil.copytree(STORED / "format-1/mutation", tmp_path / "run"))
    assert report.main([str(run.folder)]) == 0
    page = open_report(run, "#mutant=case-000__remove_0_x")
    assert page.inner_text("#source [aria-selected=true] code") == "x q[0]"
    assert sorted(rows_of(card_of(page))[1:]) == [["00", "0", "1"], ["11", "1", "0"]]


def test_a_large_run_counts_what_it_does_not_list(mutate, write, open_report):
    layers = "".join(
        f"ry({0.01 * i}) q[{i % 3}];\ncx q[{i % 3}],q[{(i + 1) % 3}];\n" for i in range(230)
    )
    program = write("p.qasm", ghz(3).replace("measure", f"{layers} measure"))
    run = mutate("--programs", program, "--oracle", "top", "--branches", "qiskit")
    results = Counter((each["mutation"]["status"], each["mut"]["operator"]) for each in run.mutants)
    page = open_report(run, "#status=killed&operator=gate.replace")
    total, matching = results.total(), results["killed", "gate.replace"]
    caption = page.inner_text("#caption")
    assert caption.startswith(f"{matching:,} of the {total:,} mutants of this program match. This")
    assert f"of the {total:,} mutants" in page.inner_text("#left-out")
    assert not (run.folder / "verdicts.csv").exists()
    assert report.main([str(run.folder)]) == 0
    assert len((run.folder / "verdicts.csv").read_text().splitlines()) == total + 2


def test_a_wide_and_long_circuit_is_drawn_near_the_view_alone(mutate, write, open_report):
    chain = "".join(f"cx wide[{i % 399}],wide[{i % 399 + 1}];\n" for i in range(4999))
    program = write("p.qasm", f"{HEADER}qreg wide[400];\n{chain}h wide[399];\n")
    flags = ("--operators", "gate.remove", "--oracle", "top", "--branches", "qiskit")
    page = open_report(mutate("--programs", program, *flags))
    page.click("#previous")
    assert page.inner_text("#caption") == "1 mutant at gate 4999, h wide[399]."
    circuit, source = page.locator("#circuit"), page.locator("#source")
    assert is_inside(circuit.locator("[aria-selected=true] rect"), circuit)
    assert is_inside(circuit.locator(".labels div").last, circuit)
    assert is_inside(source.locator("[aria-selected=true] code"), source)
    assert page.locator("#circuit svg *").count() < 2000
    assert page.locator(".line").count() < 1000
