"""A framework that fails, really injected, costs no more than it must."""

import pytest

from tests.support.circuits import ghz
from tests.support.runs import OWN_POOL, branch


@pytest.fixture
def programs(write):
    paths = [write(f"in/ghz{size}.qasm", ghz(size)) for size in range(2, 7)]
    return paths[0].parent


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("raises", "error", "RuntimeError: the simulator gave up"),
        ("segfaults", "error", "segmentation fault"),
        ("hangs", "timeout", "timed out after 4 s"),
        ("hoards", "error", "ran out of memory"),
        ("killed", "error", "ran out of memory"),
    ],
)
def test_a_failing_framework_costs_one_case(score, programs, name, status, cause):
    run = score(
        "--programs",
        programs,
        "--branches",
        f"model,{name}",
        "--timeout",
        4 if name == "hangs" else 60,
        "--mutants_per_row",
        4,
        *OWN_POOL,
    )
    assert run.code == 3
    assert run.statuses["control"] == 4
    assert (run.statuses["error"], run.statuses["excluded"], len(run.mutants)) == (1, 4, 20)
    failed = run.controls[1]
    assert (branch(failed, name)["status"], branch(failed, "model")["status"]) == (status, "ok")
    assert cause in failed["assert"]["message"]


def test_a_crash_in_a_batch_costs_one_config_mutant(score):
    flags = (
        "--branches",
        "model,segfaults",
        "--operators",
        "marked_state.lenshift,marked_state.bitflip",
    )
    run = score(*flags, *OWN_POOL, rows=[{"grover.marked_state": "10", "test.expected": "10"}])
    assert run.statuses == {"control": 1, "killed": 3, "error": 1}


@pytest.mark.parametrize("engine", ["native", "auto"])
def test_a_mutant_that_breaks_its_branch_costs_only_itself(score, write, engine):
    # Four mutants, so that the audit runs them all.
    flags = ("--branches", "hates_swap", "--engine", engine, "--operators", "gate.replace")
    run = score("--programs", write("p.qasm", ghz(2).replace("h q[1];", "")), *flags)
    statuses = {record["mut"]["gate"]: record["mutation"]["status"] for record in run.mutants}
    assert statuses == {"swap": "error", "rzz": "equivalent", "rxx": "killed", "cz": "equivalent"}
