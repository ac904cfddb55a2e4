"""Families whose structure gives their answer, and gives an optimiser something to get wrong."""

from math import pi
from random import Random

from quantum_transforms.cases.families.drafts import (
    INVERTIBLE,
    Draft,
    drafted,
    flips,
    inverse,
    random_bits,
    random_gates,
)
from quantum_transforms.circuit.gates import on
from quantum_transforms.circuit.model import Clause, Measure, Operation, Reset

_DIAGONAL = ("z", "s", "t", "rz", "p", "cz", "cp", "crz", "rzz")


def mirror(random: Random, _number: int) -> Draft:
    """A circuit and then its inverse."""
    size = random.randint(2, 6)
    start = random_bits(random, size)
    half = random_gates(random, size, random.randint(5, 15), ["h", *random.sample(INVERTIBLE, 5)])
    return drafted(size, [*flips(start), *half, *inverse(half)], {start: 1})


def echo(random: Random, _number: int) -> Draft:
    """Phases that a flip of every qubit undoes, and on some qubits a half turn that it keeps."""
    size = random.randint(1, 4)
    marked, everyone = random_bits(random, size), range(size)
    spread, flip = [on("h", q) for q in everyone], [on("x", q) for q in everyone]
    drift = random_gates(random, size, random.randint(2, 6), ("rz", "p", "s", "t"))
    kept = [on("z", qubit) for qubit in everyone if marked[qubit] == "1"]
    return drafted(size, [*spread, *drift, *flip, *drift, *kept, *spread], {marked: 1})


def commutation(random: Random, _number: int) -> Draft:
    """Gates that all commute, undone in another order."""
    size = random.randint(2, 5)
    start, spread = random_bits(random, size), [on("h", qubit) for qubit in range(size)]
    chain = random_gates(random, size, random.randint(4, 10), random.sample(_DIAGONAL, 3))
    undone = random.sample(inverse(chain), len(chain))
    return drafted(size, [*flips(start), *spread, *chain, *undone, *spread], {start: 1})


def parity(random: Random, _number: int) -> Draft:
    """A fan-out to a cat state, phases that add up to a number of half turns, and a fan-in."""
    size = random.randint(3, 8)
    fan = [on("cx", random.randrange(qubit), qubit) for qubit in range(1, size)]
    angles, half_turns = [random.uniform(-3, 3) for _ in range(size - 1)], random.randint(0, 3)
    angles.append(half_turns * pi - sum(angles))
    phases = [on(random.choice(("rz", "p")), q, angle=angle) for q, angle in enumerate(angles)]
    gates = [on("h", 0), *fan, *phases, *inverse(fan), on("h", 0)]
    return drafted(size, gates, {f"{half_turns % 2}{'0' * (size - 1)}": 1})


def reuse(random: Random, _number: int) -> Draft:
    """Qubits that are measured, reset and used again, in states that a few bits can follow."""
    size, width = random.randint(2, 3), random.randint(2, 4)
    qubits, memory = [0] * size, [0] * width
    kinds = ["x", "x", "cx", "measure", *random.sample(["reset", "measure", "if", "scramble"], 2)]
    operations: list[Operation] = []
    for kind in [*random.choices(kinds, k=random.randint(5, 10)), "measure"]:
        (qubit, other), clbit = random.sample(range(size), 2), random.randrange(width)
        if kind == "measure":
            operations.append(Measure(qubit, clbit))
            memory[clbit] = qubits[qubit]
        elif kind in ("reset", "scramble"):
            if kind == "scramble":
                operations.append(on("h", qubit))
            operations.append(Reset(qubit))
            qubits[qubit] = 0
        elif kind == "cx":
            operations.append(on("cx", other, qubit))
            qubits[qubit] ^= qubits[other]
        else:
            clause = Clause((clbit,), random.randint(0, 1))
            condition = (clause,) if kind == "if" else ()
            operations.append(on("x", qubit)._replace(condition=condition))
            qubits[qubit] ^= all(memory[clbit] == clause.value for clause in condition)
    final = [Measure(qubit, width + qubit) for qubit in range(size)]
    known = {"".join(map(str, memory + qubits)): 1.0}
    return drafted(size, operations + final, known, width + size)
