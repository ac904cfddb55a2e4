"""No element grows with a suite's distributions, and no verdict changes for that."""

import pickle
from math import cos, prod

import pytest

from quantum_transforms import Settings
from quantum_transforms.records import batch as batches
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.stages import branching
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.stages.expanding import expand_case
from quantum_transforms.stages.judging import judge_case
from quantum_transforms.stages.reading import load_cases
from quantum_transforms.store.checkpoints import Checkpoints

STORAGE = BeamStorage()


def suite(write, qubits, rows):
    turns = "".join(f"ry({0.7 + 0.05 * i}) q[{i}]; " for i in range(qubits))
    text = f'OPENQASM 2.0; include "qelib1.inc"; qreg q[{qubits}]; {turns} cx q[0], q[1];'
    inputs = ",".join(map(str, range(qubits)))
    shared = {"circuit.path": str(write("p.qasm", text)), "circuit.inputs": inputs}
    return [shared | {"test.input": f"{number:0{qubits}b}"} for number in range(rows)]


def elements(rows, settings, scratch=None):
    """What travels to the join, and from the judge."""
    kept = scratch and Checkpoints(STORAGE, str(scratch), (), "salt", str(scratch))
    dispatch = Dispatch(settings, STORAGE, kept)
    (case,) = load_cases(STORAGE, settings, rows=rows)
    (prepared,) = expand_case(case, dispatch)
    replies = {name: branching.run_branch(prepared, name, dispatch) for name in settings.specs}
    return (prepared, replies), list(judge_case(prepared, replies, dispatch))


def records(judged):
    return [r for each in judged if isinstance(each, batches.Batch) for r in each.records()]


def test_eight_rows_of_18_qubits_make_no_large_element(write, tmp_path):
    settings = Settings(branches="model,twin", operators="none")
    joined, judged = elements(suite(write, 18, 8), settings, tmp_path)
    assert max(len(pickle.dumps(each)) for each in (joined, *judged)) < 25 * 2**20
    assert [each.status for each in records(judged)] == ["control"] * 8
    # All 18 qubits are at 0 with the product of the squared cosines of half their angles.
    assert records(judged)[0].verdict.branches[0].probabilities["0" * 18] == pytest.approx(
        prod(cos(0.35 + 0.025 * i) ** 2 for i in range(18)), abs=1e-11
    )


@pytest.mark.parametrize("has_scratch", [True, False])
@pytest.mark.parametrize("branches", ["model,sampler", "model,twin,reverses"])
def test_spilled_answers_give_the_same_verdicts(
    write, tmp_path, monkeypatch, branches, has_scratch
):
    settings = Settings(branches=branches, operators="gate.remove,shots.shrink")
    rows = [row | {"grover.shots": 512} for row in suite(write, 4, 5)]
    _, whole = elements(rows, settings)
    monkeypatch.setattr(branching, "MOST_BYTES_OF_ANSWERS", 3000)
    monkeypatch.setattr(branching, "_MOST_VARIANTS_IN_A_BATCH", 2)
    monkeypatch.setattr(batches, "_MOST_BYTES_OF_RECORDS", 1000)
    (_, replies), spilled = elements(rows, settings, tmp_path if has_scratch else None)
    assert {bool(each.spilled_as) for each in replies["model"]} == {True, False}
    assert (records(spilled), spilled[-1]) == (records(whole), whole[-1])
    assert len(spilled) > len(whole)
