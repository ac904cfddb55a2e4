"""A flat circuit: numbered qubits and bits, and operations that no framework owns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from quantum_transforms.seeds import digest

MOST_QUBITS_OF_A_PLAIN_REGISTER = 24
"""A circuit that declares more is taken to be laid out on a device, whose idle qubits are no part
of the program."""


class Clause(NamedTuple):
    """Tests whether `clbits`, least significant first, spell `value`."""

    clbits: tuple[int, ...]
    value: int
    equal: bool = True

    def holds(self, memory: int) -> bool:
        """`memory` has classical bit i at binary place i."""
        spelled = sum((memory >> clbit & 1) << place for place, clbit in enumerate(self.clbits))
        return (spelled == self.value) == self.equal


Condition = tuple[Clause, ...]
"""Holds when all of its clauses do."""

ALWAYS: Condition = ()
NEVER: Condition = (Clause((), 1),)


class Gate(NamedTuple):
    """A gate of the table in `gates.py`."""

    name: str
    qubits: tuple[int, ...]
    params: tuple[float, ...] = ()
    condition: Condition = ()

    def __str__(self) -> str:
        return self.written_on(f"q[{qubit}]" for qubit in self.qubits)

    def written_on(self, operands: Iterable[str]) -> str:
        angles = f"({', '.join(f'{angle:z.6g}' for angle in self.params)})" if self.params else ""
        return f"{self.name}{angles} {', '.join(operands)}"


class Measure(NamedTuple):
    """`flip` is the chance that the recorded bit is wrong; the qubit is not affected."""

    qubit: int
    clbit: int
    condition: Condition = ()
    flip: float = 0.0


class Reset(NamedTuple):
    qubit: int
    condition: Condition = ()


class Barrier(NamedTuple):
    qubits: tuple[int, ...]


class Channel(NamedTuple):
    """One-qubit noise, of a kind in `noise.py`. It has the condition of the gate that causes it."""

    kind: str
    qubit: int
    params: tuple[float, ...]
    condition: Condition = ()


Operation = Gate | Measure | Reset | Barrier | Channel


def condition_of(operation: Operation) -> Condition:
    return () if isinstance(operation, Barrier) else operation.condition


def qubits_of(operation: Operation) -> tuple[int, ...]:
    return operation.qubits if isinstance(operation, Gate | Barrier) else (operation.qubit,)


def on_qubits(operation: Operation, moved: Mapping[int, int] | Sequence[int]) -> Operation:
    """The operation with each qubit q replaced by `moved[q]`."""
    if isinstance(operation, Gate | Barrier):
        return operation._replace(qubits=tuple([moved[qubit] for qubit in operation.qubits]))
    return operation._replace(qubit=moved[operation.qubit])


def touched_qubits(operations: Iterable[Operation]) -> set[int]:
    """Those that a gate or a measurement acts on. A barrier or a reset leaves a qubit idle."""
    return {
        qubit
        for operation in operations
        if isinstance(operation, Gate | Measure)
        for qubit in qubits_of(operation)
    }


def active_qubits(num_qubits: int, operations: Iterable[Operation]) -> Sequence[int]:
    """The qubits that get mutants, and that are measured if the program measures nothing."""
    if num_qubits <= MOST_QUBITS_OF_A_PLAIN_REGISTER:
        return range(num_qubits)
    return tuple(sorted(touched_qubits(operations)))


@dataclass(frozen=True)
class Circuit:
    """Operations in order. An outcome has one character for each classical bit, bit 0 leftmost."""

    num_qubits: int
    num_clbits: int
    operations: tuple[Operation, ...]
    outputs: tuple[Condition, ...] | None = None
    """Given where the outcome is computed from the classical bits: when each character of it is 1.
    A branch never gets such a circuit."""

    @classmethod
    def build(cls, num_qubits: int, num_clbits: int, operations: Iterable[Operation]) -> "Circuit":
        """The flat form: always measured, and measurements that nothing depends on come last."""
        listed = list(operations)
        if not any(isinstance(operation, Measure) for operation in listed):
            measured = active_qubits(num_qubits, listed)
            listed, num_clbits = with_measurements(listed, measured), len(measured)
        return cls(num_qubits, num_clbits, tuple([listed[i] for i in flat_order(listed)]))

    @property
    def width(self) -> int:
        """The number of characters in an outcome."""
        return self.num_clbits if self.outputs is None else len(self.outputs)

    @cached_property
    def active_qubits(self) -> Sequence[int]:
        return active_qubits(self.num_qubits, self.operations)

    def without_outputs(self) -> "Circuit":
        """The circuit whose outcome is all of this one's classical bits."""
        return self if self.outputs is None else replace(self, outputs=None)

    def with_operations(self, operations: Iterable[Operation]) -> "Circuit":
        return replace(self, operations=tuple(operations))

    @cached_property
    def gates(self) -> tuple[Gate, ...]:
        return tuple(operation for operation in self.operations if isinstance(operation, Gate))

    @cached_property
    def body_length(self) -> int:
        """How many operations precede the closing run of plain measurements."""
        length = len(self.operations)
        while length and isinstance(last := self.operations[length - 1], Measure):
            if last.condition:
                break
            length -= 1
        return length

    @cached_property
    def is_dynamic(self) -> bool:
        """Whether it measures in mid-circuit, resets, or has a condition."""
        return any(
            isinstance(operation, Measure | Reset) or condition_of(operation)
            for operation in self.operations[: self.body_length]
        )

    @cached_property
    def is_noisy(self) -> bool:
        return any(
            isinstance(operation, Channel) or (isinstance(operation, Measure) and operation.flip)
            for operation in self.operations
        )

    @cached_property
    def fingerprint(self) -> str:
        outputs = [] if self.outputs is None else [self.outputs]
        return digest(self.num_qubits, self.num_clbits, self.operations, *outputs)


def with_measurements(operations: Iterable[Operation], qubits: Sequence[int]) -> list[Operation]:
    """Operations that measure nothing, and then each of `qubits` measured into a bit of its own."""
    settled = map(_with_all_bits_zero, operations)
    return [*settled, *(Measure(qubit, clbit) for clbit, qubit in enumerate(qubits))]


def _with_all_bits_zero(operation: Operation) -> Operation:
    """Settles conditions on bits that nothing writes, so that those bits can be dropped."""
    if isinstance(operation, Barrier) or not operation.condition:
        return operation
    fires = all(clause.holds(0) for clause in operation.condition)
    return operation._replace(condition=ALWAYS if fires else NEVER)


def flat_order(operations: Sequence[Operation]) -> list[int]:
    """The operations' indices, with those of measurements that nothing depends on moved last."""
    body: list[int] = []
    final: list[int] = []
    qubits_used_later: set[int] = set()
    clbits_used_later: set[int] = set()
    for index in reversed(range(len(operations))):
        operation = operations[index]
        if isinstance(operation, Measure):
            if not (
                operation.condition
                or operation.qubit in qubits_used_later
                or operation.clbit in clbits_used_later
            ):
                final.append(index)
                continue
            clbits_used_later.add(operation.clbit)
        elif not isinstance(operation, Barrier):
            qubits_used_later.update(qubits_of(operation))
        for clause in condition_of(operation):
            clbits_used_later.update(clause.clbits)
        body.append(index)
    return [*reversed(body), *reversed(final)]
