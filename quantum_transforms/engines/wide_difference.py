"""Compares two operations that differ on too many wires for NumPy, on the wide engines.

It runs the one and then the inverse of the other. If they are the same, that gives the input back.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import pi
from random import Random
from typing import NamedTuple

import numpy as np

from quantum_transforms.circuit.gates import target_matrix
from quantum_transforms.circuit.model import Gate
from quantum_transforms.circuit.trace import Step, Wire
from quantum_transforms.circuit.two_level import Controlled, controlled_matrices, inverse_of
from quantum_transforms.engines.mps.engine import run_mps
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.stabilizer.engine import StabilizerEngine
from quantum_transforms.engines.wide.lowered import StaticCircuit
from quantum_transforms.engines.wide.steps import StepList
from quantum_transforms.stats.histogram import SAME
from quantum_transforms.stats.outcomes import Outcomes

_ROUNDING, _MOST_ERROR = 1e-11, 2e-8
"""What a matrix product state is off by: as a rule, and at most."""
_MOST_PRODUCTS = 5e8
_BASIS_PROBES = 4


class Return(NamedTuple):
    """What comes back of the inputs."""

    is_whole: bool | None
    """Whether every input does, but for one phase. None if that could not be decided."""
    amplitude: complex | None = None
    """Of one input, where that says all: there is no other, or all come back whole."""
    rest: float = 0
    """The norm of what does not come back of that input."""


def mirror(old: Sequence[Step], new: Sequence[Step], free: Sequence[Wire] | None) -> Return:
    """The wires that are not `free` start from zero."""
    wires = list(dict.fromkeys(wire for step in (*old, *new) for wire in step.wires))
    number_of, size = {wire: number for number, wire in enumerate(wires)}, len(wires)
    there, back = (controlled_matrices(each, number_of) for each in (new, old))
    body, opened = there + inverse_of(back), set(wires if free is None else free)
    inputs = [number for wire, number in number_of.items() if wire in opened]
    is_whole = None
    with suppress(CannotSimulateError):
        # An input that is entangled with a spare wire stands for all, and here that is exact.
        pairs = [_on("h", size + n) for n in range(len(inputs))]
        pairs += [_on("x", wire, size + n) for n, wire in enumerate(inputs)]
        found = StabilizerEngine.simulate_static(_there_and_back(pairs, body, size + len(inputs)))
        is_whole = found.probability("0" * found.width) == 1
    if is_whole is False and inputs:
        return Return(False)
    for preparation, least_amplitude in _probes(inputs):
        with suppress(CannotSimulateError):
            final = run_mps(_there_and_back(preparation, body, size), _MOST_PRODUCTS).distribution
            amplitude, rest = final.split_at_zeros()
            if rest > _MOST_ERROR:
                return Return(False, None if inputs else amplitude, rest)
            if is_whole or rest + _ROUNDING < SAME * least_amplitude:
                return Return(True, amplitude)
    return Return(is_whole)


def _probes(inputs: Sequence[int]) -> Iterator[tuple[list[Controlled], float]]:
    """Each with the least amplitude that a basis input has in it.

    Random phases show almost any difference. Basis states keep arithmetic unentangled.
    """
    random = Random(0)
    spread = [_on("u2", wire, angles=(random.uniform(0, 2 * pi), 0.0)) for wire in inputs]
    yield spread, 0.5 ** (len(inputs) / 2)
    for share in np.linspace(1, 0, _BASIS_PROBES if inputs else 0):
        yield [_on("x", wire) for wire in inputs if random.random() < share], 0


def _on(name: str, target: int, *controls: int, angles: tuple[float, ...] = ()) -> Controlled:
    return Controlled(target, controls, np.reshape(target_matrix(Gate(name, (0,), angles)), (2, 2)))


def _there_and_back(
    preparation: list[Controlled], body: list[Controlled], size: int
) -> StaticCircuit:
    parts = preparation + body + inverse_of(preparation)
    steps = StepList(
        np.array([part.target for part in parts], np.int64),
        np.cumsum([0, *(len(part.controls) for part in parts)]),
        np.array([wire for part in parts for wire in part.controls], np.int64),
        np.array([part.matrix for part in parts], complex).reshape(-1, 4),
    )
    return StaticCircuit(steps, Outcomes.of(range(size), size), range(size))
