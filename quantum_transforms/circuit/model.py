"""A flat circuit: numbered qubits and bits, and operations that no framework owns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from quantum_transforms.seeds import digest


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


class Gate(NamedTuple):
    """A gate of the table in `gates.py`."""

    name: str
    qubits: tuple[int, ...]
    params: tuple[float, ...] = ()
    condition: Condition = ()

    def __str__(self) -> str:
        angles = f"({', '.join(f'{angle:.6g}' for angle in self.params)})" if self.params else ""
        return f"{self.name}{angles} {', '.join(f'q[{qubit}]' for qubit in self.qubits)}"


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
    """One-qubit noise, of a kind in `noise.py`."""

    kind: str
    qubit: int
    params: tuple[float, ...]


Operation = Gate | Measure | Reset | Barrier | Channel


def condition_of(operation: Operation) -> Condition:
    return () if isinstance(operation, Barrier | Channel) else operation.condition


def qubits_of(operation: Operation) -> tuple[int, ...]:
    return operation.qubits if isinstance(operation, Gate | Barrier) else (operation.qubit,)


@dataclass(frozen=True)
class Circuit:
    """Operations in order. An outcome has one character for each classical bit, bit 0 leftmost."""

    num_qubits: int
    num_clbits: int
    operations: tuple[Operation, ...]

    @classmethod
    def build(cls, num_qubits: int, num_clbits: int, operations: Iterable[Operation]) -> "Circuit":
        """The flat form: always measured, and measurements that nothing depends on come last."""
        listed = list(operations)
        if not any(isinstance(operation, Measure) for operation in listed):
            num_clbits = num_qubits
            listed = [_with_all_bits_zero(operation) for operation in listed]
            listed += [Measure(qubit, qubit) for qubit in range(num_qubits)]
        return cls(num_qubits, num_clbits, _with_final_measurements_last(listed))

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
        return digest(self.num_qubits, self.num_clbits, self.operations)


def _with_all_bits_zero(operation: Operation) -> Operation:
    """Settles conditions on bits that nothing writes, so that those bits can be dropped."""
    if isinstance(operation, Barrier | Channel) or not operation.condition:
        return operation
    fires = all(clause.holds(0) for clause in operation.condition)
    return operation._replace(condition=() if fires else (Clause((), 1),))


def _with_final_measurements_last(operations: list[Operation]) -> tuple[Operation, ...]:
    body: list[Operation] = []
    final: list[Operation] = []
    qubits_used_later: set[int] = set()
    clbits_used_later: set[int] = set()
    for operation in reversed(operations):
        if isinstance(operation, Measure):
            if not (
                operation.condition
                or operation.qubit in qubits_used_later
                or operation.clbit in clbits_used_later
            ):
                final.append(operation)
                continue
            clbits_used_later.add(operation.clbit)
        elif not isinstance(operation, Barrier):
            qubits_used_later.update(qubits_of(operation))
        for clause in condition_of(operation):
            clbits_used_later.update(clause.clbits)
        body.append(operation)
    return (*reversed(body), *reversed(final))
