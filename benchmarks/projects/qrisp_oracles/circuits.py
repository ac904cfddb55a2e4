"""A GHZ state, an incrementer and a copy under control, in Qrisp."""

from qrisp import QuantumFloat, control, cx, h, mcx, x


def ghz(size):
    variable = QuantumFloat(size)
    h(variable[0])
    for index in range(1, size):
        cx(variable[index - 1], variable[index])
    return variable


def increment(number):
    for index in reversed(range(1, number.size)):
        mcx(number[:index], number[index])
    x(number[0])


def copy_if(flag, source, target):
    with control(flag[0]):
        for index in range(source.size):
            cx(source[index], target[index])
