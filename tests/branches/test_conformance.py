"""The public assertion passes every branch that we ship, and fails the faulty ones."""

import pytest

from quantum_transforms import assert_branch_conforms
from tests.support.needs import clifft_branch


@pytest.mark.parametrize(
    ("name", "abstains_from"), [("qiskit", set()), ("cirq", set()), ("qrisp", {"noise"})]
)
def test_the_default_branches_conform(name, abstains_from):
    assert {label.partition("-")[0] for label in assert_branch_conforms(name)} == abstains_from


@pytest.mark.parametrize(("name", "too_wide"), [("pytket", {"universal"}), ("pennylane", set())])
def test_the_optional_compilers_conform(name, too_wide):
    abstained = {label.partition("-")[0] for label in assert_branch_conforms(name)}
    assert abstained == {"noise", *too_wide}


def test_netqmpi_conforms():
    abstained = assert_branch_conforms("netqmpi", shots=1000)
    assert {label.partition("-")[0] for label in abstained} == {"noise", "reuse", "algorithms"}


def test_clifft_conforms_from_its_own_environment():
    abstained = assert_branch_conforms(clifft_branch())
    assert {label.partition("-")[0] for label in abstained} == {"noise"}


@pytest.mark.parametrize("name", ["drops_phases", "reverses", "wrong_sign"])
def test_a_faulty_branch_does_not(name):
    with pytest.raises(AssertionError, match=f"{name} is wrong on conformance-"):
        assert_branch_conforms(name)
