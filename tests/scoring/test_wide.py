"""Wide programs, from their files to their verdicts."""

import json
from collections import Counter
from math import asin
from pathlib import Path

import pytest

from quantum_transforms.mutation.gate_operators import GATE_OPERATORS
from tests.support.circuits import HEADER, ghz
from tests.support.runs import ROOT, branch, by_name, results
from tests.support.wide import adder, layers, sum_of

SURFACE_CODE = Path(__file__).parents[1] / "programs/surface_code_3_rounds.qasm"
QASMBENCH = ROOT.parent / "shared/qasmbench-wide"
ALL_OPERATORS = ("--operators", ",".join(GATE_OPERATORS))


def test_a_wide_ghz_state_needs_no_flags(score, write):
    run = score("--programs", write("ghz.qasm", ghz(50)))
    (control,) = run.controls
    assert (run.code, control["consensus"]["majority"]) == (0, "0" * 50)
    assert [each["status"] for each in control["branches"]] == ["ok", "ok", "unsupported"]
    assert set(run.statuses) == {"control", "killed", "equivalent"}
    found = results(run)
    assert found["remove_0_h"]["distance"] == found["remove_30_cx"]["distance"] == 0.5
    assert found["add_30_t"]["status"] == "equivalent"
    assert "4 mutants also ran on qiskit" in run.out


def test_a_narrow_program_with_many_resets_is_exact(score):
    run = score("--programs", SURFACE_CODE, "--branches", "qiskit")
    assert (run.code, {branch(each, "qiskit")["engine"] for each in run.mutants}) == (
        0,
        {"stabilizer"},
    )
    assert None not in {each["mutation"]["distance"] for each in run.mutants}


def test_all_engines_give_the_same_statuses(score, write):
    body = """qreg q[5]; creg a[1]; creg c[3];
        h q[0]; cx q[0],q[1]; s q[1]; h q[2]; cz q[2],q[1]; h q[1];
        measure q[1] -> a[0]; reset q[1]; if (a==1) x q[3]; swap q[0],q[4]; cx q[4],q[1]; h q[4];
        measure q[4] -> c[0]; measure q[3] -> c[2];"""
    write("p.qasm", HEADER + body)
    rows = [{"circuit.path": "p.qasm", "circuit.inputs": "0,3", "test.input": "1+"}]
    flags = ("--oracle", "exact", "--branches", "qiskit", *ALL_OPERATORS, "--engine")
    dense, *others = (
        {name: (m["status"], m["reason"]) for name, m in results(run).items()}
        for run in (
            score(*flags, e, rows=rows) for e in "statevector sparse stabilizer mps".split()
        )
    )
    assert {status for status, _ in dense.values()} == {"killed", "survived", "equivalent"}
    assert others == [dense] * 3


def test_a_weak_suite_of_a_wide_adder_gets_the_rows_that_mend_it(score, write):
    write("adder.qasm", adder(16))
    weak = {"circuit.path": "adder.qasm", "circuit.inputs": list(range(1, 33))}
    weak |= {"test.input": "0" * 32, "test.expected": "0" * 17}
    flags = ("--oracle", "expected", "--branches", "cirq")
    first = score(*flags, rows=[weak])
    reasons = Counter(each["mutation"]["reason"] for each in first.mutants)
    assert reasons["not_reached"] > 500
    assert not reasons["unknown"]
    suggested = list(map(json.loads, first.records("suites")[0]["suggested_rows"]))
    for row in suggested:
        assert row["test.expected"] == {sum_of(row["test.input"]): 1}
    second = score(
        *flags, rows=[weak, *(row | {"circuit.path": "adder.qasm"} for row in suggested)]
    )
    assert set(second.statuses) == {"control", "killed", "equivalent"}
    assert second.statuses["equivalent"] == first.statuses["equivalent"]


def test_a_mutant_that_one_input_of_very_many_shows_gets_that_input(score, write):
    pattern = " ".join(f"x q[{qubit}];" for qubit in range(0, 60, 2))
    controls = ", ".join(f"q[{qubit}]" for qubit in range(61))
    body = f"qubit[61] q; bit c; {pattern} ctrl(60) @ x {controls}; c = measure q[60];"
    write("p.qasm", f'OPENQASM 3; include "stdgates.inc"; {body}')
    rows = [{"circuit.path": "p.qasm", "circuit.inputs": list(range(60)), "test.input": "0" * 60}]
    run = score("--operators", "gate.remove", "--branches", "qiskit", rows=rows)
    assert {(m["status"], m["reason"]) for m in results(run).values()} == {
        ("survived", "not_reached")
    }
    assert (
        f"the input {'01' * 30} would show it" in by_name(run)["remove_30_mcx"]["assert"]["message"]
    )
    # Beside a gate that is not classical, nothing finds that input.
    write("p.qasm", f'OPENQASM 3; include "stdgates.inc"; {body} qubit coin; h coin;')
    unfound = results(score("--operators", "gate.remove", "--branches", "qiskit", rows=rows))
    assert (unfound["remove_30_mcx"]["reason"], unfound["remove_30_mcx"]["distance"]) == (
        "unknown",
        None,
    )


def test_an_oracle_that_cannot_be_decided_says_so(score, write):
    program = write("p.qasm", layers(30, 3) + "\nqreg coin[30]; h coin;")
    flags = ("--programs", program, "--branches", "qiskit", "--mutants_per_row", 12, "--oracle")
    by_top, exact = score(*flags, "top"), score(*flags, "exact")
    unknown = [each for each in by_top.mutants if each["mutation"]["reason"] == "unknown"]
    assert unknown
    assert all("could not be decided" in each["assert"]["message"] for each in unknown)
    assert set(exact.statuses) <= {"control", "killed", "equivalent"}


def test_a_program_without_structure_is_refused_with_the_reason(score, write):
    run = score("--programs", write("p.qasm", layers(32, 12, far=True)), "--mutants_per_row", 3)
    (control,) = run.controls
    assert (run.code, control["assert"]["verdict"]) == (3, "ERROR")
    for words in ("32 qubits", "not Clifford", "too many basis states", "too entangled"):
        assert words in control["assert"]["message"]


def test_noise_and_explicit_limits_are_refused_clearly(score, write):
    program = write("ghz.qasm", ghz(40))
    noisy = score(rows=[{"circuit.path": "ghz.qasm", "sim.noise_model": "depolarizing"}])
    assert "Noise can be simulated on at most 24 qubits" in noisy.controls[0]["assert"]["message"]
    limited = score("--programs", program, "--max_qubits", 39)
    assert "the limit is 39" in limited.controls[0]["assert"]["message"]
    dense = score("--programs", program, "--engine", "statevector", "--mutants_per_row", 1)
    assert "it has 40 qubits, and 24 fit" in dense.mutants[0]["assert"]["message"]


def test_a_mutant_beyond_the_forced_engine_is_an_error_of_its_own(score, write):
    spread = " ".join(f"ch q[0],q[{qubit}];" for qubit in range(1, 40))
    program = write("p.qasm", f"{HEADER}qreg q[40]; x q[0]; x q[0]; {spread}")
    flags = ("--branches", "qiskit", "--operators", "gate.remove", "--engine", "sparse")
    run = score("--programs", program, *flags)
    assert (run.code, run.statuses) == (3, {"control": 1, "error": 2, "equivalent": 39})


def test_a_lone_voter_is_held_against_the_engine(score, write):
    program, flags = write("ghz.qasm", ghz(30)), ("--operators", "none", "--branches")
    (control,) = score("--programs", program, *flags, "wide_and_wrong,model").controls
    assert control["assert"]["verdict"] == "DISAGREE"
    assert f"wide_and_wrong gives {'0' * 29}1, which it rules out" in control["assert"]["message"]
    assert branch(control, "model")["status"] == "unsupported"


def test_mutants_are_scored_where_the_mutated_branch_is_too_narrow(score, write):
    flags = ("--branches", "qrisp,qiskit", "--mutants_per_row", 9)
    run = score("--programs", write("ghz.qasm", ghz(30)), *flags)
    assert (run.code, len(run.mutants), run.statuses["error"]) == (0, 9, 0)


@pytest.mark.skipif(not QASMBENCH.exists(), reason="QASMBench is not beside the checkout")
def test_qasmbench_wide(score):
    flags = ("--branches", "qiskit", "--mutants_per_row", 40, *ALL_OPERATORS)
    run = score("--programs", QASMBENCH, *flags)
    failed = [c["test"]["program"] for c in run.controls if c["assert"]["verdict"] != "PASS"]
    assert [Path(program).name for program in failed] == ["QV_n32.qasm"]
    assert (len(run.controls), run.statuses["excluded"], run.statuses["error"]) == (14, 40, 1)
    assert sum(each["mutation"]["reason"] == "unknown" for each in run.mutants) <= 5


def test_fewer_shots_of_the_same_flat_state_are_no_fault(score, write):
    write("p.qasm", f"{HEADER}qreg q[40]; h q;")
    rows = [{"circuit.path": "p.qasm", "grover.shots": 1024}]
    run = score("--operators", "shots.shrink", "--branches", "qiskit", rows=rows)
    assert run.statuses == {"control": 1, "survived": 1}


def test_an_expected_outcome_that_shots_seldom_show_is_still_decided(score, write):
    # Zeros lead, with a chance of 0.8**40, which is one in 7,500.
    write("p.qasm", f"{HEADER}qreg q[40]; ry({2 * asin(0.2**0.5)}) q;")
    rows = [
        {"circuit.path": "p.qasm", "test.expected": bits} for bits in ("0" * 40, "0" * 39 + "1")
    ]
    run = score("--operators", "none", "--branches", "qiskit", rows=rows)
    assert [each["assert"]["verdict"] for each in run.controls] == ["PASS", "FAIL"]


@pytest.mark.parametrize(("inputs", "angle"), [(19, 6e-6), (24, 4e-5)])
def test_a_faint_fault_on_one_input_is_not_called_equivalent(score, write, inputs, angle):
    # On that input the phase moves half of its angle in probability.
    controls = ", ".join(f"q[{qubit}]" for qubit in range(inputs))
    flips = " ".join(f"x q[{qubit}];" for qubit in range(0, inputs, 2))
    body = f"""qubit[{inputs}] q; qubit a; bit c; {flips} h a;
        ctrl({inputs}) @ p({angle}) {controls}, a; sx a; c = measure a;"""
    write("p.qasm", f'OPENQASM 3; include "stdgates.inc"; {body}')
    row = {
        "circuit.path": "p.qasm",
        "circuit.inputs": list(range(inputs)),
        "test.input": "0" * inputs,
    }
    flags = ("--operators", "gate.remove", "--branches", "qiskit", "--oracle", "exact")
    found = results(score(*flags, rows=[row]))
    assert found[f"remove_{(inputs + 1) // 2 + 1}_mcp"]["status"] == "survived"
