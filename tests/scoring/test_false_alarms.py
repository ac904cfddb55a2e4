"""Correct programs pass, and equivalent mutants live, whatever the seed."""

import pytest

from quantum_transforms import Settings
from quantum_transforms.cases.case import Case
from quantum_transforms.cases.row import parse_row
from quantum_transforms.circuit.source import Source
from quantum_transforms.scoring.jobs import answer_rows
from quantum_transforms.scoring.judging import judge_variants
from quantum_transforms.scoring.preparation import prepare
from quantum_transforms.scoring.scores import score
from tests.support import reference
from tests.support.branches import Sampler
from tests.support.circuits import CASES, ghz


@pytest.mark.parametrize(
    "given",
    ["110", ghz(3), (CASES / "teleportation.qasm").read_text()],
    ids=["grover", "ghz", "teleportation"],
)
def test_no_false_alarm_across_200_seeds(given):
    """With the real frameworks, and beside them a branch that can only sample."""
    is_program = "OPENQASM" in given
    row = parse_row(
        {"circuit.path": "p"}
        if is_program
        else {"grover.marked_state": given, "test.expected": given}
    )
    case = Case((row,), Source("p", given) if is_program else None)
    equivalents, truth = 0, {}
    for seed in range(200):
        settings = Settings(
            seed=seed, branches=["qiskit", "cirq", "qrisp", Sampler], mutants_per_row=12, alpha=0.2
        )
        (prepared,) = prepare(case, settings)
        replies = {
            name: {0: answer_rows([row], name, prepared.programs.get(name), settings)[0]}
            for name in settings.specs
        }
        assert judge_variants(prepared, [0], replies, None, settings)[0].kind == "PASS"
        target = prepared.target(settings)
        mutants = target.mutants()
        edits = list(mutants.with_keys(prepared.selection.keys))
        for edit, flags in zip(edits, score(edits, target, settings).flags, strict=True):
            for each in {None, edit} - truth.keys():
                truth[each] = reference.distribution(
                    each.apply(mutants.circuit) if each else mutants.circuit
                )
            if reference.distance(truth[edit], truth[None]) < 1e-6:
                equivalents += 1
                assert flags == 0
    assert equivalents > 100
