"""Runs a gate call: finds the gate, inlines it, applies the modifiers, and broadcasts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from quantum_transforms.circuit.model import Gate, Operation, on_qubits
from quantum_transforms.circuit.program import Location
from quantum_transforms.circuit.qasm.blocks import Block, Step
from quantum_transforms.circuit.qasm.expressions import Evaluator
from quantum_transforms.circuit.qasm.gate_table import GateTable, OwnGate
from quantum_transforms.circuit.qasm.libraries import DELAY, LibraryGate
from quantum_transforms.circuit.qasm.values import FLOAT, Value, real
from quantum_transforms.circuit.qasm.variables import Qubits, Scope, Variable
from quantum_transforms.circuit.structured import Call
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import check_nesting, checked_angle

_MOST_KEPT_BLOCKS, _MOST_STEPS_OF_A_KEPT_BLOCK = 4096, 256


@dataclass
class _Body:
    """What the body of a gate has come to so far."""

    steps: list[Step] = field(default_factory=list)
    phase: float | None = None


class GateCalls:
    """`run_body` runs the statements of a definition, in a scope and as part of a file."""

    def __init__(
        self,
        evaluator: Evaluator,
        table: GateTable,
        run_body: Callable[[Sequence[Any], Scope, str | None], None],
    ) -> None:
        self.evaluator, self.table, self.run_body = evaluator, table, run_body
        self.recording, self.limits = evaluator.recording, evaluator.recording.limits
        self.global_scope = evaluator.scope
        self._bodies: list[_Body] = []
        self._kept: dict[tuple[str, tuple[float, ...], bool], Block] = {}

    @property
    def is_in_a_gate(self) -> bool:
        return bool(self._bodies)

    def add(self, operation: Operation, location: Location) -> None:
        """Adds to the gate that is being inlined, or else to the circuit."""
        if not self._bodies:
            self.recording.add(operation, location)
            return
        steps = self._bodies[-1].steps
        steps.append((operation, location))
        self.limits.check_gates(len(steps) // 2)

    def call(
        self,
        name: str,
        gate: LibraryGate | OwnGate,
        arguments: Sequence[Any],
        modifiers: Sequence[Any],
        operand_nodes: Sequence[Any],
        location: Location,
    ) -> None:
        reads = self.evaluator.parameter_reads
        angles = self._angles(name, gate, arguments)
        holds_a_parameter = reads != self.evaluator.parameter_reads
        operands = [self.evaluator.qubits(node) for node in operand_nodes]
        changes = [(each.modifier.name, self._amount(each)) for each in modifiers]
        targets = len(operands) - sum(int(n) for word, n in changes if word.endswith("ctrl"))
        if targets < 0 or gate.arity not in (None, targets):
            wanted = len(operands) - targets + (gate.arity or 0)
            raise ProgramError(
                f"gate {name!r} takes {wanted} qubits here, but got {len(operands)}. "
                "A register or a slice counts as one."
            )
        if isinstance(gate, OwnGate):
            block = self._inlined(name, gate, angles, holds_a_parameter)
        else:
            block = gate.block(*angles)
            block = _on_each(block, targets) if gate.arity is None else block
        written = _as_written(block, changes, len(operands)) if changes else None
        for word, amount in reversed(changes):
            block = self._modified(block, word, amount, name)
        for qubits in self._broadcast(operands, name):
            for operation, own_location in block.steps:
                self.add(on_qubits(operation, qubits), own_location or location)
            if written and block.steps and not self._bodies:
                gates = tuple(on_qubits(operation, qubits) for operation, _ in block.steps)
                self.recording.modified[cast(tuple[Gate, ...], gates)] = written.on(qubits)
            if self._bodies and block.phase is not None:
                self._bodies[-1].phase = (self._bodies[-1].phase or 0.0) + block.phase

    def _angles(
        self, name: str, gate: LibraryGate | OwnGate, arguments: Sequence[Any]
    ) -> tuple[float, ...]:
        if len(arguments) != gate.num_params:
            raise ProgramError(
                f"gate {name!r} takes {gate.num_params} parameters, but got {len(arguments)}."
            )
        if not arguments:
            return ()
        evaluator = self.evaluator
        evaluator.integers_are_real = self.table.version == 2
        angles = tuple([real(evaluator.known(each, "a gate's argument")) for each in arguments])
        evaluator.integers_are_real = False
        if isinstance(gate, LibraryGate) and gate.block is not DELAY.block:
            return tuple([checked_angle(angle, name) for angle in angles])
        return angles

    def _amount(self, modifier: Any) -> float:
        """The exponent, or the number of controls."""
        if modifier.argument is None:
            return 1
        if modifier.modifier.name == "pow":
            return real(self.evaluator.known(modifier.argument, "the exponent of `pow`"))
        return self.evaluator.size(modifier.argument)

    def _modified(self, block: Block, word: str, amount: float, name: str) -> Block:
        if word == "inv":
            return block.inverse()
        if word != "pow":
            return block.controlled([word == "ctrl"] * int(amount), self.limits)
        # An exponent multiplies angles, and so has their limit.
        block = block.power(checked_angle(amount, f"pow @ {name}"), self.limits)
        for operation, _ in block.steps:
            for angle in operation.params if isinstance(operation, Gate) else ():
                checked_angle(angle, name)
        return block

    def _inlined(
        self, name: str, gate: OwnGate, angles: tuple[float, ...], holds_a_parameter: bool
    ) -> Block:
        key = (name, angles, holds_a_parameter)
        if key in self._kept:
            return self._kept[key]
        if gate.body is None:
            raise ProgramError(
                f"{name!r} is not supported: it is an opaque gate, which has no definition. "
                "Define it with other gates, or remove it."
            )
        check_nesting(gate.depth)
        self.limits.check_gates(self.recording.num_gates + gate.size)
        scope = Scope(self.global_scope, is_gate=True)
        for parameter, angle in zip(gate.parameters, angles, strict=True):
            variable = Variable(Value(FLOAT, angle), True, holds_a_parameter=holds_a_parameter)
            scope.declare(parameter, variable)
        for number, operand in enumerate(gate.operands):
            scope.declare(operand, Qubits((number,), is_register=False))
        self._bodies.append(_Body())
        self.run_body(gate.body, scope, gate.include)
        body = self._bodies.pop()
        block = Block(gate.arity, body.steps, body.phase)
        if len(self._kept) < _MOST_KEPT_BLOCKS and len(body.steps) <= _MOST_STEPS_OF_A_KEPT_BLOCK:
            self._kept[key] = block
        return block

    def _broadcast(self, operands: Sequence[Qubits], name: str) -> Iterator[list[int]]:
        sizes = {len(operand.members) for operand in operands if operand.is_register}
        if len(sizes) > 1:
            raise ProgramError(
                f"gate {name!r} is broadcast over registers of the sizes {sorted(sizes)}. "
                "Give it registers of one size."
            )
        size = sizes.pop() if sizes else 1
        if size > self.limits.max_qubits:
            self.limits.check_qubits(size, self.recording.num_qubits)
        for index in range(size):
            qubits = [operand.members[index * operand.is_register] for operand in operands]
            if len(set(qubits)) < len(qubits):
                raise ProgramError(
                    f"gate {name!r} got the same qubit twice. Give it distinct ones."
                )
            yield qubits


def _on_each(block: Block, count: int) -> Block:
    steps = [(on_qubits(each, [qubit]), None) for qubit in range(count) for each, _ in block.steps]
    return Block(count, steps, block.phase)


def _as_written(block: Block, changes: Sequence[tuple[str, float]], size: int) -> Call | None:
    """A gate of the table with controls and whole powers. Frameworks differ on the others."""
    controls: list[int] = []
    power = 1.0
    for word, amount in changes:
        if word.endswith("ctrl"):
            controls += [int(word == "ctrl")] * int(amount)
        elif amount % 1:
            return None
        else:
            power *= -1 if word == "inv" else amount
    match block.steps:
        case [(Gate() as gate, _)] if not block.phase and len(gate.qubits) + len(controls) == size:
            qubits = (*range(len(controls)), *(len(controls) + each for each in gate.qubits))
            return Call(gate.name, qubits, gate.params, tuple(controls), int(power))
    return None
