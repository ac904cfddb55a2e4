"""Leaves out the qubits that stay 0 throughout, so that a simulator spends nothing on them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from quantum_transforms.circuit.model import (
    Barrier,
    Channel,
    Circuit,
    Clause,
    Gate,
    Measure,
    Operation,
    on_qubits,
    qubits_of,
)


class Compacted(NamedTuple):
    """A circuit with the same outcomes, and the number in it of each qubit that was kept.

    Up to the closing measurements, every operation has the index that it had.
    """

    circuit: Circuit
    number_of: dict[int, int]


def compact(circuit: Circuit, keep: Iterable[int] = ()) -> Compacted:
    """Drops the idle qubits, apart from those to `keep`."""
    kept = sorted(_needed_qubits(circuit).union(keep))
    number_of = {qubit: number for number, qubit in enumerate(kept)}
    if len(kept) == circuit.num_qubits:
        return Compacted(circuit, number_of)
    operations: list[Operation] = []
    for index, operation in enumerate(circuit.operations):
        qubits = qubits_of(operation)
        if all(qubit in number_of for qubit in qubits):
            operations.append(on_qubits(operation, number_of))
        elif index < circuit.body_length:
            operations.append(Barrier(tuple(number_of[q] for q in qubits if q in number_of)))
    compacted = replace(circuit, num_qubits=len(kept), operations=tuple(operations))
    return Compacted(compacted, number_of)


def without_idle_qubits(circuit: Circuit) -> Circuit:
    """For a branch, which may not take the empty barriers that stand in for dropped operations."""
    compacted = compact(circuit).circuit
    if compacted is circuit:
        return circuit
    return compacted.with_operations(filter(qubits_of, compacted.operations))


def _needed_qubits(circuit: Circuit) -> set[int]:
    needed: set[int] = set()
    measurements = []
    for operation in circuit.operations:
        if isinstance(operation, Gate | Channel):
            needed.update(qubits_of(operation))
        elif isinstance(operation, Measure):
            measurements.append(operation)
    # Measuring an idle qubit does nothing, unless the reading can err or it clears a bit.
    written: set[int] = set()
    for measurement in measurements:
        if measurement.flip or measurement.clbit in written:
            needed.add(measurement.qubit)
        written.add(measurement.clbit)
    # Simulators want something to measure.
    if measurements and not any(each.qubit in needed for each in measurements):
        needed.add(measurements[0].qubit)
    return needed


def with_short_conditions(circuit: Circuit) -> Circuit:
    """A condition on a whole register need test only the bits that have been written."""
    written: set[int] = set()

    def shortened(clause: Clause) -> Clause:
        places = [place for place, clbit in enumerate(clause.clbits) if clbit in written]
        value = sum((clause.value >> old & 1) << new for new, old in enumerate(places))
        can_match = value.bit_count() == clause.value.bit_count()
        if not (can_match and places):
            return Clause((), 1, equal=can_match != clause.equal)
        return Clause(tuple(clause.clbits[place] for place in places), value, clause.equal)

    operations: list[Operation] = []
    for operation in circuit.operations:
        if not isinstance(operation, Barrier) and operation.condition:
            operation = operation._replace(condition=tuple(map(shortened, operation.condition)))
        if isinstance(operation, Measure):
            written.add(operation.clbit)
        operations.append(operation)
    return circuit.with_operations(operations)
