"""What the families build their programs from."""

from collections.abc import Iterable, Sequence
from math import pi, sqrt
from random import Random
from typing import NamedTuple

from quantum_transforms.circuit.gates import GATES, arity, num_params, on
from quantum_transforms.circuit.model import Circuit, Gate, Operation
from quantum_transforms.circuit.qasm.writer import write_qasm

LIBRARY = tuple(name for name in GATES if arity(name))
"""The gates that OpenQASM 2 has, as Qiskit writes it."""
CLIFFORD_T = ("h", "s", "sdg", "t", "tdg", "x", "y", "z", "sx", "sxdg", "cx", "cy", "cz", "swap")

_INVERSE_NAME = {"s": "sdg", "sdg": "s", "t": "tdg", "tdg": "t", "sx": "sxdg", "sxdg": "sx"}
INVERTIBLE = (
    *CLIFFORD_T,
    "rx",
    "ry",
    "rz",
    "p",
    "cp",
    "crx",
    "cry",
    "crz",
    "ch",
    "rxx",
    "rzz",
    "ccx",
    "cswap",
)


class Draft(NamedTuple):
    qasm: str
    known: dict[str, float] | None = None
    noise: dict[str, str | float] = {}  # noqa: RUF012


def drafted(
    size: int,
    operations: Iterable[Operation],
    known: dict[str, float] | None = None,
    clbits: int = 0,
) -> Draft:
    return Draft(write_qasm(Circuit.build(size, clbits, operations), define_gates=False), known)


def negative_angle(random: Random) -> float:
    return -sqrt(random.uniform(1, 8))


def large_angle(random: Random) -> float:
    return random.choice((-1, 1)) * (2 * pi * random.randint(1, 9) + sqrt(random.uniform(1, 8)))


def special_angle(random: Random) -> float:
    """Where frameworks take short cuts: at and near the multiples of a quarter turn."""
    return random.randint(-8, 8) * pi / 2 + random.choice((0, 0, 0, 1e-9, -1e-2))


def any_angle(random: Random) -> float:
    kinds = (negative_angle, large_angle, special_angle, lambda _: random.uniform(0, 2 * pi))
    return random.choice(kinds)(random)


def random_gates(random: Random, size: int, count: int, names: Sequence[str]) -> list[Gate]:
    fitting = [name for name in names if (arity(name) or 0) <= size] or ["h"]
    return [
        Gate(
            name,
            tuple(random.sample(range(size), arity(name) or 0)),
            tuple(any_angle(random) for _ in range(num_params(name))),
        )
        for name in random.choices(fitting, k=count)
    ]


def generic_layer(random: Random, size: int) -> list[Gate]:
    """Rotations about two axes, between which any lost phase shows."""
    return [
        on(axis, qubit, angle=round(random.uniform(0.7, 2.3), 3))
        for qubit in range(size)
        for axis in ("ry", "rx")
    ]


def inverse(gates: Sequence[Gate]) -> list[Gate]:
    """Of gates that are `INVERTIBLE`."""
    return [
        Gate(_INVERSE_NAME.get(name, name), qubits, tuple(-angle for angle in params))
        for name, qubits, params, _ in reversed(gates)
    ]


def random_bits(random: Random, size: int) -> str:
    return "".join(random.choices("01", k=size))


def flips(bits: str, first: int = 0) -> list[Gate]:
    return [on("x", qubit) for qubit, bit in enumerate(bits, first) if bit == "1"]
