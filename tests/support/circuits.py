"""Seeded circuits, and the programs with known distributions in tests/cases/programs."""

import json
from pathlib import Path
from random import Random

from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.gates import GATES, arity, num_params
from quantum_transforms.circuit.model import Circuit, Clause, Gate, Measure, Reset
from quantum_transforms.circuit.noise import RATES_OF_MODEL, Noise
from quantum_transforms.circuit.qasm.reader import read_program
from quantum_transforms.circuit.source import Source
from quantum_transforms.limits import Limits
from quantum_transforms.mutation.gate_mutants import GateMutants
from quantum_transforms.mutation.sites import Sites

CASES = Path(__file__).parents[1] / "cases/programs"
CASE_NAMES = sorted(path.stem for path in CASES.glob("*.qasm"))
HEADER = 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
HEADER3 = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'
CLIFFORD_T = ("h", "s", "sdg", "t", "tdg", "x", "y", "z", "cx", "cz", "swap")


def read(text, limits=None, parameters=None):
    text = text if "OPENQASM" in text else HEADER + text
    return read_program(Source("program.qasm", text), limits or Limits(), parameters)


def parse(text, limits=None, parameters=None):
    return read(text, limits, parameters).circuit


def case(name):
    known = json.loads((CASES / f"{name}.json").read_text())
    return parse((CASES / f"{name}.qasm").read_text()), known


def ghz(size):
    """QMutBench's GHZ program."""
    chain = "".join(f"cx q[{i}],q[{i - 1}];\n" for i in range(size - 1, 0, -1))
    return f"{HEADER}qreg q[{size}];\ncreg c[{size}];\nh q[{size - 1}];\n{chain}measure q -> c;\n"


def random_gate(random, size, names=tuple(GATES)):
    name = random.choice([name for name in names if (arity(name) or 3) <= size])
    qubits = random.sample(range(size), arity(name) or random.randint(3, min(size, 7)))
    return Gate(name, tuple(qubits), tuple(random.uniform(-9, 9) for _ in range(num_params(name))))


def random_circuit(seed, size, length, names=tuple(GATES), measured=None):
    """With partial and crossed measurements, and a bit that is never written."""
    random = Random(seed)
    gates = [random_gate(random, size, names) for _ in range(length)]
    qubits = random.sample(range(size), measured or random.randint(1, size))
    clbits = random.sample(range(len(qubits) + 1), len(qubits))
    return Circuit.build(size, len(qubits) + 1, [*gates, *map(Measure, qubits, clbits)])


def random_dynamic_circuit(seed, size=3, length=12):
    random = Random(seed)
    operations = [Gate("ry", (qubit,), (random.uniform(1, 2),)) for qubit in range(size)]
    for _ in range(length):
        bits = tuple(random.sample(range(3), random.randint(1, 2)))
        clause = Clause(bits, random.randint(0, 2 ** len(bits)), random.random() < 0.7)
        qubit = random.randrange(size)
        plain = [random_gate(random, size)] * 4 + [
            Measure(qubit, random.randrange(3)),
            Reset(qubit),
        ]
        operations.append(
            random.choice(plain)._replace(condition=(clause,) * (random.random() < 0.35))
        )
    return Circuit.build(size, 3, [*operations, Measure(0, 0), Measure(size - 1, 2)])


def in_interferometer(name, seed):
    """The gate between two layers of generic rotations, so that any lost phase shows."""
    random, size = Random(seed), arity(name) or 8
    first, second = (
        [
            Gate("u3", (qubit,), tuple(random.uniform(0.6, 2.4) for _ in range(3)))
            for qubit in range(size)
        ]
        for _ in range(2)
    )
    angles = tuple(random.choice((-1, 1)) * random.uniform(1, 12) for _ in range(num_params(name)))
    gate = Gate(name, tuple(random.sample(range(size), size)), angles)
    return Circuit.build(size, 0, [*first, gate, *second])


STRONG_NOISE = [Noise(model, 0.1, 0.2, 0.15, 3, 2, 0.4, 0.9) for model in list(RATES_OF_MODEL)[1:]]


def gate_mutants(circuit, seed):
    return GateMutants(Sites(circuit), seed, Case(()))
