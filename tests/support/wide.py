"""Wide programs whose outcomes follow from arithmetic."""

from random import Random

from tests.support.circuits import HEADER


def adder(bits):
    """Cuccaro's: a is the qubits from 1, and b follows. The outcome is a + b, lowest bit first."""
    a, b, carry = range(1, bits + 1), range(bits + 1, 2 * bits + 1), 2 * bits + 1
    triples = list(zip([0, *a], b, a, strict=False))
    up = [f"cx q[{z}],q[{y}]; cx q[{z}],q[{x}]; ccx q[{x}],q[{y}],q[{z}];" for x, y, z in triples]
    down = [f"ccx q[{x}],q[{y}],q[{z}]; cx q[{z}],q[{x}]; cx q[{x}],q[{y}];" for x, y, z in triples]
    read = [f"measure q[{qubit}] -> c[{bit}];" for bit, qubit in enumerate([*b, carry])]
    lines = [*up, f"cx q[{bits}],q[{carry}];", *reversed(down), *read]
    return f"{HEADER}qreg q[{carry + 1}]; creg c[{bits + 1}];\n" + "\n".join(lines)


def sum_of(letters):
    """The adder's outcome on an input of zeros and ones."""
    bits = len(letters) // 2
    total = int(letters[:bits][::-1], 2) + int(letters[bits:][::-1], 2)
    return f"{total:0{bits + 1}b}"[::-1]


def layers(size, depth, *, far=False):
    """Rotations and `cx`, on neighbours or on any pairs."""
    random, lines = Random(size), []
    for layer in range(depth):
        order = random.sample(range(size), size) if far else range(layer % 2, size)
        lines += [f"ry({random.uniform(0.3, 2.8)}) q[{qubit}];" for qubit in range(size)]
        lines += [f"cx q[{x}],q[{y}];" for x, y in zip(order[::2], order[1::2], strict=False)]
    return f"{HEADER}qreg q[{size}];\n" + "\n".join(lines)
