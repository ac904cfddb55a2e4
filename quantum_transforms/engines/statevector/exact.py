"""The exact distribution of any circuit, in double precision.

Each mid-circuit measurement splits the state into one path for each result. The adapters and the
sweep defer measurements instead, so each method checks the other.
"""

from collections import defaultdict
from itertools import groupby
from math import inf

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.circuit.compaction import compact
from quantum_transforms.circuit.model import (
    Circuit,
    Condition,
    Measure,
    Operation,
    Reset,
    condition_of,
)
from quantum_transforms.engines.cost import Cost
from quantum_transforms.engines.protocol import CannotSimulateError, CircuitEngine
from quantum_transforms.engines.statevector.fusion import evolve, plan_passes
from quantum_transforms.engines.statevector.state import pack, unpack
from quantum_transforms.engines.statevector.steps import Steps, lower
from quantum_transforms.kernels.simd import LANE_BITS, LANES
from quantum_transforms.stats.histogram import Histogram, code_type

MOST_MIXED_WIRES = 11
"""A density matrix of this many qubits is as large as a state of 22."""

_MOST_AMPLITUDES = 2**23
_MOST_PATHS = 2**14
_NEGLIGIBLE = 1e-24


class ExactEngine(CircuitEngine):
    """For circuits that measure too often for the sweep, and mutants that are no single edit."""

    name = "exact"

    @classmethod
    def simulate(cls, circuit: Circuit) -> Histogram:
        return exact_distribution(circuit)

    def _simulate_control(self) -> Histogram:
        distribution, self._seconds = _run(self.tested.as_run(None), self.tested.seconds_to_beat)
        return distribution

    def cost(self) -> Cost:
        return Cost(self._seconds, self.tested.cost_of_a_verdict + self._seconds)


def exact_distribution(circuit: Circuit) -> Histogram:
    """Raises `CannotSimulateError` for noise on many qubits, or for too many paths."""
    return _run(circuit, inf)[0]


def _run(circuit: Circuit, most_seconds: float) -> tuple[Histogram, float]:
    """Also gives a guess at the time that it takes."""
    circuit = compact(circuit).circuit
    paths, seconds = _Paths(circuit), 1e-3
    body = circuit.operations[: circuit.body_length]
    for (collapses, condition), group in groupby(body, _kind):
        run = list(group)
        on_paths = len(paths.memories) * 5e-5 * collapses + paths.states.size * 1e-9
        if (seconds := seconds + len(run) * (2e-5 + on_paths)) > most_seconds:
            raise CannotSimulateError("it would be slow")
        if collapses:
            for operation in run:
                assert isinstance(operation, Measure | Reset)
                paths.collapse(operation)
        else:
            paths.apply(run, condition)
    final = circuit.operations[circuit.body_length :]
    bits = paths.read([operation for operation in final if isinstance(operation, Measure)])
    return bits.through(circuit.outputs), seconds


def _kind(operation: Operation) -> tuple[bool, Condition]:
    return isinstance(operation, Measure | Reset), condition_of(operation)


def _holds(condition: Condition, memory: int) -> bool:
    return all(clause.holds(memory) for clause in condition)


def _with_bit(memory: int, clbit: int, bit: int) -> int:
    return memory & ~(1 << clbit) | bit << clbit


class _Paths:
    """For each path, its classical memory and its state, whose norm carries its probability."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.mixed = circuit.is_noisy
        if self.mixed and circuit.num_qubits > MOST_MIXED_WIRES:
            raise CannotSimulateError(f"noise on more than {MOST_MIXED_WIRES} qubits")
        self.span = 2 if self.mixed else 1
        self.num_wires = max(LANE_BITS, self.span * circuit.num_qubits)
        self.memories = [0]
        self.states = np.zeros((1, 2**self.num_wires), complex)
        self.states[0, 0] = 1

    def apply(self, operations: list[Operation], condition: Condition) -> None:
        chosen = [path for path, memory in enumerate(self.memories) if _holds(condition, memory)]
        steps = lower(operations, self.mixed)
        if not chosen or not steps:
            return
        # The paths lie one after another, like the values of further wires that no gate touches.
        rows = len(chosen) * self.states.shape[1] // LANES
        padded = np.zeros((1 << (len(chosen) - 1).bit_length(), self.states.shape[1]), complex)
        padded[: len(chosen)] = self.states[chosen]
        state = pack(padded)
        evolve(state, 1 << (rows - 1).bit_length(), plan_passes(Steps.of(steps), self.num_wires))
        self.states[chosen] = unpack(state).reshape(padded.shape)[: len(chosen)]

    def collapse(self, operation: Measure | Reset) -> None:
        found: list[tuple[int, Array]] = []
        for memory, state in zip(self.memories, self.states, strict=True):
            if not _holds(operation.condition, memory):
                found.append((memory, state))
                continue
            for bit in (0, 1):
                part = self._part(state, operation.qubit, bit, isinstance(operation, Reset))
                if self._probabilities(part).sum() < _NEGLIGIBLE:
                    continue
                if isinstance(operation, Reset):
                    found.append((memory, part))
                    continue
                found.append((_with_bit(memory, operation.clbit, bit), part * (1 - operation.flip)))
                if operation.flip:
                    found.append(
                        (_with_bit(memory, operation.clbit, 1 - bit), part * operation.flip)
                    )
        found = self._merged(found)
        if len(found) > max(1, min(_MOST_PATHS, _MOST_AMPLITUDES >> self.num_wires)):
            raise CannotSimulateError("too many results of mid-circuit measurements and resets")
        self.memories = [memory for memory, _ in found]
        self.states = np.array([state for _, state in found])

    def _part(self, state: Array, qubit: int, bit: int, to_zero: bool) -> Array:
        """The part of `state` in which `qubit` is `bit`."""
        shape = (-1, 2**self.span, 2 ** (self.span * qubit))
        index = bit * (2**self.span - 1)
        part = np.zeros_like(state)
        part.reshape(shape)[:, 0 if to_zero else index] = state.reshape(shape)[:, index]
        return part

    def _merged(self, found: list[tuple[int, Array]]) -> list[tuple[int, Array]]:
        """Joins paths that nothing can tell apart, or a reused qubit would multiply them."""
        by_memory: dict[int, list[Array]] = defaultdict(list)
        for memory, state in found:
            kept = by_memory[memory]
            if kept and self.mixed:
                kept[0] = kept[0] + state
                continue
            # Twins are found among the latest few, or not at all, which only costs memory.
            for index in range(max(0, len(kept) - 4), len(kept)):
                ratio = np.vdot(kept[index], state) / np.vdot(kept[index], kept[index])
                if np.linalg.norm(state - ratio * kept[index]) < 1e-14 * np.linalg.norm(state):
                    kept[index] = kept[index] * np.sqrt(1 + abs(ratio) ** 2)
                    break
            else:
                kept.append(state)
        return [(memory, state) for memory, states in by_memory.items() for state in states]

    def _probabilities(self, state: Array) -> Array:
        size = 2**self.circuit.num_qubits
        if not self.mixed:
            return state[:size].real ** 2 + state[:size].imag ** 2
        return np.maximum(state[diagonal_indices(self.circuit.num_qubits)].real, 0)

    def read(self, final: list[Measure]) -> Histogram:
        width = self.circuit.num_clbits
        last = {measure.clbit: measure for measure in final}
        places = [last[clbit].qubit if clbit in last else None for clbit in range(width)]
        codes, weights = [], []
        for memory, state in zip(self.memories, self.states, strict=True):
            part = Histogram.measured(self._probabilities(state), places)
            kept = (clbit for clbit in range(width) if memory >> clbit & 1 and clbit not in last)
            codes.append(part.codes + sum(1 << (width - 1 - clbit) for clbit in kept))
            weights.append(part.weights)
        result = Histogram.summed(width, np.concatenate(codes), np.concatenate(weights))
        for measure in last.values():
            if measure.flip:
                result = _flipped(result, measure)
        return result


def _flipped(result: Histogram, measure: Measure) -> Histogram:
    if len(result.codes) > _MOST_AMPLITUDES:
        raise CannotSimulateError("readout noise on too many bits")
    bit = np.array(1 << (result.width - 1 - measure.clbit), code_type(result.width))
    weights = np.r_[result.weights * (1 - measure.flip), result.weights * measure.flip]
    return Histogram.summed(result.width, np.r_[result.codes, result.codes ^ bit], weights)


def diagonal_indices(num_qubits: int) -> Array:
    """Where the diagonal lies in a density matrix held as `steps.lower` describes."""
    states = np.arange(2**num_qubits)
    return sum(((states >> qubit & 1) * 3 << 2 * qubit for qubit in range(num_qubits)), states * 0)
