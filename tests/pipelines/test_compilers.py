"""The differential pipeline on compilers: real faults, and passes with planted ones."""

import subprocess
import sys

import pytest

from tests.support import reference
from tests.support.circuits import parse
from tests.support.runs import OWN_POOL
from tests.support.scripts import run_scripts

HEAD = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[3] q;\nbit[3] c;\n'
QISKIT_PASSES = """
from math import tau
from qiskit.transpiler import PassManager, TransformationPass, passes

class DropsFullTurns(TransformationPass):
    def run(self, dag):
        for node in dag.named_nodes("crx", "cry", "crz"):
            if not node.is_parameterized() and node.op.params[0] % TURN == 0:
                dag.remove_op_node(node)
        return dag

class LosesPhase(TransformationPass):
    def run(self, dag):
        dag.global_phase = 0
        return dag

class MayLosePhase(LosesPhase):
    keeps_global_phase = False

TURN = tau
pipeline = PassManager([passes.RemoveBarriers(), DropsFullTurns()])
"""
CIRQ_PASSES = """
import ctypes
import random
import cirq

def has(circuit, gate):
    return any(each.gate == gate for each in circuit.all_operations())

@cirq.transformer
def closes_controls(circuit, *, context=None):
    def closed(op, _):
        is_controlled = isinstance(op, cirq.ControlledOperation)
        return op.sub_operation.controlled_by(*op.controls) if is_controlled else op
    return cirq.map_operations(circuit, closed)

def drops_at_random(circuit, *, context=None):
    return cirq.Circuit(each for each in circuit.all_operations() if random.random() > 0.2)

class NeedsArguments:
    def __init__(self, gate): ...
    def __call__(self, circuit, *, context=None): ...

def hangs(circuit, *, context=None):
    while has(circuit, cirq.H):
        pass
    return circuit

def crashes(circuit, *, context=None):
    return ctypes.string_at(0) if has(circuit, cirq.H) else circuit

def raises(circuit, *, context=None):
    return circuit.no_such_method() if has(circuit, cirq.H) else circuit
"""


def causes(run):
    return [(each["route"], *each["features"]) for each in run.findings]


def test_aers_open_control_is_one_finding_with_a_script_of_its_own(differential, write):
    program = write("p.qasm", f"{HEAD}ry(0.6) q[0]; ry(1.1) q[1]; negctrl @ swap q[0], q[1], q[2];")
    run = differential("--programs", program, "--branches", "qiskit", "--routes", "method:*")
    assert (run.code, causes(run)) == (3, [("method:statevector", "swap", "open control")])
    (finding,) = run.findings
    assert {"method:unitary", "method:matrix_product_state"} <= set(finding["routes"])
    right = reference.distribution(parse((run.folder / finding["repro"]).read_text()))
    assert reference.distance(right, finding["expected"]) < 1e-9
    assert reference.distance(right, finding["observed"]) > 0.01
    script = run.folder / finding["script"]
    assert "quantum_transforms" not in script.read_text()
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "WRONG RESULT")


def test_planted_faults_are_found_unaided_and_their_scripts_pass_once_mended(differential, write):
    module = write("qiskit_passes.py", QISKIT_PASSES)
    routes = "pass:DropsFullTurns,pass:*LosePhase,pass:LosesPhase,pass:pipeline"
    flags = ("--branches", "qiskit", "--passes", module, "--routes", routes, "--family", "native")
    run = differential(*flags, "--count", 14)
    assert {each[0] for each in causes(run)} == {"pass:DropsFullTurns", "pass:LosesPhase"}
    (turn,) = (each for each in run.findings if each["route"] == "pass:DropsFullTurns")
    assert (turn["features"], turn["routes"]) == (["crx"], ["pass:DropsFullTurns", "pass:pipeline"])
    assert run.summary["by_route"]["qiskit/pass:MayLosePhase"]["right"] > 0
    script = run.folder / turn["script"]
    assert "WRONG RESULT" in run_scripts([script])[str(script)][1]
    module.write_text(QISKIT_PASSES.replace("TURN = tau", "TURN = 2 * tau"))
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 0


def test_a_pass_that_is_wrong_within_a_pipeline_keeps_its_baseline(differential, write):
    module = write("baseline_passes.py", QISKIT_PASSES)
    flags = ("--branches", "qiskit", "--programs", write("p.qasm", f"{HEAD}crx(2*pi) q[0], q[1];"))
    within = differential(*flags, "--passes", f"{module}:pipeline", "--routes", "pass:pipeline")
    assert causes(within) == [("pass:DropsFullTurns", "crx", "after other passes")]
    baseline = ("--baseline", within.folder / "findings.json")
    alone = differential(*flags, "--passes", module, "--routes", "pass:Drops*", *baseline)
    assert (alone.code, causes(alone)) == (0, [("pass:DropsFullTurns", "crx")])
    assert alone.summary["differential"]["gone"] == []


def test_a_cirq_transformer_is_tried_in_another_environment(differential, write):
    run = differential(
        *("--programs", write("p.qasm", f"{HEAD}h q[2]; negctrl @ ry(1) q[0], q[1]; t q[1];")),
        *("--passes", f"{write('far_passes.py', CIRQ_PASSES)}:closes_controls"),
        *("--branches", f"cirq@{sys.executable}", "--routes", "pass:closes_controls"),
    )
    assert causes(run) == [("pass:closes_controls", "open control")]
    # Some of Cirq's faults show in only some processes, as this one now does in the second.
    script = (run.folder / run.findings[0]["script"]).read_text()
    assert script.count("if found:") == 1
    rare = write("rare.py", script.replace("if found:", "if found and len(sys.argv) == 2:"))
    done = subprocess.run([sys.executable, rare], capture_output=True, text=True)
    assert "WRONG RESULT" in done.stderr


@pytest.mark.parametrize(
    ("name", "kind"), [("hangs", "timeout"), ("crashes", "crash"), ("raises", "refused")]
)
def test_a_pass_that_gives_no_result_costs_no_other_route(differential, write, name, kind):
    run = differential(
        *("--programs", write("p.qasm", f"{HEAD}h q[0];"), "--branches", "cirq"),
        *("--passes", write(f"{name}_passes.py", CIRQ_PASSES), "--routes", f"pass:{name},inverse"),
        *OWN_POOL,
    )
    assert [(each["route"], each["kind"]) for each in run.findings] == [(f"pass:{name}", kind)]
    assert run.summary["by_route"]["cirq/inverse"] == {"right": 1}
    assert ("Refused with an error" in run.out) == (kind == "refused")


@pytest.mark.parametrize(("start", "ending"), [("", "unchanged"), ("h r;", "abstained")])
def test_a_program_with_many_resets_is_quickly_tried_or_declined(
    differential, write, start, ending
):
    program = write("p.qasm", f"{HEAD}qubit[7] r; {start} reset r; cx r[0], q[0];")
    run = differential(
        "--programs", program, "--branches", "qiskit", "--routes", "pass:RemoveBarriers"
    )
    assert set(run.summary["by_route"]["qiskit/pass:RemoveBarriers"]) == {ending}


def test_minutes_go_on_past_the_fixed_number_of_programs(differential):
    def trials(*more):
        flags = ("--branches", "qiskit", "--count", 1, "--routes", "pass:RemoveBarriers")
        return sum(
            differential(*flags, *more).summary["by_route"]["qiskit/pass:RemoveBarriers"].values()
        )

    assert trials("--minutes", 0.02) > trials()


def test_a_random_pass_is_seeded_and_one_that_needs_arguments_says_so(differential, write):
    flags = ("--branches", "cirq", "--passes", write("odd_passes.py", CIRQ_PASSES))
    program = write("p.qasm", f"{HEAD}h q[0]; t q[0]; cx q[0], q[1];")
    run = differential(*flags, "--programs", program, "--routes", "pass:drops_at_random")
    assert [each["gates"] for each in run.findings] == [1]
    assert "cirq/pass:drops_at_random changed" in run.out
    assert "Name an instance" in differential(*flags, "--routes", "pass:NeedsArguments").err


def test_the_routes_can_be_listed(differential):
    run = differential("--list_routes", "--branches", "cirq", "--routes", "json,pass:de*")
    assert run.out.splitlines() == [
        "cirq/pass:defer_measurements",
        "cirq/pass:dephase_measurements is not tried. It is meant to change what a circuit does.",
        "cirq/json",
    ]
    assert not run.folder.exists()
