"""Runs whose verdicts are easy to get wrong. Each expected value is from mathematics."""

import json
from math import cos, pi, sin
from random import Random

import pytest

from tests.support import reference
from tests.support.circuits import HEADER, HEADER3
from tests.support.runs import ROOT, branch, results

PROGRAMS = ROOT / "tests/programs"


@pytest.mark.parametrize("oracle", ["distribution", "expected"])
def test_a_suite_shares_alpha_among_its_rows(score, oracle):
    """Unshared, an alpha of 0.01 over 400 rows would kill nearly all of the 20 faint mutants."""
    random, rows = Random(1), []
    for _ in range(400):
        bits = [random.randrange(2) for _ in range(4)]
        first = (cos if bits[0] ^ bits[2] else sin)(1.002 / 2) ** 2
        second = (cos if bits[1] ^ bits[3] else sin)(1) ** 2
        chances = {
            f"{a}{b}": round((first if a else 1 - first) * (second if b else 1 - second), 3)
            for a in (0, 1)
            for b in (0, 1)
        }
        rows.append(
            {
                "circuit.path": str(PROGRAMS / "faint_rotations.qasm"),
                "circuit.inputs": "2,3,4,5",
                "test.input": "".join(map(str, bits)),
                "test.expected": chances,
                "grover.shots": 1000 + len(rows),
            }
        )
    flags = ("--operators", "gate.remove", "--branches", "qiskit", "--alpha", 0.01)
    run = score(*flags, "--oracle", oracle, rows=rows)
    faint = [each["status"] for each in results(run).values() if each["distance"] < 1e-4]
    assert (run.code, len(faint), faint.count("killed") <= 1) == (0, 20, True)


@pytest.mark.parametrize("model", ["bit_flip", "depolarizing"])
def test_a_gate_that_does_not_fire_takes_no_noise(score, model):
    path = str(PROGRAMS / "if_that_never_fires.qasm")
    run = score(rows=[{"circuit.path": path, "sim.noise_model": model, "sim.error_1q": 0.3}])
    for name in ("qiskit", "cirq"):
        assert branch(run.controls[0], name)["probabilities"] == {"0": 1}
    removed = results(run)["remove_0_x"]
    assert (run.code, removed["status"], removed["distance"]) == (0, "equivalent", 0)


def test_the_shots_for_a_fault_in_a_very_rare_outcome_are_named_and_do_kill(score, write):
    """Without one of its two turns, a 1 comes once in 160,000 shots in place of once in 40,000."""
    program = write("p.qasm", HEADER + "qreg q[2]; h q[0]; ry(0.005) q[1]; ry(0.005) q[1];")
    flags = ("--programs", program, "--operators", "gate.remove", "--branches", "qiskit")
    needed = results(score(*flags))["remove_1_ry"]["shots_needed"]
    assert 100_000 < needed < 5_000_000
    assert results(score(*flags, "--shots", needed))["remove_1_ry"]["status"] == "killed"


def test_the_native_engine_asks_the_branch_what_is_equivalent(score, write):
    """This branch drops `cp`. To it, and to it alone, no input shows that gate's removal."""
    write("p.qasm", HEADER + "qreg q[2]; h q[0]; cp(pi) q[0],q[1]; h q[0];")
    rows = [{"circuit.path": "p.qasm", "circuit.inputs": "1", "test.input": "0"}]
    flags = ("--operators", "gate.remove", "--engine", "native", "--branches")
    statuses = [
        results(score(*flags, name, rows=rows))["remove_1_cp"]["status"]
        for name in ("drops_phases", "qiskit", "qrisp")
    ]
    assert statuses == ["equivalent", "survived", "survived"]


def test_a_device_layout_has_the_mutants_of_its_active_qubits(score, write):
    body = "h q[{0}]; cx q[{0}],q[{1}]; barrier q; ry(0.7) q[{2}];"
    narrow = write("narrow.qasm", f"{HEADER}qreg q[3]; {body.format(0, 1, 2)}")
    wide = write("wide.qasm", f"{HEADER}qreg q[156]; {body.format(17, 80, 155)}")
    runs = [score("--programs", path, "--oracle", "exact") for path in (narrow, wide)]
    few, many = (
        {(r["mut"]["place"], r["mut"]["key"]): r["mutation"]["status"] for r in run.mutants}
        for run in runs
    )
    assert (runs[1].code, few) == (0, many)
    assert "add_end155_ccx" in results(runs[1])
    assert [each["status"] for each in runs[1].controls[0]["branches"]] == ["ok"] * 3


@pytest.mark.parametrize("noise", [{}, {"sim.noise_model": "depolarizing"}])
def test_idle_qubits_of_a_plain_register_keep_their_mutants(score, write, noise):
    write("p.qasm", f"{HEADER}qreg q[24]; ry(1) q[3]; cx q[3],q[20];")
    run = score(
        "--branches", "qiskit", "--max_qubits", 2, rows=[{"circuit.path": "p.qasm"} | noise]
    )
    found = results(run)
    # Each of 24 ends and 2 gates gets 19 added gates; the gates have 12 and 5 other mutants.
    assert (run.code, len(found), run.summary["audited_mutants"]) == (0, 26 * 19 + 12 + 5, 4)
    assert found["add_end9_x"]["distance"] == pytest.approx(1, abs=0.01)
    assert found["add_end19_cx"]["distance"] == pytest.approx(sin(0.5) ** 2, abs=0.02)


def test_records_lead_to_the_line_in_the_programs_own_names(score, write):
    library = write("lib.inc", "gate flip a {\n  x a;\n}")
    text = f'{HEADER}include "lib.inc";\nqreg data[1]; qreg anc[1]; creg c[1];\nflip data;\n'
    path = write("p.qasm", text + "cx data[0],anc[0];\nmeasure anc -> c;")
    run = score("--programs", path, "--branches", "qiskit")
    mutants = {r["test"]["case_id"].partition("__")[2]: r["mut"] for r in run.mutants}
    assert [
        tuple(mutants[name][field] for field in ("file", "line", "original_value", "mutated_value"))
        for name in ("remove_0_x", "replace_1_cz", "add_end1_h")
    ] == [
        (str(library), 2, "x data[0]", None),
        (str(path), 6, "cx data[0], anc[0]", "cz data[0], anc[0]"),
        (str(path), 7, None, "h anc[0]"),
    ]


COMPUTED = f"""{HEADER3}
def undo(qubit a) -> bit {{ bit m = measure a; if (m) x a; return m; }}
qubit[3] q; bit[2] fixed = "10"; bit parity; bit last;
ry(1) q[0]; ry(2) q[1];
parity = undo(q[0]) ^ undo(q[1]);
if (parity) h q[2];
cx q[0], q[2];
last = measure q[2];"""


def test_an_outcome_that_is_computed_from_measurements(score, differential, write):
    odd = sin(0.5) ** 2 * cos(1) ** 2 + cos(0.5) ** 2 * sin(1) ** 2
    expected = {"0100": 1 - odd, "0110": odd / 2, "0111": odd / 2}
    path = write("p.qasm", COMPUTED)
    run, native = (score("--programs", path, "--engine", each) for each in ("auto", "native"))
    for each in run.controls[0]["branches"]:
        assert reference.distance(each["probabilities"], expected) < 1e-5
    for name, result in results(native).items():
        assert results(run)[name]["distance"] == pytest.approx(result["distance"], abs=1e-6)
    assert results(run)["remove_4_h"]["distance"] == pytest.approx(odd / 2)
    examined = differential("--programs", path, "--branches", "qiskit")
    assert (run.code, native.code, examined.code) == (0, 0, 0)
    assert reference.distance(examined.controls[0]["branches"][0]["probabilities"], expected) < 1e-9


TURN = f"{HEADER3}input float theta; qubit q; bit c;\nry(theta) q;\nz q;\nc = measure q;"


def at(theta, **columns):
    return {"circuit.path": "p.qasm", "circuit.parameters": {"theta": theta}, **columns}


def test_rows_that_differ_in_their_parameters_are_one_suite(score, write):
    write("p.qasm", TURN)
    rows = [at(0, **{"test.expected": "0"}), at(pi, **{"test.expected": "1"})]
    run = score("--oracle", "expected", "--operators", "gate.remove,gate.replace", rows=rows)
    found = results(run)
    assert (run.code, len(run.summary["suites"]), len(found)) == (0, 1, 24)
    assert found["remove_0_ry"]["killed_by"] == ["case-001"]
    assert found["replace_0_x"]["killed_by"] == ["case-000"]
    # Its angle follows the parameter, so it gives the same outcomes at every value.
    assert found["replace_0_rx"]["status"] == found["remove_1_z"]["status"] == "equivalent"
    killed = next(r for r in run.mutants if r["test"]["case_id"].endswith("remove_0_ry"))
    assert killed["mut"]["original_value"] == "ry(3.14159) q"
    assert json.loads(killed["test"]["parameters"]) == {"theta": pi}


def test_a_mutant_that_other_parameters_would_show_is_not_equivalent(score, write):
    write("p.qasm", TURN)
    flags = ("--oracle", "expected", "--operators", "gate.remove")
    rows = [at(0, **{"test.expected": "0"})]
    run = score(*flags, rows=rows)
    assert results(run)["remove_0_ry"]["reason"] == "not_reached"
    suggested = json.loads((run.folder / "suggested_tests.json").read_text())
    mended = score(*flags, rows=rows + suggested)
    assert (mended.code, mended.summary["mutation"]["adjusted_score"]) == (0, 1)


def test_parameters_that_give_other_gates_give_other_suites(score, write):
    write("p.qasm", f"{HEADER3}input int n; qubit[2] q; if (n == 7) x q[0]; cx q[0], q[1];")
    rows = [{"circuit.path": "p.qasm", "circuit.parameters": {"n": n}} for n in (0, 7, 1)]
    run = score("--operators", "gate.remove", rows=rows)
    assert {
        r["test"]["case_id"]: (r["mutation"]["status"], r["mutation"]["reason"])
        for r in run.mutants
    } == {
        "case-000__remove_0_cx": ("survived", "unknown"),
        "case-001__remove_0_x": ("killed", None),
        "case-001__remove_1_cx": ("killed", None),
    }


def test_an_unbound_parameter_names_itself_and_the_column(score, write):
    write("p.qasm", TURN)
    run = score(rows=[{"circuit.path": "p.qasm"}, at(1)])
    message = run.controls[0]["assert"]["message"]
    assert (run.code, "theta" in message, "circuit.parameters" in message) == (3, True, True)
    assert {each["status"] for each in results(run).values()} == {"excluded"}


def test_ready_made_mutants_take_each_rows_parameters(score, write):
    origin = write("m/Origin_programs/p.qasm", TURN)
    write("m/Mutated_programs/Mutants_p/double.qasm", TURN.replace("(theta)", "(2 * theta)"))
    rows = [at(theta) | {"circuit.path": str(origin)} for theta in (0, pi)]
    run = score("--mutants", origin.parents[1], rows=rows)
    assert results(run)["double"]["killed_by"] == ["case-001"]
