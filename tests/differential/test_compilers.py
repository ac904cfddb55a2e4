"""The routes that are discovered, and the ids of their findings, with no pipeline."""

import signal
import subprocess
import sys

import pytest
from qiskit.transpiler import TransformationPass, passes

from quantum_transforms import Settings
from quantum_transforms.branches.compilers.own_passes import parse_own_pass
from quantum_transforms.branches.compilers.protocol import Ending
from quantum_transforms.branches.registry import load_tester
from quantum_transforms.circuit.noise import NOISELESS
from quantum_transforms.circuit.restructuring import structured
from quantum_transforms.differential.catalogue import catalogue_of, routes_of
from quantum_transforms.differential.compiling import Search, search_compiler
from quantum_transforms.differential.findings import absorb_aliases, merge_findings
from quantum_transforms.differential.probing import StandaloneProgram
from quantum_transforms.differential.trial_findings import describe_trial
from quantum_transforms.differential.trials import Trials
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.store.checkpoints import Checkpoints
from tests.support.circuits import read

BELL = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; h q[0]; cx q[0],q[2]; rz(0.3) q[2]; x q[1];'


@pytest.mark.parametrize("name", ["qiskit", "cirq", "qrisp", "pytket", "pennylane"])
def test_most_routes_take_a_plain_program_and_none_is_blamed(name):
    catalogue, _ = catalogue_of(name, ())
    trials = Trials(catalogue, list(catalogue.routes), load_tester(name).attempt, seed=1)
    tried = list(trials.of_given(structured(read(BELL))))
    assert [(trial.route, made) for trial, made in tried if made.ending.is_fault] == []
    ran = {trial.route for trial, made in tried if made.ending is not Ending.ABSTAINED}
    assert len(ran) >= 0.8 * len(trials.chosen) > 12


def test_every_pass_of_qiskit_has_a_route_and_so_does_a_new_one(monkeypatch):
    class BrandNew(TransformationPass):
        def __init__(self, basis_gates, eagerly=False):
            super().__init__()

        def run(self, dag):
            return dag

    monkeypatch.setattr(passes, "BrandNew", BrandNew, raising=False)
    routes = load_tester("qiskit").catalogue().routes
    kinds = [each for each in vars(passes).values() if isinstance(each, type)]
    assert all(f"pass:{k.__name__}" in routes for k in kinds if issubclass(k, TransformationPass))
    assert any("eagerly=True" in variant[-1].call for variant in routes["pass:BrandNew"].variants)


SLIPPING = """
import cirq, qrisp

def in_cirq(circuit, *, context=None):
    return len(circuit) + "1"

def declines(circuit, *, context=None):
    raise ValueError("only for Clifford circuits")

def returns_nothing(circuit, *, context=None):
    circuit.append([])

def renames(circuit, *, context=None):
    return circuit.transform_qubits(lambda qubit: cirq.NamedQubit(f"device {qubit}"))

in_qrisp = qrisp.CircuitPass(lambda circuit: circuit.data[99])
"""


@pytest.mark.parametrize(
    ("branch", "name", "ending"),
    [
        ("cirq", "in_cirq", Ending.RAISED),
        ("qrisp", "in_qrisp", Ending.RAISED),
        ("cirq", "returns_nothing", Ending.RAISED),
        ("cirq", "renames", Ending.ABSTAINED),
        ("cirq", "declines", Ending.ABSTAINED),
    ],
)
def test_a_slip_in_a_users_pass_is_not_taken_for_a_refusal(write, branch, name, ending):
    own = parse_own_pass(f"{write(f'{name}_slips.py', SLIPPING)}:{name}")
    catalogue, _ = catalogue_of(branch, (own,))
    trials = Trials(catalogue, [f"pass:{name}"], load_tester(branch).attempt, seed=1)
    assert {made.ending for _, made in trials.of_given(structured(read(BELL)))} == {ending}


STOCK = """
import cirq, networkx
from qiskit import generate_preset_pass_manager
from qiskit.transpiler import PassManager, passes

preset = generate_preset_pass_manager(1, basis_gates=["rz", "sx", "x", "cx"])
resets = PassManager([passes.RemoveResetInZeroState()])
swaps = PassManager([passes.OptimizeSwapBeforeMeasure()])
cliffords = PassManager(
    [passes.CollectCliffords(), passes.OptimizeCliffords(), passes.HighLevelSynthesis()]
)
router = cirq.RouteCQC(networkx.path_graph(cirq.LineQubit.range(10, 15)))
"""


@pytest.mark.parametrize(
    ("branch", "name", "body"),
    [
        ("qiskit", "preset", "x q[4]; ctrl(3) @ x q[0], q[1], q[2], q[3];"),
        ("qiskit", "resets", "reset q[0]; h q[0];"),
        ("qiskit", "swaps", "x q[0]; swap q[0], q[1];"),
        ("qiskit", "cliffords", "x q[0]; z q[0];"),
        ("cirq", "router", "h q[0]; cx q[0], q[1]; cx q[1], q[2]; cx q[2], q[0]; t q[0];"),
    ],
)
def test_a_frameworks_own_passes_are_not_blamed_when_a_user_plugs_them_in(
    write, branch, name, body
):
    own = parse_own_pass(f"{write(f'stock_{name}.py', STOCK)}:{name}")
    catalogue, _ = catalogue_of(branch, (own,))
    trials = Trials(catalogue, [f"pass:{name}"], load_tester(branch).attempt, seed=1)
    program = structured(read(f'OPENQASM 3.0; include "stdgates.inc"; qubit[5] q; {body}'))
    assert {made.ending for _, made in trials.of_given(program)} == {Ending.RIGHT}


def test_only_a_route_that_got_a_random_state_says_so(write):
    source = "import cirq\ndef faint(circuit, *, context=None):\n"
    source += "    return circuit + cirq.rx(0.01)(min(circuit.all_qubits()))\n"
    source += "def from_zeros(circuit, *, context=None): return faint(circuit)\n"
    settings = Settings(passes=[write("faint.py", source + "from_zeros.assumes_zeros = True")])
    catalogue, _ = catalogue_of("cirq", settings.passes)
    trials = Trials(catalogue, ["pass:faint", "pass:from_zeros"], load_tester("cirq").attempt, 1)
    said = {
        trial.route: describe_trial("cirq", trial, made, settings)["observed"]
        for trial, made in trials.of_given(structured(read(BELL)))
    }
    assert said["pass:faint"].startswith("On a random input state: ")
    assert said["pass:from_zeros"].startswith("Its final state is off by")


def test_globs_choose_routes_in_any_case_and_by_branch():
    every = routes_of("cirq", Settings())
    chosen = every.chosen("cirq", ("PASS:eject_*", "cirq/imported", "qiskit/*"))
    assert [*chosen.whole, *chosen.compiling] == [
        "imported",
        "pass:eject_phased_paulis",
        "pass:eject_z",
    ]


def test_a_search_that_was_done_is_not_done_again(tmp_path, monkeypatch):
    text = 'OPENQASM 3.0; include "stdgates.inc"; qubit[3] q; negctrl @ swap q[0], q[1], q[2];'
    search = Search("qiskit", ["method:statevector", "qpy"], StandaloneProgram(text, NOISELESS))
    kept = Checkpoints(BeamStorage(), str(tmp_path), (str(tmp_path),), "salt")
    dispatch = Dispatch(Settings(), BeamStorage(), kept)
    first = search_compiler(search, dispatch)
    assert [len(each.findings) for each in first] == [1, 0]
    monkeypatch.delattr(Dispatch, "call")
    assert search_compiler(search, dispatch) == first


def finding(name, features, *aliases):
    fields = {"route": "pass:A", "kind": "wrong_result", "routes": [name], "programs": [name]}
    return fields | {"id": name, "features": features, "aliases": list(aliases)}


def test_a_fault_that_is_reached_by_a_longer_way_joins_the_plain_one():
    listed = [finding("a", ["crx"], "b"), finding("b", ["h"], "old"), finding("c", ["crx", "if"])]
    (joined,) = absorb_aliases(listed)
    assert (joined["id"], joined["aliases"], joined["routes"]) == ("a", ["b", "c", "old"], [*"abc"])


def test_a_merged_finding_shows_what_its_pass_gets_wrong_alone():
    texts = {"qasm": "", "python": ""}
    alone = finding("a", ["rx", "global phase"]) | texts | {"gates": 2}
    within = finding("a", ["ccx", "global phase", "after other passes"]) | texts | {"gates": 1}
    assert merge_findings([within, alone])["features"] == ["rx", "global phase"]


def test_faults_that_share_only_common_features_stay_apart():
    listed = [finding("a", ["open control"]), finding("b", ["swap", "open control"])]
    assert absorb_aliases(listed) == listed


def test_a_loop_in_compiled_code_ends_its_process_soon():
    code = "import hashlib\nfrom quantum_transforms.branches.compilers.time_limit import *\n"
    code += "with time_limit(0.05): hashlib.pbkdf2_hmac('sha256', b'', b'', 10**9)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGVTALRM
