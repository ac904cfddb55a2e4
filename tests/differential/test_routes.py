"""Trying routes and shrinking what they get wrong, with no pipeline."""

from math import cos, sin

import pytest

from quantum_transforms import Settings
from quantum_transforms.branches.routes import TRANSLATED, RouteKind
from quantum_transforms.circuit.noise import NOISELESS
from quantum_transforms.differential.examining import Fault, RawFinding
from quantum_transforms.differential.features import error_pattern
from quantum_transforms.differential.probing import StandaloneProgram, try_routes
from quantum_transforms.differential.shrinking import Shrinker
from quantum_transforms.records.finding import FaultKind
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.stages.dispatch import Dispatch


@pytest.fixture
def settings():
    return Settings(branches="model,drops_phases")


def program(body):
    return StandaloneProgram(f'OPENQASM 2.0;\ninclude "qelib1.inc";\n{body}\n', NOISELESS)


def test_a_route_is_wrong_by_the_distance_that_its_fault_makes(settings):
    kickback = program("qreg q[2]; x q[1]; h q[0]; cu1(0.8) q[0],q[1]; h q[0];")
    (right,) = try_routes([TRANSLATED], "model", kickback, settings)
    (wrong,) = try_routes([TRANSLATED], "drops_phases", kickback, settings)
    assert right.fault is None
    assert right.answer.histogram.probability("01") == pytest.approx(cos(0.4) ** 2)
    assert (wrong.fault, wrong.distance) == (FaultKind.WRONG_RESULT, pytest.approx(sin(0.4) ** 2))


def test_a_fault_that_changes_no_outcome_is_no_finding(settings):
    unseen = program("qreg q[2]; h q; cu1(0.8) q[0],q[1];")
    (outcome,) = try_routes([TRANSLATED], "drops_phases", unseen, settings)
    assert outcome.fault is None


def test_shrinking_keeps_the_gate_at_fault_and_drops_the_rest(settings):
    padded = program(
        "gate kick(t) a, b { cu1(t) a, b; } qreg q[4]; h q[2]; cx q[2],q[3]; t q[3]; x q[1]; "
        "h q[0]; kick(pi/2) q[0],q[1]; h q[0]; ry(0.3) q[2];"
    )
    fault = Fault("drops_phases", TRANSLATED, RouteKind.SIMULATOR, FaultKind.WRONG_RESULT, "")
    shrinker = Shrinker(RawFinding(fault, padded, ()), Dispatch(settings, BeamStorage()))
    shrinker.shrink()
    assert sorted(gate.name for gate in shrinker.circuit().gates) == ["cu1", "h", "h", "x"]
    assert (shrinker.circuit().num_qubits, shrinker.features()) == (2, ["cu1"])


def test_errors_are_the_same_if_only_their_numbers_and_places_differ():
    first = error_pattern("qubit 3 is out of range at line 7")
    assert first == error_pattern("qubit 12 is out of range at line 40")
    assert error_pattern("no gate u2") != error_pattern("no gate u3")
