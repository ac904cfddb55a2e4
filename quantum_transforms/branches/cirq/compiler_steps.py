"""Steps of the routes through Cirq's transformers and simulators. They are copied into scripts."""

from collections import Counter
from typing import Any

import cirq
import networkx as nx
import numpy as np

from quantum_transforms.branches.compilers.oracle import Compiled, Simulated
from quantum_transforms.branches.compilers.semantics import (
    Apply,
    Assign,
    Meaning,
    NoMeaningError,
    Read,
    When,
    Zero,
    values_where,
)


def unrolled(operations: Any) -> Any:
    for each in operations:
        if isinstance(inner := each.without_classical_controls().untagged, cirq.CircuitOperation):
            for part in unrolled(inner.mapped_circuit().all_operations()):
                yield part.with_classical_controls(*each.classical_controls)
        else:
            yield each


def meaning(circuit: Any, values: dict[str, float]) -> Meaning:
    """A bit is a key, how many later measurements have that key, and a place in the key."""
    bound = cirq.resolve_parameters(circuit, values) if values else circuit
    operations = list(unrolled(bound.all_operations()))
    left = Counter(
        each.gate.key for each in operations if isinstance(each.gate, cirq.MeasurementGate)
    )
    records: dict[str, list[Any]] = {key: [] for key in sorted(left, key=lambda k: (len(k), k))}
    actions: list[Any] = []
    for each in operations:
        if isinstance(gate := each.gate, cirq.MeasurementGate) and not gate.confusion_map:
            left[gate.key] -= 1
            bits = [(gate.key, left[gate.key], place) for place in range(len(each.qubits))]
            records[gate.key].append(bits)
            actions += map(Read, each.qubits, bits)
            flipped = [bit for bit, flips in zip(bits, gate.invert_mask, strict=False) if flips]
            actions += [Assign((bit,), (bit,), {(0,): (1,), (1,): (0,)}) for bit in flipped]
        else:
            body = gate_actions(each.without_classical_controls() if gate is None else each)
            for condition in each.classical_controls:
                body = [When(*tested(condition, records), body, [])]
            actions += body
    outcome = [bit for record in records.values() for bit in record[-1]]
    has_phase = not any(isinstance(each.gate, cirq.CliffordGate) for each in operations)
    return Meaning(sorted(circuit.all_qubits()), outcome, actions, has_phase)


def gate_actions(operation: Any) -> list[Any]:
    if isinstance(getattr(operation.gate, "sub_gate", None), cirq.CliffordGate):
        raise NoMeaningError("a Clifford under control has no definite phase")
    if isinstance(operation.gate, cirq.ResetChannel):
        return [Zero(*operation.qubits)]
    if len(operation.qubits) > 8 or (matrix := cirq.unitary(operation, None)) is None:
        raise NoMeaningError(f"{operation} has no small matrix")
    return [Apply(matrix, operation.qubits)]


def tested(condition: Any, records: dict[str, list[Any]]) -> tuple[Any, Any]:
    """The bits that a condition reads, and the values for which Cirq says that it holds."""
    read = {key: records[str(key)][getattr(condition, "index", -1)] for key in condition.keys}
    bits = tuple(bit for some in read.values() for bit in some)

    def holds(values: Any) -> bool:
        known, store = dict(zip(bits, values, strict=True)), cirq.ClassicalDataDictionaryStore()
        for key, some in read.items():
            for _ in records[str(key)]:
                qubits = cirq.LineQubit.range(len(some))
                store.record_measurement(key, [known[bit] for bit in some], qubits)
        return bool(condition.resolve(store))

    return bits, values_where(len(bits), holds)


def as_one(*operations: Any, **options: Any) -> Any:
    return cirq.CircuitOperation(
        cirq.FrozenCircuit(operations), use_repetition_ids=False, **options
    )


def device(shape: str, circuit: Any) -> Any:
    size = max(2, len(circuit.all_qubits()))
    graphs = {"line": nx.path_graph(size), "ring": nx.cycle_graph(size + 1)}
    return nx.relabel_nodes(graphs.get(shape, nx.star_graph(size)), lambda n: cirq.GridQubit(9, n))


def routed(circuit: Any, router: Any, **options: Any) -> Compiled:
    result, start, swapped = router.route_circuit(circuit, **options)
    return Compiled(result, start, {old: swapped.get(new, new) for old, new in start.items()})


def each_replaced(circuit: Any, replacement: Any) -> Compiled:
    return Compiled(cirq.Circuit(map(replacement, circuit.all_operations())))


def powers(operation: Any, *exponents: float) -> Any:
    """Their exponents add up to 1. An operation that has no such powers stays."""
    found = [cirq.pow(operation, exponent, None) for exponent in exponents]
    return operation if None in found else found


def under_control(operation: Any, value: int, is_met: bool) -> Any:
    """Controls it by a spare qubit. If that lacks the value, the plain operation follows."""
    spare = cirq.NamedQubit("spare")
    flips = [cirq.X(spare)] * (value == is_met)
    return (
        flips,
        operation.controlled_by(spare, control_values=[value]),
        flips,
        [operation] * (not is_met),
    )


def simulated(circuit: Any, values: dict[str, float], simulator: Any) -> Simulated:
    """Gives counts if the circuit measures, and otherwise its final state."""
    if circuit.has_measurements():
        # Cirq runs the whole circuit again for each shot, unless all measurements come last.
        shots = 100 if circuit.are_all_measurements_terminal() else 30
        records = simulator.run(circuit, values, repetitions=shots).records
        last = [records[key][:, -1] for key in sorted(records, key=lambda k: (len(k), k))]
        return Simulated(
            dict(Counter("".join(map(str, row)) for row in np.hstack(last).astype(int)))
        )
    result = simulator.simulate(circuit, values, sorted(circuit.all_qubits()))
    if isinstance(simulator, cirq.CliffordSimulator):
        return Simulated(result.final_state.state_vector())
    is_mixed = isinstance(simulator, cirq.DensityMatrixSimulator)
    return Simulated(result.final_density_matrix if is_mixed else result.final_state_vector)
