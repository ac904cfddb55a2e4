"""Deferred measurement: a dynamic circuit as a static one with the same outcomes.

A mid-circuit measurement copies its qubit to a spare wire, a reset moves its qubit to a fresh
wire, and a condition becomes controls on the wires that hold its bits. A simulator then gives the
exact distribution in one run, where it could otherwise only sample.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from quantum_transforms.circuit.gates import primitives, target_matrix
from quantum_transforms.circuit.model import (
    NEVER,
    Barrier,
    Channel,
    Circuit,
    Clause,
    Condition,
    Gate,
    Measure,
    Operation,
    Reset,
    qubits_of,
)
from quantum_transforms.circuit.synthesis import controlled_matrix

_MOST_DEFERRED_WIRES = 20

StaticOperation = Gate | Channel | Barrier
_Pattern = dict[int, int]
_Moves = dict[int, list[tuple[int, int]]]
"""For each qubit or bit that has moved: when, and to which wire."""


class Wiring(NamedTuple):
    """The wire of each qubit and of each classical bit (None while unwritten) at one moment.

    The wirings of a circuit share their history, since a copy for each would take quadratic room.
    """

    qubit_moves: _Moves
    clbit_moves: _Moves
    moment: int = 0
    noise_wire: int | None = None
    """A spare wire, if the circuit has noise under a condition."""

    def of_qubit(self, qubit: int) -> int:
        wire = self._latest(self.qubit_moves[qubit]) if qubit in self.qubit_moves else None
        return qubit if wire is None else wire

    def of_clbit(self, clbit: int) -> int | None:
        return self._latest(self.clbit_moves.get(clbit, []))

    def _latest(self, moves: list[tuple[int, int]]) -> int | None:
        count = bisect_left(moves, (self.moment,))
        return moves[count - 1][1] if count else None

    def moved(self, moves: _Moves, index: int, wire: int) -> "Wiring":
        """The next wiring, with a qubit or a bit on `wire`. `moves` is one of its two histories."""
        moves.setdefault(index, []).append((self.moment, wire))
        return self._replace(moment=self.moment + 1)

    def translate(self, operation: StaticOperation) -> list[StaticOperation]:
        if isinstance(operation, Channel):
            return self._noise(operation)
        wires = tuple(map(self.of_qubit, operation.qubits)) if self.moment else operation.qubits
        # Most gates stay where they are, and copying them would be most of the work.
        placed = operation if wires == operation.qubits else operation._replace(qubits=wires)
        if isinstance(placed, Gate) and placed.condition:
            return list(self.conditioned(placed, placed.condition))
        return [placed]

    def _noise(self, channel: Channel) -> list[StaticOperation]:
        """A channel takes no controls. So it acts on a spare wire, which holds the qubit only
        where the condition does."""
        wire = self.of_qubit(channel.qubit)
        if not channel.condition:
            return [channel._replace(qubit=wire)]
        assert self.noise_wire is not None
        swap = list(self.conditioned(Gate("swap", (wire, self.noise_wire)), channel.condition))
        return [*swap, channel._replace(qubit=self.noise_wire, condition=()), *swap]

    def conditioned(self, gate: Gate, condition: Condition) -> Iterator[Gate]:
        """`gate`, which is on wires already, applied where `condition` holds."""
        for pattern in self._patterns(condition):
            if not pattern:
                yield gate._replace(condition=())
                continue
            flips = [Gate("x", (wire,)) for wire, bit in pattern.items() if not bit]
            yield from flips
            for part in primitives(gate):
                yield from controlled_matrix(target_matrix(part), (*pattern, *part.qubits))
            yield from flips

    def _patterns(self, condition: Condition) -> list[_Pattern]:
        """Disjoint settings of wires, which together are those that satisfy `condition`."""
        patterns: list[_Pattern] = [{}]
        for clause in condition:
            options = _bit_patterns(clause)
            merged = (self._with_bits(pattern, bits) for pattern in patterns for bits in options)
            patterns = [pattern for pattern in merged if pattern is not None]
        return patterns

    def _with_bits(self, pattern: _Pattern, bits: list[tuple[int, int]]) -> _Pattern | None:
        """The pattern with those classical bits set so too, or None if they cannot be."""
        merged = dict(pattern)
        for clbit, bit in bits:
            wire = self.of_clbit(clbit)
            if bit != (0 if wire is None else merged.setdefault(wire, bit)):
                return None
        return merged


def _bit_patterns(clause: Clause) -> list[list[tuple[int, int]]]:
    if clause.value >> len(clause.clbits):
        return [] if clause.equal else [[]]
    bits = [(clbit, clause.value >> place & 1) for place, clbit in enumerate(clause.clbits)]
    if clause.equal:
        return [bits]
    return [[*bits[:first], (clbit, 1 - bit)] for first, (clbit, bit) in enumerate(bits)]


class Deferred(NamedTuple):
    """A static circuit. Character i of the outcome is read from the wire `readout[i]`, or is 0."""

    num_wires: int
    operations: list[StaticOperation]
    readout: tuple[int | None, ...]
    marks: list[tuple[int, Wiring]]
    """For each original operation, and for the end: where it starts, and the wiring there."""
    homes: list[int]
    """For each wire, the qubit that it is or that it was added for."""


def defer(circuit: Circuit, *, editable: bool = False) -> Deferred:
    """The static form of `circuit`.

    The `editable` form is the sweep's. It spends the wires that it takes for any gate to be
    inserted at a mark, and it turns each plain `swap` into a change of wiring.
    """
    return _Deferral(circuit, editable).run()


def is_relabelled(operation: Operation) -> bool:
    return isinstance(operation, Gate) and operation.name == "swap" and not operation.condition


class _Deferral:
    def __init__(self, circuit: Circuit, editable: bool) -> None:
        self.circuit = circuit
        self.editable = editable
        self.homes = list(range(circuit.num_qubits))
        self.wiring = Wiring({}, {})
        if any(isinstance(each, Channel) and each.condition for each in circuit.operations):
            self.wiring = self.wiring._replace(noise_wire=self._spare_wire(0))
        self.operations: list[StaticOperation] = []
        # Qubits that are known to be 0 (None) or to equal a spare wire: their reset is free.
        self.known: dict[int, int | None] = dict.fromkeys(self.homes)
        self.last_use = {
            qubit: index
            for index, operation in enumerate(circuit.operations)
            if not isinstance(operation, Barrier)
            for qubit in qubits_of(operation)
        }

    def run(self) -> Deferred:
        marks = []
        for index, operation in enumerate(self.circuit.operations):
            marks.append((len(self.operations), self.wiring))
            self._forget(operation)
            if isinstance(operation, Measure):
                self._measure(operation, index)
            elif isinstance(operation, Reset):
                self._reset(operation)
            elif self.editable and is_relabelled(operation):
                self._relabel(*qubits_of(operation))
            else:
                self.operations += self.wiring.translate(operation)
        marks.append((len(self.operations), self.wiring))
        readout = self._readout()
        return Deferred(len(self.homes), self.operations, readout, marks, self.homes)

    def _readout(self) -> tuple[int | None, ...]:
        outputs = self.circuit.outputs
        if outputs is None:
            return tuple(map(self.wiring.of_clbit, range(self.circuit.num_clbits)))
        wire_of = {output: self._output_wire(output) for output in dict.fromkeys(outputs)}
        return tuple(wire_of[output] for output in outputs)

    def _output_wire(self, output: Condition) -> int | None:
        match output:
            case (Clause((clbit,), 1, True),):
                return self.wiring.of_clbit(clbit)
        if output == NEVER:
            return None
        wire = self._spare_wire(self.circuit.num_qubits - 1)
        self.operations += self.wiring.conditioned(Gate("x", (wire,)), output)
        return wire

    def _forget(self, operation: Operation) -> None:
        if self.editable and isinstance(operation, Gate | Measure):
            self.known.clear()
        elif self.known and isinstance(operation, Gate | Channel):
            for qubit in qubits_of(operation):
                self.known.pop(qubit, None)

    def _relabel(self, first: int, second: int) -> None:
        of_first, of_second = self.wiring.of_qubit(first), self.wiring.of_qubit(second)
        self._move(first, of_second)
        self._move(second, of_first)

    def _move(self, qubit: int, wire: int) -> None:
        self.wiring = self.wiring.moved(self.wiring.qubit_moves, qubit, wire)

    def _spare_wire(self, home: int) -> int:
        self.homes.append(home)
        return len(self.homes) - 1

    def _measure(self, measure: Measure, index: int) -> None:
        wire = self.wiring.of_qubit(measure.qubit)
        at_rest = index >= self.circuit.body_length or not self.editable
        if at_rest and self.last_use[measure.qubit] == index and not measure.condition:
            holder = wire
        else:
            holder = self._spare_wire(measure.qubit)
            self.operations += self.wiring.conditioned(
                Gate("cx", (wire, holder)), measure.condition
            )
            if not (measure.condition or measure.flip):
                self.known[measure.qubit] = holder
        if measure.flip:
            self.operations.append(Channel("bit_flip", holder, (measure.flip,)))
        if measure.condition:
            holder = self._choose(measure, holder)
        self.wiring = self.wiring.moved(self.wiring.clbit_moves, measure.clbit, holder)

    def _choose(self, measure: Measure, fresh: int) -> int:
        """A wire with the `fresh` result where the condition holds, and the old bit elsewhere."""
        old = self.wiring.of_clbit(measure.clbit)
        holder = self._spare_wire(measure.qubit) if measure.flip else fresh
        if measure.flip:
            self.operations += self.wiring.conditioned(
                Gate("cx", (fresh, holder)), measure.condition
            )
        if old is not None:
            self.operations.append(Gate("cx", (old, holder)))
            was_set = (*measure.condition, Clause((measure.clbit,), 1))
            self.operations += self.wiring.conditioned(Gate("x", (holder,)), was_set)
        return holder

    def _reset(self, reset: Reset) -> None:
        wire = self.wiring.of_qubit(reset.qubit)
        if reset.condition:
            swap = Gate("swap", (wire, self._spare_wire(reset.qubit)))
            self.operations += self.wiring.conditioned(swap, reset.condition)
            self.known.pop(reset.qubit, None)
            return
        if reset.qubit not in self.known:
            self._move(reset.qubit, self._spare_wire(reset.qubit))
        elif (copy := self.known[reset.qubit]) is not None:
            self.operations.append(Gate("cx", (copy, wire)))
        self.known[reset.qubit] = None


def most_wires(circuit: Circuit) -> int:
    """How wide deferral may make a circuit without noise. Each further wire doubles its cost."""
    return max(circuit.num_qubits, _MOST_DEFERRED_WIRES)
