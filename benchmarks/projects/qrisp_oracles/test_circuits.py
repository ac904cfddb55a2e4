import pytest
from circuits import copy_if, ghz, increment
from qrisp import QuantumFloat


def holding(size, value):
    number = QuantumFloat(size)
    number[:] = value
    return number


def test_ghz():
    assert ghz(3).get_measurement() == pytest.approx({0: 0.5, 7: 0.5})


@pytest.mark.parametrize("value", [0, 3, 5, 7])
def test_one_is_added(value):
    number = holding(3, value)
    increment(number)
    assert number.get_measurement() == {(value + 1) % 8: 1.0}


@pytest.mark.parametrize("flag", [0, 1])
def test_the_copy_is_made_only_if_asked(flag):
    target = QuantumFloat(2)
    copy_if(holding(1, flag), holding(2, 3), target)
    assert target.get_measurement() == {3 * flag: 1.0}
