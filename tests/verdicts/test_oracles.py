"""Each oracle reads the checks that it should, and a new one needs no other change."""

from quantum_transforms.cases.case import Case
from quantum_transforms.cases.row import parse_row
from quantum_transforms.circuit.source import Source
from quantum_transforms.scoring.gate_records import scored_batch
from quantum_transforms.scoring.preparation import prepare
from quantum_transforms.scoring.scores import score
from quantum_transforms.scoring.slices import SlicePlan, slices_of
from quantum_transforms.settings import Settings
from quantum_transforms.stats.comparisons import (
    DIFFERS,
    FAILS_ASSERTION,
    MISFITS,
    OTHER_TOP,
    SHOWS_RULED_OUT,
    Comparisons,
)
from quantum_transforms.verdicts.oracles.protocol import Oracle
from quantum_transforms.verdicts.oracles.table import ORACLES, killing_oracles, oracle_names
from quantum_transforms.verdicts.status import Reason, Status, VerdictKind
from quantum_transforms.verdicts.verdict import Verdict
from tests.support.circuits import HEADER


def comparisons(*flags):
    found = Comparisons.empty(len(flags))
    found.flags[:] = flags
    return found


def test_each_check_kills_for_its_oracle():
    found = comparisons(0, DIFFERS, MISFITS, SHOWS_RULED_OUT, OTHER_TOP | FAILS_ASSERTION)
    assert list(map(oracle_names, killing_oracles(found))) == [
        (),
        ("exact",),
        ("distribution",),
        ("distribution",),
        ("top", "expected"),
    ]


class FarOracle(Oracle):
    measures, killed, spared = "how far a mutant is", "it is far from the {reference}", "it is near"

    def kills(self, found):
        return found.distances > 0.3


def test_a_new_oracle_is_one_entry_of_the_table(monkeypatch):
    """Without `ry(1)` the distance is sin(0.5)^2 = 0.23, and without `x` it is 1."""
    monkeypatch.setitem(ORACLES, "far", FarOracle())
    settings = Settings(operators="gate.remove").model_copy(update={"oracle": "far"})
    source = Source("p", HEADER + "qreg q[2]; ry(1) q[0]; x q[1];")
    (prepared,) = prepare(
        Case((parse_row({"circuit.path": "p", "test.case_id": "a"}),), source), settings
    )
    passed = Verdict(VerdictKind.PASS, Status.CONTROL, "")
    (slice_,) = slices_of(prepared, [passed], SlicePlan.unscored(prepared, settings), settings)
    changes = slice_.changes()
    near, far = scored_batch(
        slice_, changes, score(changes, slice_.target, settings), settings
    ).records()
    assert (near.status, near.verdict.reason) == (Status.SURVIVED, Reason.WEAK_ASSERTION)
    assert far.verdict.message == "Killed: it is far from the control."
    assert far.verdict.oracles == ("distribution", "top", "exact", "far")
