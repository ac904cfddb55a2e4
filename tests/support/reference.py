"""Expected values from Qiskit's `quantum_info`, which shares no code with ours or with Aer."""

from collections import defaultdict

import numpy as np
from qiskit.circuit import library
from qiskit.quantum_info import DensityMatrix, Kraus, Operator, Statevector

from quantum_transforms.circuit.model import Barrier, Channel, Circuit, Gate, Measure, qubits_of

_STANDARD = library.get_standard_gate_name_mapping()
_CLASSES = {name: gate.base_class for name, gate in _STANDARD.items()} | {
    "c3x": library.C3XGate,
    "c4x": library.C4XGate,
    "c3sqrtx": library.C3SXGate,
    "rc3x": library.RC3XGate,
}
_I, _X, _Y, _Z = (Operator.from_label(label).data for label in "IXYZ")
_ZERO, _ONE, _LOWER = np.diag([1, 0]), np.diag([0, 1]), np.array([[0, 1], [0, 0]])


def operator_of(gate):
    if gate.name not in ("mcx", "mcp"):
        return Operator(_CLASSES[gate.name](*gate.params))
    matrix = np.eye(2 ** len(gate.qubits), dtype=complex)
    low = [len(matrix) // 2 - 1, len(matrix) - 1]
    matrix[np.ix_(low, low)] = np.diag([1, np.exp(1j * gate.params[0])]) if gate.params else _X
    return Operator(matrix)


def kraus_of(channel):
    p = channel.params[0]
    if channel.kind == "depolarizing":
        return Kraus([np.sqrt(1 - 0.75 * p) * _I, *(np.sqrt(p / 4) * m for m in (_X, _Y, _Z))])
    if channel.kind == "bit_flip":
        return Kraus([np.sqrt(1 - p) * _I, np.sqrt(p) * _X])
    if channel.kind == "amplitude_damping":
        return Kraus([_ZERO + np.sqrt(1 - p) * _ONE, np.sqrt(p) * _LOWER])
    t1, t2, time = channel.params
    flip = (1 - np.exp(time / (2 * t1) - time / t2)) / 2
    damping = kraus_of(Channel("amplitude_damping", 0, (1 - np.exp(-time / t1),)))
    return damping.compose(Kraus([np.sqrt(1 - flip) * _I, np.sqrt(flip) * _Z]))


def _fires(condition, bits):
    return all(
        (sum(int(bits[bit]) << place for place, bit in enumerate(clbits)) == value) == equal
        for clbits, value, equal in condition
    )


def _written(bits, clbit, value):
    return f"{bits[:clbit]}{value}{bits[clbit + 1 :]}"


def _after(operation, bits, state):
    if not _fires(operation.condition, bits):
        yield bits, state
    elif isinstance(operation, Channel):
        yield bits, state.evolve(kraus_of(operation), [operation.qubit])
    elif isinstance(operation, Gate):
        yield bits, state.evolve(operator_of(operation), list(operation.qubits))
    elif isinstance(operation, Measure):
        for value, projector in enumerate((_ZERO, _ONE)):
            part = state.evolve(Operator(projector), [operation.qubit])
            yield _written(bits, operation.clbit, value), part * (1 - operation.flip)
            yield _written(bits, operation.clbit, 1 - value), part * operation.flip
    else:
        yield bits, state.evolve(Kraus([_ZERO, _LOWER]), [operation.qubit])


def distribution(circuit):
    """Probability by outcome."""
    found = defaultdict(float)
    for bits, chance in _by_classical_bits(_on_few_qubits(circuit)).items():
        computed = (str(int(_fires(output, bits))) for output in circuit.outputs or ())
        found["".join(computed) or bits] += chance
    return dict(found)


def _on_few_qubits(circuit):
    operations = [each for each in circuit.operations if not isinstance(each, Barrier)]
    used = sorted({qubit for each in operations for qubit in qubits_of(each)})
    renumbered = [
        each._replace(qubits=tuple(map(used.index, each.qubits)))
        if isinstance(each, Gate)
        else each._replace(qubit=used.index(each.qubit))
        for each in operations
    ]
    return Circuit(len(used), circuit.num_clbits, tuple(renumbered))


def _by_classical_bits(circuit):
    if not (circuit.is_dynamic or circuit.is_noisy):
        return _static_distribution(circuit)
    states = {"0" * circuit.num_clbits: DensityMatrix.from_label("0" * circuit.num_qubits)}
    for operation in circuit.operations:
        pairs = [pair for item in states.items() for pair in _after(operation, *item)]
        states = {}
        for bits, state in pairs:
            if state.trace().real > 1e-18:
                states[bits] = states[bits] + state if bits in states else state
    return {bits: state.trace().real for bits, state in states.items()}


def _static_distribution(circuit):
    state = Statevector.from_label("0" * circuit.num_qubits)
    for gate in circuit.gates:
        state = state.evolve(operator_of(gate), list(gate.qubits))
    read = {each.clbit: each.qubit for each in circuit.operations if isinstance(each, Measure)}
    found = defaultdict(float)
    for index, chance in enumerate(state.probabilities().tolist()):
        bits = (index >> read[bit] & 1 if bit in read else 0 for bit in range(circuit.num_clbits))
        found["".join(map(str, bits))] += chance
    return found


def distance(first, second):
    """Total variation distance, of dicts or histograms."""
    first, second = (each if isinstance(each, dict) else as_dict(each) for each in (first, second))
    return sum(abs(first.get(bits, 0) - second.get(bits, 0)) for bits in {*first, *second}) / 2


def as_dict(histogram):
    chances = (histogram.weights / histogram.total).tolist()
    return dict(zip(map(histogram.bitstring, histogram.codes), chances, strict=True))
