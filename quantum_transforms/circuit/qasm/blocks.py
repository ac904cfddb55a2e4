"""What one call of a gate comes to, and the gate modifiers on that."""

from cmath import exp
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from quantum_transforms.circuit import modifiers, unitaries
from quantum_transforms.circuit.gates import controlled_phase
from quantum_transforms.circuit.model import Barrier, Gate, Operation, on_qubits
from quantum_transforms.circuit.program import Location
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits

Step = tuple[Operation, Location | None]
"""Without a location, it takes that of the call."""


class Block(NamedTuple):
    """Operations on the operands 0, 1, ..., and their global phase, which a control would show.

    A phase that merely happens to be 0 is not None: which gates a block has does not depend on its
    angles, so that rows with other parameter values can share their mutants.
    """

    num_qubits: int
    steps: Sequence[Step]
    phase: float | None = None

    @classmethod
    def of(
        cls, num_qubits: int, operations: Iterable[Operation], phase: float | None = None
    ) -> "Block":
        return cls(num_qubits, [(operation, None) for operation in operations], phase)

    def inverse(self) -> "Block":
        steps: list[Step] = []
        for operation, location in reversed(self.steps):
            gate = _unitary(operation)
            steps += [
                (each, location) for each in (modifiers.inverse(gate) if gate else [operation])
            ]
        return Block(self.num_qubits, steps, None if self.phase is None else -self.phase)

    def controlled(self, states: Sequence[int], limits: Limits) -> "Block":
        """With new first operands, on whose being in these `states` it acts."""
        controls = tuple(range(len(states)))
        moved = range(len(states), len(states) + self.num_qubits)
        steps: list[Step] = []
        for operation, location in self.steps:
            placed = on_qubits(operation, moved)
            gate = _unitary(placed)
            steps += [
                (each, location) for each in (self._with(controls, gate) if gate else [placed])
            ]
            limits.check_gates(len(steps))
        if self.phase is not None and not self._is_one_cu(controls):
            steps.append((controlled_phase(controls, self.phase), None))
        flips: list[Step] = [(Gate("x", (qubit,)), None) for qubit in controls if not states[qubit]]
        return Block(len(states) + self.num_qubits, [*flips, *steps, *flips])

    def _is_one_cu(self, controls: tuple[int, ...]) -> bool:
        """Whether the controlled block is a `cu`, which takes the phase as its fourth angle."""
        gate = self._only_gate()
        is_euler = gate is not None and gate.name in modifiers.EULER_GATES
        return is_euler and len(controls) == 1 and self.phase is not None

    def _with(self, controls: tuple[int, ...], gate: Gate) -> list[Gate]:
        if self._is_one_cu(controls):
            angles = (*modifiers.euler_angles(gate), self.phase or 0.0)
            return [Gate("cu", (*controls, *gate.qubits), angles)]
        if gate.name in ("s", "sdg") and len(controls) == 1 and self.steps[0][1] is None:
            return modifiers.controlled_s(gate, controls[0])
        return modifiers.controlled(gate, controls)

    def _only_gate(self) -> Gate | None:
        return _unitary(self.steps[0][0]) if len(self.steps) == 1 else None

    def power(self, exponent: float, limits: Limits) -> "Block":
        """The principal power, where the exponent is not whole."""
        is_whole = exponent.is_integer()
        phase = self.phase
        if phase is not None:
            phase = exponent * (phase if is_whole else modifiers.principal(phase))
        gates = [gate for operation, _ in self.steps if (gate := _unitary(operation))]
        if not gates:
            return self._replace(phase=phase)
        if len(gates) == 1 and (is_whole or self.phase is None):
            plain = modifiers.power_of_gate(gates[0], exponent)
            if plain is not None:
                return Block(self.num_qubits, [(gate, self.steps[0][1]) for gate in plain], phase)
        used = sorted({qubit for gate in gates for qubit in gate.qubits})
        fits_a_matrix = len(used) <= unitaries.MOST_QUBITS_OF_A_MATRIX
        repeats = int(abs(exponent))
        # A matrix takes about so many gates.
        is_short = len(used) > 1 and repeats * len(gates) <= 8 * 4 ** len(used)
        if is_whole and (is_short or not fits_a_matrix):
            limits.check_gates(repeats * len(gates))
            once = self if exponent > 0 else self.inverse()
            return Block(self.num_qubits, [*once.steps] * repeats, phase)
        if not fits_a_matrix:
            raise ProgramError(
                f"the `pow` modifier with the exponent {exponent:g} is not supported on a gate of "
                f"more than {unitaries.MOST_QUBITS_OF_A_MATRIX} qubits. Use a whole exponent."
            )
        return self._power_by_matrix(gates, used, exponent)

    def _power_by_matrix(self, gates: list[Gate], used: list[int], exponent: float) -> "Block":
        packed = (gate._replace(qubits=tuple(map(used.index, gate.qubits))) for gate in gates)
        matrix = exp(1j * (self.phase or 0)) * unitaries.matrix_of(packed, len(used))
        powered = unitaries.matrix_power(matrix, exponent)
        if len(used) == 1:
            gate, phase = unitaries.as_u_gate(powered, used[0])
            return Block.of(self.num_qubits, [gate], phase)
        return Block.of(
            self.num_qubits, (on_qubits(g, used) for g in unitaries.synthesize(powered))
        )


def _unitary(operation: Operation) -> Gate | None:
    """None for a barrier, which modifiers leave alone."""
    if not isinstance(operation, Gate | Barrier):
        raise ProgramError("a gate modifier cannot take a gate that has a `reset` in it.")
    return operation if isinstance(operation, Gate) else None
