"""Small algorithms with known answers."""

from math import asin, pi, sin
from random import Random

from quantum_transforms.cases.families.drafts import Draft, drafted, flips, inverse, random_bits
from quantum_transforms.circuit.gates import on
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.model import Clause, Gate, Measure, Operation


def _grover(random: Random) -> Draft:
    size, iterations = random.randint(2, 4), random.randint(1, 2)
    marked = random_bits(random, size)
    chance = sin((2 * iterations + 1) * asin(2 ** (-size / 2))) ** 2
    known = {f"{number:0{size}b}": (1 - chance) / (2**size - 1) for number in range(2**size)}
    return drafted(
        size, Grover(marked, iterations).textbook_circuit().gates, known | {marked: chance}
    )


def _fourier(size: int) -> list[Gate]:
    """With qubit 0 as the highest bit."""
    gates = []
    for target in range(size):
        gates.append(on("h", target))
        gates += [
            on("cp", q, target, angle=pi / 2 ** (q - target)) for q in range(target + 1, size)
        ]
    return gates + [on("swap", qubit, size - 1 - qubit) for qubit in range(size // 2)]


def _qft(random: Random) -> Draft:
    """The transform of a number, whose phases are then taken off one qubit at a time."""
    size = random.randint(2, 6)
    bits = random_bits(random, size)
    turns = [on("p", q, angle=-2 * pi * int(bits, 2) / 2 ** (q + 1)) for q in range(size)]
    readout = [on("h", qubit) for qubit in range(size)]
    return drafted(size, [*flips(bits), *_fourier(size), *turns, *readout], {"0" * size: 1})


def _phase_estimation(random: Random) -> Draft:
    size = random.randint(2, 5)
    bits, name = random_bits(random, size), random.choice(("cp", "cu1"))
    gates = [on("x", size), *(on("h", qubit) for qubit in range(size))]
    gates += [on(name, q, size, angle=2 * pi * int(bits, 2) / 2 ** (q + 1)) for q in range(size)]
    return drafted(size + 1, gates + inverse(_fourier(size)), {bits + "1": 1})


def _adder(random: Random) -> Draft:
    """Cuccaro's ripple-carry adder on a carry, a, b and an overflow, each lowest bit first."""
    size = random.randint(1, 3)
    a, b = random_bits(random, size), random_bits(random, size)
    up, down = [], list[Gate]()
    for place in range(size):
        carry, x, y = place, 1 + place, 1 + size + place
        up += [on("cx", x, y), on("cx", x, carry), on("ccx", carry, y, x)]
        down = [on("ccx", carry, y, x), on("cx", x, carry), on("cx", carry, y), *down]
    total = f"{int(a[::-1], 2) + int(b[::-1], 2):0{size + 1}b}"[::-1]
    gates = [*flips(a + b, first=1), *up, on("cx", size, 2 * size + 1), *down]
    return drafted(2 * size + 2, gates, {f"0{a}{total}": 1})


def _teleportation(random: Random) -> Draft:
    state = [
        on("ry", 0, angle=random.uniform(0.5, 2.5)),
        on("rz", 0, angle=random.uniform(0.5, 2.5)),
    ]
    operations: list[Operation] = [*state, on("h", 1), on("cx", 1, 2), on("cx", 0, 1), on("h", 0)]
    operations += [Measure(0, 0), Measure(1, 1)]
    operations += [Gate(name, (2,), (), (Clause((bit,), 1),)) for name, bit in (("x", 1), ("z", 0))]
    operations += [*(gate._replace(qubits=(2,)) for gate in inverse(state)), Measure(2, 2)]
    return drafted(3, operations, dict.fromkeys(("000", "010", "100", "110"), 0.25), clbits=3)


_ALGORITHMS = (_grover, _qft, _phase_estimation, _adder, _teleportation)


def algorithm(random: Random, number: int) -> Draft:
    return _ALGORITHMS[number % len(_ALGORITHMS)](random)
