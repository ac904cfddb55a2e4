"""Noise past the exact sizes, where every mutant takes seconds to sample."""

import pytest

from tests.support.runs import ROOT, results

PROGRAMS = ROOT / "tests/programs"


def noisy_ghz(expected):
    path = str(PROGRAMS / "noisy_12_qubits.qasm")
    rates = {"sim.error_1q": 0.001, "sim.error_2q": 0.001}
    return [
        {"circuit.path": path, "sim.noise_model": "depolarizing", "test.expected": expected} | rates
    ]


@pytest.mark.parametrize("oracle", ["expected", "top"])
def test_past_the_exact_sizes_another_top_outcome_kills(score, oracle):
    """All ones has 0.57 and all zeros 0.43. Without the `x` they trade places."""
    flags = ("--operators", "gate.remove", "--branches", "qiskit", "--oracle", oracle)
    # This sample has the two mutants that are named below, and one more.
    found = results(score(*flags, "--mutants_per_row", 3, "--seed", 48, rows=noisy_ghz("1" * 12)))
    assert found.pop("remove_1_x")["status"] == "killed"
    # Without the `ry`, all ones is nearly certain: it differs, and the assertion cannot see that.
    spared = found.pop("remove_0_ry")
    assert (spared["status"], spared["reason"]) == ("survived", "weak_assertion")
    assert {each["status"] for each in found.values()} == {"killed"}


def test_past_the_exact_sizes_a_control_with_another_top_outcome_fails(score):
    run = score("--operators", "none", "--branches", "qiskit", rows=noisy_ghz("0" * 12))
    assert (run.code, run.controls[0]["assert"]["verdict"]) == (3, "FAIL")
