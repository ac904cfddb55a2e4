"""Families that test gates: one at a time, at random, and under noise."""

from itertools import permutations
from random import Random

from quantum_transforms.cases.families.drafts import (
    CLIFFORD_T,
    LIBRARY,
    Draft,
    any_angle,
    drafted,
    generic_layer,
    large_angle,
    negative_angle,
    random_gates,
    special_angle,
)
from quantum_transforms.circuit.gates import arity, num_params, on
from quantum_transforms.circuit.model import Gate, Measure
from quantum_transforms.circuit.noise import RATES_OF_MODEL

_ANGLES = (negative_angle, large_angle, special_angle, any_angle, any_angle)


def conformance(random: Random, number: int) -> Draft:
    """Each gate in turn, in an interferometer; each round takes other operands and angles."""
    turn, index = divmod(number, len(LIBRARY))
    name = LIBRARY[index]
    size = arity(name) or 0
    orders = list(permutations(range(size)))
    angles = tuple(_ANGLES[turn % len(_ANGLES)](random) for _ in range(num_params(name)))
    gate = Gate(name, orders[-turn % len(orders)], angles)
    return drafted(size, [*generic_layer(random, size), gate, *generic_layer(random, size)])


def clifford_t(random: Random, _number: int) -> Draft:
    size = random.randint(2, 6)
    return drafted(size, random_gates(random, size, random.randint(10, 40), CLIFFORD_T))


def universal(random: Random, number: int) -> Draft:
    """A few kinds of gate in each program, so that one that is refused does not hide the rest."""
    size = random.randint(11, 13) if number % 6 == 5 else random.randint(2, 5)
    gates = random_gates(random, size, random.randint(6, 20), random.sample(LIBRARY, 4))
    measured = random.sample(range(size), size if size > 5 else random.randint(1, size))
    readout = [Measure(qubit, clbit) for clbit, qubit in enumerate(measured)]
    return drafted(size, [*generic_layer(random, size), *gates, *readout], clbits=len(measured))


def noise(random: Random, number: int) -> Draft:
    """Errors that are certain, with a certain outcome; and each model at a strength that shows."""
    size = random.randint(1, 3)
    if number % 2:
        model = list(RATES_OF_MODEL)[1:][number // 2 % (len(RATES_OF_MODEL) - 1)]
        rates = {"t1": 2.0, "t2": 1.5, "time_1q": 0.3, "time_2q": 0.7}
        columns = {
            f"sim.{rate}": rates.get(rate, round(random.uniform(0.1, 0.4), 2))
            for rate in RATES_OF_MODEL[model]
        }
        gates = [on("x", 0), *random_gates(random, size, 5, ("h", "x", "ry", "cx"))]
        return drafted(size, gates)._replace(noise={"sim.noise_model": model, **columns})
    gates, bits = random_gates(random, size, 6, ("x", "z", "id", "cx")), [0] * size
    for gate in gates:
        bits[gate.qubits[-1]] ^= gate.name == "x" or (gate.name == "cx" and bits[gate.qubits[0]])
        for qubit in gate.qubits:
            bits[qubit] ^= 1
    certain: dict[str, str | float] = {
        "sim.noise_model": "bit_flip",
        "sim.error_1q": 1,
        "sim.error_2q": 1,
    }
    return drafted(size, gates, {"".join(map(str, bits)): 1})._replace(noise=certain)
